// Writes trades and their market as bytes, and reads them back; see engine/serial/bytes.hpp.
#include "io/trades/share.hpp"

#include <cstdint>
#include <map>
#include <type_traits>

#include "engine/run/exchange.hpp"
#include "engine/serial/market_records.hpp"

namespace optmc::io {
namespace {

template <class Archive>
void transfer_market(Archive& archive, MarketData& market) {
    transfer_count(archive, market.underlyings);
    transfer_terms(archive, market);
    transfer_tables(archive, market, true);
}

// All but the contract and its terms.
template <class Archive>
void transfer_lists(Archive& archive, Trade& trade) {
    static_assert(std::is_trivially_copyable_v<Position>);
    auto& [position, contract, terms, underlyings, weights, initial, dates, substeps, id,
           underlying, currency, foreign_currency, dividend_model, market_years, linear_type,
           rebate, start, knocked, extreme, fixings_done, average_so_far] = trade;
    archive.raw(&position, sizeof position);
    transfer(archive, underlyings, weights, initial, dates, substeps, id, underlying, currency,
             foreign_currency, dividend_model, market_years, linear_type, rebate, start, knocked,
             extreme, fixings_done, average_so_far);
}

// Contracts are numbered from 1, and a contract's name and text follow the first use of its number.
void transfer_trades(ByteWriter& writer, std::vector<Trade>& trades) {
    std::map<const std::string*, std::uint64_t> numbers{{nullptr, 0}};
    transfer_count(writer, trades);
    for (Trade& trade : trades) {
        transfer_lists(writer, trade);
        const auto [known, is_new] =
            numbers.emplace(trade.contract ? &trade.contract->text() : nullptr, numbers.size());
        writer.write(known->second, std::uint64_t{trade.terms.size()});
        if (is_new && trade.contract) writer.write(trade.contract->name(), trade.contract->text());
        for (const auto& [name, values] : trade.terms) writer.write(name, values);
    }
}

void transfer_trades(ByteReader& reader, std::vector<Trade>& trades) {
    std::vector<std::optional<Contract>> contracts(1);
    trades.clear();
    transfer_count(reader, trades);
    for (Trade& trade : trades) {
        transfer_lists(reader, trade);
        std::uint64_t number = 0;
        std::uint64_t terms = 0;
        std::string name;
        transfer(reader, number, terms);
        if (number == contracts.size()) {
            std::string text;
            transfer(reader, name, text);
            contracts.emplace_back(std::in_place, std::move(text), name);
        }
        trade.contract = contracts.at(number);
        for (; terms > 0; --terms) {
            transfer(reader, name);
            transfer(reader, trade.terms[name]);
        }
    }
}

}  // namespace

void share(Ranks& ranks, std::vector<Trade>& trades, MarketData& market) {
    if (ranks.rank() != 0) market = {};
    broadcast_by(ranks, [&](auto& archive) {
        transfer_market(archive, market);
        transfer_trades(archive, trades);
    });
}

}  // namespace optmc::io
