// What the tables of all the commands have in common.
#include "io/report/tables.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "io/output/trades.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"
#include "optmc/names.hpp"

namespace optmc::io {

namespace {

std::string payoff_kind(const Position& position, const Trade* trade) {
    if (trade != nullptr && trade->linear_type) return std::string{name_of(*trade->linear_type)};
    std::string kind{name_of(position.type)};
    if (trade != nullptr && (trade->contract || is_contract(position.payoff))) {
        std::string_view name = name_of(position.payoff);
        if (trade->contract) name = trade->contract->name();
        const std::string file{name.substr(name.rfind('/') + 1)};
        return has_own(Field::type, *trade) ? file + ' ' + kind : file;
    }
    if (position.payoff == Payoff::vanilla) return kind;
    const auto style =
        position.barrier_type ? name_of(*position.barrier_type) : name_of(position.payoff);
    return std::string{style} + ' ' + kind;
}

}  // namespace

std::string kind_of(const Position& position, const Trade* trade) {
    const std::string kind = payoff_kind(position, trade);
    return position.exercise == Exercise::european
               ? kind
               : std::string{name_of(position.exercise)} + ' ' + kind;
}

std::string figure_text(const Valuation& valuation, double value, std::optional<double> error) {
    constexpr int formula_digits = 7;
    return is_formula_alone(valuation) ? significant(value, formula_digits) : rounded(value, error);
}

std::string name_or_unnamed(const std::string& name) {
    return name.empty() ? "(unnamed)" : name;
}

std::vector<std::size_t> largest_in_size(std::span<const double> values, std::size_t most) {
    std::vector<std::size_t> indices(values.size());
    std::iota(indices.begin(), indices.end(), 0);
    const auto end = indices.begin() + static_cast<std::ptrdiff_t>(std::min(most, indices.size()));
    std::ranges::nth_element(indices, end, {}, [&](std::size_t i) {
        return std::pair{-std::abs(values[i]), i};
    });
    indices.erase(end, indices.end());
    std::ranges::sort(indices, {}, [&](std::size_t i) { return std::pair{-values[i], i}; });
    return indices;
}

TailFigures tail_figures(const Tail& tail, Rounding round, std::optional<double> rough_error) {
    const auto& interval = tail.var_interval;
    const auto var_error = interval ? error_of(interval) : rough_error;
    const auto es_error = tail.es_std_error;
    return {.confidence = as_percent(tail.confidence),
            .var = {.value = round(tail.var, var_error),
                    .interval = interval ? round(interval->low, var_error) + " to " +
                                               round(interval->high, var_error)
                                         : ""},
            .es = {.value = round(tail.es, es_error ? es_error : rough_error),
                   .std_error = es_error ? round(*es_error, es_error) : ""}};
}

TextTable tail_table(const Tails& tails) {
    TextTable table{
        .rows = {{"Confidence", "Loss quantile (VaR)",
                  tails.no_interval.empty() ? "" : "95% interval", "Expected shortfall"}},
        .notes = tails.notes};
    for (const auto& [confidence, var, es] : tails.figures) {
        table.rows.push_back({confidence, var.value,
                              var.interval.empty() ? tails.no_interval : var.interval,
                              es.with_error()});
    }
    return table;
}

}  // namespace optmc::io
