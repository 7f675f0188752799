// A position's result, described as a tree and as the columns of a table.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "io/books/book.hpp"
#include "io/fields/terms.hpp"
#include "io/output/records.hpp"
#include "io/output/tree_writer.hpp"
#include "io/text/message.hpp"
#include "optmc/result.hpp"
#include "optmc/settings.hpp"
#include "pricing/trades/terms_used.hpp"

namespace optmc::io {

struct NamedGreek {
    std::string_view name;
    Greek Greeks::*member;
    std::string_view position_column;  // the header of the whole position's Greek
    std::optional<double> divisor;  // converts to the desk's units: per point or bp; else per day
};

inline constexpr std::array<NamedGreek, 5> named_greeks{{
    {"delta", &Greeks::delta, "position_delta", 1},
    {"gamma", &Greeks::gamma, "position_gamma", 1},
    {"vega", &Greeks::vega, "position_vega_per_point", 100},
    {"theta", &Greeks::theta, "position_theta_per_day", std::nullopt},
    {"rho", &Greeks::rho, "position_rho_per_bp", 10'000},
}};

// Delta x spot, and gamma x spot^2 / 100, of a whole position: the money that it holds in its
// underlying, and the change in that for a move of 1%. Both add up across underlyings.
inline constexpr std::array<std::string_view, 2> cash_greek_names{"cash_delta", "cash_gamma"};
using CashGreeks = std::array<Greek, cash_greek_names.size()>;

// False for a position that a stopped batch never reached. A stock has figures but no paths.
inline bool has_figures(const Valuation& valuation) {
    return valuation.paths > 0 || valuation.complete;
}

// A formula gives a price alone: no paths, no digests, and no statistics of a payoff or a loss.
inline bool is_formula_alone(const Valuation& valuation) {
    return valuation.method == PricingMethod::formula && has_figures(valuation);
}

inline bool has_statistics(const Valuation& valuation) {
    return valuation.method != PricingMethod::formula && has_figures(valuation);
}

inline std::uint64_t simulated_paths(const Valuation& valuation) {
    return valuation.method == PricingMethod::formula ? 0 : valuation.paths;
}

// A stock's is `formula` too.
inline PricingMethod method_of(const Valuation& valuation) {
    return valuation.complete && valuation.paths == 0 ? PricingMethod::formula : valuation.method;
}

// Whether some position was simulated with a right to end it early.
inline bool any_early_exercise(std::span<const Valuation> valuations) {
    return std::ranges::any_of(valuations,
                               [](const Valuation& one) { return one.exercise.has_value(); });
}

// "holder", "issuer" or "both".
std::string_view name_of_rights(Rights rights);

// Empty unless the position is on several underlyings, and has Greeks.
inline std::span<const UnderlyingGreeks> greeks_by_underlying(const Valuation& valuation) {
    if (!valuation.greeks) return {};
    return valuation.greeks->by_underlying;
}

double position_value(const Position& position, const Valuation& valuation);

// The days in the year of a position's day count. One with no dates counts 365.
double days_a_year(const std::optional<Dates>& dates);

// 16 hexadecimal digits.
std::string format_digest(std::uint64_t digest);

// The header of a figure at one confidence level: "var_97.5".
std::string tail_header(std::string_view figure, double confidence);

// These functions write members of the current object.

template <class Type>
void write_field(TreeWriter& out, Field field, const Type& value) {
    if constexpr (std::is_enum_v<Type>) {
        out.field(info(field).name, name_of(value));
    } else {
        out.field(info(field).name, value);
    }
}

// The keys from "price" to "method". A trade's calendar gives its times their dates.
void write_valuation(TreeWriter& out, const Valuation& valuation,
                     const DatedTrade* trade = nullptr);

// The keys from "confidence" to "es_std_error".
void write_tail(TreeWriter& out, const Tail& tail);

// "min", "max", "mean" and "stdev".
void write_statistics(TreeWriter& out, const PayoffStatistics& statistics);

// "digest" and "full_digest", which are null if no path was simulated.
void write_digests(TreeWriter& out, std::uint64_t paths, std::uint64_t digest,
                   std::uint64_t full_digest);

// "errors": the faults of a book's bad rows.
void write_errors(TreeWriter& out, std::span<const Diagnostic> errors, Spelling spelling);

// "unread_columns" and "unread_market_columns".
void write_unread_columns(TreeWriter& out, const Book& book);

// "id" and "underlying", where they are not empty.
void write_labels(TreeWriter& out, const Holding& holding);

// "input": every resolved field, and the settings that change the numbers. A trade needs `used`.
void write_input(TreeWriter& out, const Holding& holding, const Settings& settings,
                 const TermsUsed* used = nullptr);

// "run": the hardware and the timings.
void write_run(TreeWriter& out, const RunInfo& run);

// One row of the table of positions. A bad row has errors, and a valuation with no figures.
struct PositionRow {
    std::string_view id;
    std::string_view underlying;
    const Position& position;
    const Valuation& valuation;
    double days_a_year = 365;
    std::span<const Diagnostic> errors{};
    const DatedTrade* trade = nullptr;  // null for a plain position
    const TermsUsed* used = nullptr;    // and so is this
    double exchange_rate = 1;           // into the report's currency
};

// A Greek of the whole position, and its error, in the desk's units. The row must have figures.
Greek position_greek(const PositionRow& row, const NamedGreek& named);

// The delta, gamma and vega of the whole position by one of its several underlyings, likewise.
std::array<Greek, 3> position_greeks_by(const PositionRow& row, std::size_t underlying);

// In the position's own currency. Several underlyings all move by 1% together, and one's share is
// the change in its own cash delta. The row must have Greeks.
CashGreeks cash_greeks(const PositionRow& row);
CashGreeks cash_greeks_by(const PositionRow& row, std::size_t underlying);

// "cash_delta" and "cash_gamma", if the row has Greeks.
void write_cash_greeks(TreeWriter& out, const PositionRow& row);

// The columns of the CSV of `price` and `batch`. Their headers depend on `settings` alone, but for
// the columns of lists that `with_trades` adds at the end.
std::vector<ResultColumn> position_columns(const std::function<PositionRow(std::size_t)>& row_at,
                                           const Settings& settings, Spelling spelling,
                                           bool with_trades = false);

// The columns that follow those: the rate, forward and vol that were used, and cash Greeks.
void add_market_columns(ResultTable& table, const std::function<PositionRow(std::size_t)>& row_at,
                        const Settings& settings, bool with_trades);

// `method`, and the figures of early exercise if some row has them. Only a book's own cells follow.
void add_method_columns(ResultTable& table, const std::function<PositionRow(std::size_t)>& row_at,
                        bool with_exercise);

// "line 3: ... | line 3: ...".
std::string error_cell(std::span<const Diagnostic> errors, Spelling spelling);

}  // namespace optmc::io
