#include "pricing/trades/terms.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "pricing/payoffs/barrier.hpp"
#include "pricing/position/fields.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

constexpr double largest_amount = 1e100;

void validate_numbers(std::string_view name, const std::vector<double>& values) {
    require(!values.empty() && values.size() <= max_steps, name,
            fmt::format("a list of {} numbers", values.size()), "1 to 100000 of them");
    for (const double value : values) {
        require(std::abs(value) <= largest_amount, name, value, "a number from -1e100 to 1e100");
    }
}

// A list with one number for each asset.
std::vector<double> by_asset(std::string_view name, const std::vector<double>& given,
                             std::vector<double> usual) {
    if (given.empty()) return usual;
    require(given.size() == usual.size(), name, fmt::format("a list of {}", given.size()),
            fmt::format("one number for each of the {} underlying(s)", usual.size()));
    validate_numbers(name, given);
    return given;
}

bool takes(const Contract& contract, std::string_view name) {
    return std::ranges::count(contract.terms(), name, &ContractTerm::name) > 0;
}

void refuse_unused_inputs(const Trade& trade, const Contract& contract) {
    const auto refuse_if = [&](bool unused, const std::string& field) {
        if (!unused) return;
        std::vector<std::string_view> known;
        for (const ContractTerm& term : contract.terms()) known.push_back(term.name);
        throw InputError(
            {.code = "unused",
             .field = field,
             .message = fmt::format(
                 "is not used by {}, {}: leave it out", contract.name(),
                 known.empty() ? "which has no terms"
                               : fmt::format("whose terms are {}", fmt::join(known, ", ")))});
    };
    const Position& position = trade.position;
    const bool is_released = !trade.contract && !is_contract(position.payoff);
    for (const auto& [name, values] : trade.terms)
        refuse_if(is_released || !takes(contract, name), name);
    refuse_if(trade.rebate != 0 && !takes(contract, "rebate"), "rebate");
    refuse_if(!trade.extreme.empty() && !contract.uses_extremes(), "extreme");
    refuse_if(!trade.weights.empty() && !takes(contract, "weights"), "weights");
    if (is_released) return;
    refuse_if(!std::isnan(position.strike) && !takes(contract, "strike"), "strike");
    refuse_if(!std::isnan(position.barrier) && !takes(contract, "barrier"), "barrier");
    refuse_if(position.barrier_type.has_value(), "barrier_type");
    refuse_if(position.type == OptionType::put && !contract.uses_type(), "type");
}

// The value of a term that is named like a field, or like a part of `barrier_type`.
std::optional<double> from_fields(const ContractTerm& term, const Trade& trade,
                                  const ResolvedTrade& resolved) {
    const Position& position = trade.position;
    if (term.name == "rebate" && trade.rebate != 0) return trade.rebate;
    if (position.barrier_type && term.name == "up") return Barrier::is_up(position) ? 1 : 0;
    if (position.barrier_type && term.name == "knocks_in")
        return Barrier::knocks_in(position) ? 1 : 0;
    const auto* field = std::ranges::find(position_fields, term.name, &PositionField::name);
    if (field == position_fields.end() || !field->is_stored() ||
        field->domain.kind == FieldKind::choice) {
        return std::nullopt;
    }
    if (field->is_set_in(position)) return field->member.get(position);
    const bool is_the_assets = resolved.assets.size() == 1 && term.name != "strike" &&
                               field->is_set_in(resolved.assets[0]);
    return is_the_assets ? field->member.get(resolved.assets[0]) : std::nullopt;
}

}  // namespace

void resolve_terms(const Trade& trade, ResolvedTrade& resolved) {
    refuse_unused_inputs(trade, resolved.contract);
    const std::size_t assets = resolved.assets.size();
    std::vector<double> spots;
    for (const Position& asset : resolved.assets) spots.push_back(asset.spot);

    ContractInputs& inputs = resolved.inputs;
    inputs.sign = sign_of(trade.position);
    inputs.largest_payment = largest_amount;
    inputs.initial = by_asset("initial", trade.initial, spots);
    for (const auto& [name, prices] :
         {std::pair{"initial", inputs.initial},
          std::pair{"extreme", by_asset("extreme", trade.extreme, spots)}}) {
        for (const double price : prices) {
            require(price > 0 || trade.position.model == Model::bachelier, name, price,
                    "a price above 0");
        }
    }
    resolved.weights =
        by_asset("weights", trade.weights, std::vector(assets, 1 / static_cast<double>(assets)));

    for (const ContractTerm& term : resolved.contract.terms()) {
        if (term.is_schedule) continue;
        std::vector<double> values;
        if (const auto given = trade.terms.find(term.name); given != trade.terms.end()) {
            values = given->second;
        } else if (const std::optional<double> field = from_fields(term, trade, resolved)) {
            values = {*field};
        } else if (term.name == "weights" && (!term.has_default || !trade.weights.empty())) {
            values = resolved.weights;
        } else if (term.has_default) {
            continue;
        } else {
            refuse_missing(term.name, fmt::format("a value for it, as it is a term of {}",
                                                  resolved.contract.name()));
        }
        validate_numbers(term.name, values);
        inputs.terms[term.name] = std::move(values);
    }
    if (resolved.position.payoff != Payoff::double_barrier) return;
    const double lower = inputs.terms.at("lower_barrier")[0];
    const double upper = inputs.terms.at("upper_barrier")[0];
    require(lower < upper, "lower_barrier", lower,
            fmt::format("a level below upper_barrier, which is {}", upper));
}

}  // namespace optmc
