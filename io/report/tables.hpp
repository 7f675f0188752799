// The figures of each command, built once for both the terminal and the HTML page.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/fields/terms.hpp"
#include "io/output/priced_book.hpp"
#include "io/output/risk_outcome.hpp"
#include "io/report/text_table.hpp"

namespace optmc::io {

// "call", "american put", "asian put", "up-out call", "autocallable", "note.contract".
std::string kind_of(const Position& position, const Trade* trade = nullptr);

// One of a position's figures, with the digits that its error or its formula supports.
std::string figure_text(const Valuation& valuation, double value, std::optional<double> error);

// "(unnamed)" for an empty name.
std::string name_or_unnamed(const std::string& name);

// The indices of the `most` values that are largest in size, from the highest value to the lowest.
std::vector<std::size_t> largest_in_size(std::span<const double> values, std::size_t most);

struct TailFigures {
    std::string confidence;
    Figure var;
    Figure es;
};

using Rounding = std::string (*)(double value, std::optional<double> error);

// A figure with no error of its own is rounded by `rough_error`.
TailFigures tail_figures(const Tail& tail, Rounding round, std::optional<double> rough_error = {});

struct Tails {
    std::vector<TailFigures> figures{};
    std::string no_interval{};  // stands in for a missing interval; if empty, none has one
    std::vector<std::string> notes{};
};

TextTable tail_table(const Tails& tails);

// price

struct PricedPosition {
    const Holding& holding;
    const Settings& settings;
    const Result& result;
    const TermsUsed* used = nullptr;  // null for a plain position
};

struct PriceHeading {
    std::string title;  // "T1: Written call on ACME"
    std::string terms;  // "strike 100, 1 year to expiry, quantity -1"
    std::string model;  // "black-scholes: spot 100, vol 20%, rate 5%"
};

struct PriceFigures {
    Figure price;
    bool no_path_paid = false;  // the price is then 0, and its error is unknown
    std::string closed_form{};
    std::string z_score{};  // "z-score +0.31", or for a lower bound "the price is 0.21% lower"
};

PriceHeading price_heading(const PricedPosition& priced);
PriceFigures price_figures(const Result& result);
Tails price_tails(const PricedPosition& priced);
TextTable greek_table(const PricedPosition& priced);  // empty if there are no Greeks
TextTable statistics_table(const PricedPosition& priced);

// The position's loss on each of the paths that have these discounted payoffs.
std::vector<double> losses_of(const PricedPosition& priced, std::span<const double> payoffs);

// price, for a trade. A table is empty if the trade has nothing to put in it.

// "coupon 0.02, knock_in 0.6, 8 dates, ".
std::string trade_terms_text(const DatedTrade& trade);

// "ACME, BOLT and CORE", "ACME, BOLT, CORE and 17 others".
std::string underlyings_text(const Trade& trade);

TextTable underlying_table(const PricedPosition& priced, std::size_t most_rows);
TextTable underlying_greek_table(const Valuation& valuation, std::size_t most_rows);
TextTable gamma_table(const Valuation& valuation, std::size_t most_rows);  // empty past them

// Dates on which nothing happens are left out, and if too many remain, several share a row.
TextTable cash_flow_table(const PricedPosition& priced, std::size_t most_rows);

// batch

TextTable position_table(const PricedBook& priced, std::span<const std::size_t> entries);
TextTable greek_table(const PricedBook& priced, std::span<const std::size_t> entries);
Figure total_figure(const BoundedSum& sum);  // its std_error is the bound, unless it is exact
TextTable total_table(const PricedBook& priced, std::string_view heading,
                      std::span<const Total> totals);
// It is empty if there are no Greeks.
TextTable cash_greek_table(const PricedBook& priced, std::string_view heading,
                           std::span<const Total> totals);

// "short 2,000 x american put 115 on ACME, to 2027-06-18".
std::string terms_of_row(const Book& book, std::size_t row);

// That of every figure, or nothing if it is not known.
std::string currency_of(const Book& book);

// "value", or "value in USD".
std::string in_report_currency(std::string_view heading, const PricedBook& priced);

// risk

// A value today, with no more digits than the book's tables support.
std::string value_text(const RiskOutcome& outcome, double value);

// "9 positions on 4 underlyings".
std::string describe_book(const RiskOutcome& outcome);

// "Loss over 10 trading days, simulated from factors.csv".
std::string describe_moves(const RiskOutcome& outcome);

// Its notes say what the figures leave out.
Tails risk_tails(const RiskOutcome& outcome);
TextTable statistics_table(const RiskOutcome& outcome);
std::vector<std::string> risk_assumptions(const RiskOutcome& outcome);  // those notes, and more
TextTable worst_scenario_table(const RiskOutcome& outcome, std::size_t most_rows, bool with_losses);

// The largest contributors to the first tail, and then the rest as one row.
TextTable contributions_by_position(const RiskOutcome& outcome, std::size_t most_rows,
                                    bool with_terms = false);
TextTable contributions_by_underlying(const RiskOutcome& outcome, std::size_t most_rows);
TextTable contributions_by_group(const RiskOutcome& outcome, std::size_t most_rows);

// The vols and drifts, and the correlations if they are few. Empty if a history is replayed.
TextTable factor_table(const RiskOutcome& outcome, std::size_t most_rows);

}  // namespace optmc::io
