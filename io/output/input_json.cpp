// What was priced, as a tree whose keys are those of the JSON.
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "io/output/results.hpp"
#include "io/output/trades.hpp"

namespace optmc::io {
namespace {

void write_stored_term(TreeWriter& out, const PositionField& row, const Position& position) {
    out.key(row.name);
    const std::optional<double> value = row.member.get(position);
    if (value && row.domain.kind == Kind::choice) {
        out.value(row.domain.choices[static_cast<std::size_t>(*value)]);
    } else if (value && row.domain.kind == Kind::count) {
        out.value(static_cast<std::uint64_t>(*value));
    } else if (value && row.domain.kind == Kind::toggle) {
        out.value(*value != 0);
    } else {
        out.value(value);
    }
}

// A term that takes its default is null. Those that are fields are written with the other fields.
void write_contract_terms(TreeWriter& out, const Trade& trade, const Contract& contract) {
    out.key("terms").object(TreeWriter::Layout::one_line, [&] {
        for (const ContractTerm& term : contract.terms()) {
            const auto given = trade.terms.find(term.name);
            if (given == trade.terms.end()) {
                const bool is_field =
                    (term.name == "weights" && !weights_in_force(trade).empty()) ||
                    (term.name == "strike" && has_own(Field::strike, trade)) ||
                    (term.name == "barrier" && has_own(Field::barrier, trade));
                if (!is_field) out.field(term.name, std::monostate{});
            } else if (given->second.size() == 1 && !term.is_schedule) {
                out.field(term.name, given->second[0]);
            } else {
                out.field(term.name, given->second);
            }
        }
    });
}

// The matrix of correlations is left out, as it may have a million cells for each trade.
void write_market(TreeWriter& out, const Trade& trade, const MarketData& market,
                  const TermsUsed& used) {
    const std::vector<Position> assets = assets_in_market(trade, market, used);
    out.key("market").objects(assets.size(), [&](TreeWriter& item, std::size_t i) {
        write_field(item, Field::underlying, trade.underlyings[i]);
        for (const Field field : term_fields) {
            if (!is_asset_term(field, assets[i].model)) continue;
            write_stored_term(item, position_fields.at(index_of(field)), assets[i]);
        }
        item.field("forward", used.assets[i].forward);
    });
    if (market.correlation && assets.size() > 1) {
        write_field(out, Field::correlation, market.correlation);
    }
}

void write_trade(TreeWriter& out, const Trade& trade, const MarketData& market,
                 const TermsUsed& used) {
    const auto write_if_set = [&](Field field, const auto& value) {
        if (value) write_field(out, field, *value);
    };
    const auto write_if_any = [&](Field field, const auto& list) {
        if (!list.empty()) write_field(out, field, list);
    };
    if (trade.contract) {
        write_field(out, Field::contract, trade.contract->name());
        out.field("contract_text", trade.contract->text());
    }
    if (const auto contract = paying_contract(trade)) write_contract_terms(out, trade, *contract);
    write_if_any(Field::underlyings, trade.underlyings);
    write_if_any(Field::weights, weights_in_force(trade));
    write_if_any(Field::initial, trade.initial);
    write_if_any(Field::dates, trade.dates);
    write_if_set(Field::substeps, trade.substeps);
    write_if_set(Field::start, trade.start);
    if (trade.rebate != 0) write_field(out, Field::rebate, trade.rebate);
    write_if_set(Field::knocked, trade.knocked);
    write_if_any(Field::extreme, trade.extreme);
    write_if_set(Field::fixings_done, trade.fixings_done);
    write_if_set(Field::average_so_far, trade.average_so_far);
    write_if_set(Field::dividend_model, trade.dividend_model);
    write_if_any(Field::currency, trade.currency);
    if (!trade.foreign_currency.empty()) out.field("foreign_currency", trade.foreign_currency);
    if (!trade.underlyings.empty()) write_market(out, trade, market, used);
}

// Writes each term that the position uses, with the dates that its maturity came from.
void write_holding(TreeWriter& out, const Holding& holding, const TermsUsed* used) {
    Position position = as_priced(holding.position, used);
    if (holding.trade) {
        position.monitoring = monitoring_in_force(*holding.trade);
    } else {
        position.steps = steps_of(position);
    }
    write_labels(out, holding);
    for (const Field field : term_fields) {
        const PositionField& row = position_fields.at(index_of(field));
        if (field == Field::type && holding.trade && holding.trade->linear_type) {
            write_field(out, field, *holding.trade->linear_type);
        } else if (holding.trade ? has_own(field, *holding.trade) || field == Field::premium ||
                                       field == Field::rate
                                 : row.is_stored() && row.is_used_by(position)) {
            write_stored_term(out, row, position);
        } else if (field == Field::days && holding.days) {
            write_field(out, field, holding.days);
        } else if (field == Field::expiry && holding.dates) {
            write_field(out, field, format_date(holding.dates->expiry));
            write_field(out, Field::valuation_date, format_date(holding.dates->valuation_date));
            write_field(out, Field::day_count, holding.dates->day_count);
        }
    }
    // A plain job's input holds only fields, so that it can be given back as one. So does that of
    // an American or a Bermudan that takes nothing from a market.
    const bool is_fields_alone =
        !holding.market || (position.exercise != Exercise::european &&
                            holding.market->underlyings.empty() && holding.market->curves.empty());
    if (!is_fields_alone && (!holding.trade || holding.trade->underlyings.empty())) {
        out.field("forward", forward_used(position, used));
    }
    if (holding.trade && used != nullptr) write_trade(out, *holding.trade, *holding.market, *used);
}

}  // namespace

void write_labels(TreeWriter& out, const Holding& holding) {
    if (!holding.id.empty()) {
        write_field(out, Field::id, holding.id);
    }
    if (!holding.underlying.empty() && (!holding.trade || holding.trade->underlyings.empty())) {
        write_field(out, Field::underlying, holding.underlying);
    }
}

void write_input(TreeWriter& out, const Holding& holding, const Settings& settings,
                 const TermsUsed* used) {
    out.key("input").object(TreeWriter::Layout::lines, [&] {
        write_holding(out, holding, used);
        write_field(
            out, Field::paths,
            settings.target_error ? settings.paths : settings.paths.value_or(default_paths));
        write_field(out, Field::seed, settings.seed);
        write_field(out, Field::generator, settings.generator);
        write_field(out, Field::precision, settings.precision);
        write_field(out, Field::confidence, settings.confidence);
        write_field(out, Field::greeks, settings.greeks);
        write_field(out, Field::antithetic, settings.antithetic);
        write_field(out, Field::control_variate, settings.control_variate);
        write_field(out, Field::target_error, settings.target_error);
        write_field(out, Field::method, settings.method);
        if (!holding.may_end_early()) return;
        write_field(out, Field::training_paths, settings.training_paths);
        write_field(out, Field::upper_bound, settings.upper_bound);
    });
}

}  // namespace optmc::io
