// A priced book: each row's figures, and their totals.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/books/book.hpp"
#include "io/output/kept_columns.hpp"
#include "io/output/results.hpp"
#include "io/output/sensitivities.hpp"
#include "optmc/result.hpp"
#include "optmc/settings.hpp"

namespace optmc::io {

// Positions share their random numbers, so their errors are correlated, and a sum's standard error
// is not known. Whatever the correlations, it is at most the sum of its terms' standard errors.
struct BoundedSum {
    double value = 0;
    std::optional<double> std_error_bound{};  // none if a term has no error
};

// Its money is in the report's currency, if there is one.
struct Total {
    std::string name{};         // of the group
    std::size_t group = 0;      // its number
    std::size_t positions = 0;  // those that have a price
    BoundedSum value{};
    // In the desk's units, in the order of named_greeks, if Greeks were asked for. A total over
    // several underlyings has no delta or gamma, because their units differ.
    std::array<std::optional<BoundedSum>, named_greeks.size()> greeks{};
    std::array<BoundedSum, cash_greek_names.size()> cash{};  // 0 without Greeks
};

// It refers to its arguments. `result` is what Engine::batch gave for book.options.
class PricedBook {
public:
    PricedBook(const Book& rows, const Settings& used, const BatchResult& priced);

    const Book& book;
    const Settings& settings;
    const BatchResult& result;
    const RowGroups groups;

    PricedBook(const PricedBook&) = delete;
    PricedBook& operator=(const PricedBook&) = delete;
    ~PricedBook();

    // These two serve a book that is priced in pieces, whose totals are whole after the last. The
    // first adds the entries before this one to the totals. The second says that `result` now has
    // the options from this one on, and so no other option has a row.
    void sum_before(std::size_t entry) const;
    void move_on_to(std::size_t first_option);

    // An option's valuation is the engine's, a stock's is exact, and a bad row's has no figures.
    [[nodiscard]] PositionRow row(std::size_t entry) const;

    // The entries that are not bad rows.
    [[nodiscard]] const std::vector<std::size_t>& good_entries() const { return good_entries_; }

    // True if no row was skipped and no position was cut short.
    [[nodiscard]] bool is_complete() const { return complete_; }

    // True if there are options, and every one was priced by formula.
    [[nodiscard]] bool is_all_formulas() const { return all_formulas_; }

    // These are summed on the first call of any, so two threads must not call them at once.
    [[nodiscard]] const Total& total() const;
    // A trade on several underlyings is in a group named for them all, as "ACME;BOLT", but its
    // delta, gamma and vega by each are in that underlying's own group.
    [[nodiscard]] const std::vector<Total>& by_underlying() const;
    [[nodiscard]] const std::vector<Total>& by_group() const;

    // The book's totals. There are none unless they were asked for, and every position has its own.
    [[nodiscard]] const Sensitivities& sensitivities() const { return sensitivities_; }

    // What each option took from the market. It is empty for a book of plain positions.
    [[nodiscard]] std::span<const TermsUsed> terms_of_trades() const { return used_; }

private:
    struct Totals;

    [[nodiscard]] const Totals& totals() const;
    void name_underlyings_of_trades();
    void find_terms_of_trades();
    void sum_sensitivities();

    struct ValuedPosition {
        Position position;
        Valuation valuation;
    };

    std::size_t first_option_ = 0;
    std::vector<Position> options_;       // those that `result` has
    std::vector<ValuedPosition> stocks_;  // as in Book::stocks
    ValuedPosition bad_row_;
    std::vector<TermsUsed> used_;  // as in Book::trades
    std::vector<std::size_t> good_entries_;
    bool complete_;
    bool all_formulas_;
    std::vector<std::string> underlyings_;  // the book's, and then the others that its trades name
    std::map<std::string, std::uint32_t> numbers_;  // their indices, if the book has trades
    Sensitivities sensitivities_;
    std::unique_ptr<Totals> totals_;
};

// Its id, or "line 3".
std::string name_of_entry(const PricedBook& priced, std::size_t entry);

// The position's value in the report's currency.
inline double converted_value(const PositionRow& row) {
    return position_value(row.position, row.valuation) * row.exchange_rate;
}

// Adds each row's currency, if any is known, and its value in the report's, if there is one.
void add_currency_columns(ResultTable& table, const PricedBook& priced);

// The members of a good entry's object, and those of the result that follow its `positions`.
void write_priced_entry(TreeWriter& out, const PricedBook& priced, std::size_t index);
void write_rest_of_batch(TreeWriter& out, const PricedBook& priced,
                         const std::vector<std::string>& warnings, Spelling spelling);

// The whole result of `batch`. `warnings` concern the book and the run; each position has its own.
void write_batch(TreeWriter& out, const PricedBook& priced,
                 const std::vector<std::string>& warnings, Spelling spelling);

}  // namespace optmc::io
