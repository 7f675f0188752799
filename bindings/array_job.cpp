// price, for each element of some arrays. They run as one batch, and so share their draws.
#include "bindings/array_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/output/sensitivities.hpp"
#include "io/text/numbers.hpp"

namespace optmc::bindings {

using io::Field;

void ArrayJob::read_fields(const commands::Request& request, const Ranks& /*ranks*/) {
    if (request.inputs().has(Field::report)) {
        io::refuse(io::codes::conflict, Field::report,
                   "it cannot be given with arrays: use batch for a report on many positions");
    }
    for (const auto& [field, cells] : arrays_.fields) {
        if (cells.rows() > max_positions) {
            io::refuse(io::codes::over_limit, field,
                       fmt::format("{} elements are over the limit of {}",
                                   io::with_commas(cells.rows()), io::with_commas(max_positions)));
        }
    }
}

void ArrayJob::read_tables(const commands::Request& request) {
    Elements elements{request, arrays_, io::Purpose::price, diagnostics_};
    holdings_.reserve(arrays_.size());
    for (std::size_t element = 0; element < arrays_.size(); ++element) {
        add_to_market(holdings_.emplace_back(elements.holding(element)));
    }
    add_warnings(elements.warnings());
}

// The elements' markets differ only in which underlyings they have, and in whose fixings were read.
void ArrayJob::add_to_market(io::Holding& holding) {
    if (!holding.trade) return;
    if (!market_) market_ = std::make_shared<MarketData>(*holding.market);
    for (const Underlying& asset : holding.market->underlyings) {
        std::vector<Underlying>& known = market_->underlyings;
        const auto same = std::ranges::find(known, asset.name, &Underlying::name);
        if (same == known.end()) {
            known.push_back(asset);
        } else if (same->fixings.empty()) {
            same->fixings = asset.fixings;
        }
    }
    holding.market = market_;
}

BatchResult ArrayJob::price_trades(Engine& engine) const {
    std::vector<Trade> trades;
    for (const io::Holding& holding : holdings_) {
        trades.push_back(holding.as_trade());
        trades.back().id = arrays_.name_of(trades.size() - 1);
    }
    try {
        return engine.batch_trades(trades, *market_, settings_);
    } catch (const InputError& error) {
        const auto faulty = std::ranges::find(trades, error.diagnostic().id, &Trade::id);
        if (faulty == trades.end()) throw;
        const auto element = static_cast<std::size_t>(faulty - trades.begin());
        Diagnostic fault = error.diagnostic();
        fault.id = holdings_[element].id;
        throw arrays_.placed(InputError{std::move(fault)}, element);
    }
}

RunInfo& ArrayJob::simulate(Engine& engine) {
    std::vector<Position> positions(market_ ? 0 : holdings_.size());
    for (std::size_t i = 0; i < positions.size(); ++i) positions[i] = holdings_[i].position;
    result_ = market_ ? price_trades(engine) : engine.batch(positions, settings_);
    if (market_) {
        const MarketIndex market{*market_};
        for (const io::Holding& holding : holdings_) {
            used_.push_back(holding.trade ? terms_used(*holding.trade, market) : TermsUsed{});
        }
    }
    add_warnings(result_.diagnostics);
    ElementWarnings own;
    for (std::size_t element = 0; element < holdings_.size(); ++element) {
        const io::Holding& holding = holdings_[element];
        io::name_sensitivities(result_.positions[element], holding.underlying, holding.currency);
        own.add(result_.positions[element].diagnostics, element);
    }
    add_warnings(own.placed(arrays_));
    warn_of_unused_settings(result_.positions);
    result_.warnings = warning_texts();
    return result_.run;
}

std::string ArrayJob::what_is_missing() const {
    return std::ranges::all_of(result_.positions, &Valuation::complete)
               ? ""
               : "some elements did not reach the target error within the paths";
}

void ArrayJob::describe(io::TreeWriter& out) const {
    out.object(io::TreeWriter::Layout::lines, [&] {
        out.key("elements").objects(holdings_.size(), [&](io::TreeWriter& item, std::size_t i) {
            const io::PositionRow row = row_of(i);
            io::write_valuation(item, row.valuation, row.trade);
            io::write_input(item, holdings_[i], settings_, row.used);
            io::write_cash_greeks(item, row);
            if (settings_.sensitivities) io::write_sensitivities(item, row.valuation.sensitivities);
        });
        out.field("complete", why_partial().empty());
        out.key("warnings").value(result_.warnings, io::TreeWriter::Layout::lines);
        io::write_run(out, result_.run);
    });
}

io::PositionRow ArrayJob::row_of(std::size_t element) const {
    const io::Holding& holding = holdings_[element];
    return {.id = holding.id,
            .underlying = holding.underlying,
            .position = holding.position,
            .valuation = result_.positions[element],
            .days_a_year = io::days_a_year(holding.dates),
            .trade = holding.trade.get(),
            .used = holding.trade ? &used_[element] : nullptr};
}

io::ResultTable ArrayJob::positions() const {
    const auto row_at = [this](std::size_t element) { return row_of(element); };
    const bool with_trades = market_ != nullptr;
    io::ResultTable table{holdings_.size(),
                          io::position_columns(row_at, settings_, spelling(), with_trades)};
    io::add_market_columns(table, row_at, settings_, with_trades);
    io::add_method_columns(table, row_at, io::any_early_exercise(result_.positions));
    return table;
}

io::ResultTable ArrayJob::sensitivities() const {
    std::vector<io::OwnedSensitivities> owners;
    owners.reserve(holdings_.size());
    const bool has_own_ids = std::ranges::count(arrays_.fields, Field::id, &FieldArray::field) > 0;
    for (std::size_t element = 0; element < holdings_.size(); ++element) {
        const std::string& id = holdings_[element].id;
        owners.push_back({has_own_ids && !id.empty() ? id : arrays_.name_of(element),
                          &result_.positions[element].sensitivities});
    }
    return io::sensitivity_lines(std::move(owners));
}

}  // namespace optmc::bindings
