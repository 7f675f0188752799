// The table that `optmc batch` shows.
#include "apps/commands/batch_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "apps/commands/kind_of_option.hpp"
#include "apps/figures.hpp"
#include "apps/layout.hpp"
#include "io/output/in_order.hpp"
#include "io/text/numbers.hpp"
#include "pricing/position/forward.hpp"

namespace optmc::apps {
namespace {

using io::Entry;
using io::named_greeks;

// Each page is aligned by itself, so that a long book is never all in memory as text.
constexpr std::size_t rows_a_page = 1000;

const Row greek_headings{"delta", "gamma", "vega/point", "theta/day", "rho/bp"};

// Cut short, or one long name would widen every row.
std::string name_cell(std::string_view name) {
    constexpr std::size_t longest = 48;
    std::size_t size = std::min(name.size(), longest);
    while (size > 0 && size < name.size() && (name[size] & 0xc0) == 0x80) {
        --size;
    }
    return io::printable(name.substr(0, size)) + (size < name.size() ? "..." : "");
}

// A total has no error to round by: cents, or four digits of what is smaller.
std::string amount(double value) {
    constexpr double to_cents = 0.1;  // the error whose second digit is a cent
    return std::abs(value) >= 10 ? rounded(value, to_cents) : significant(value, 4);
}

// A position's figure, to the digits that the error of its unit's figure supports.
std::string scaled(double value, std::optional<double> error, double scale) {
    return rounded(scale * value, error ? std::optional{std::abs(scale) * *error} : std::nullopt);
}

std::string lines_of(const std::vector<Row>& rows, std::size_t on_the_left) {
    std::string alignment(rows.front().size(), '>');
    return columns(rows, alignment.replace(0, on_the_left, on_the_left, '<')) + '\n';
}

// `add_cells` completes an entry's row, after its id and underlying.
void write_pages(const io::PricedBook& priced, const Row& headings, std::size_t on_the_left,
                 const std::function<void(std::size_t, Row&)>& add_cells, const io::Sink& sink) {
    const io::Book& book = priced.book;
    const auto text_of = [&](std::size_t page) {
        std::vector<Row> rows{headings};
        const std::size_t end = std::min((page + 1) * rows_a_page, book.entries.size());
        for (std::size_t entry = page * rows_a_page; entry < end; ++entry) {
            const std::string_view id = book.id(entry);
            Row& row = rows.emplace_back();
            row.reserve(headings.size());
            row.push_back(id.empty() ? fmt::format("line {}", book.entries[entry].line)
                                     : name_cell(id));
            row.push_back(name_cell(book.underlyings[book.entries[entry].underlying]));
            add_cells(entry, row);
        }
        return lines_of(rows, on_the_left);
    };
    const std::size_t pages = (book.entries.size() + rows_a_page - 1) / rows_a_page;
    io::render_in_order({.count = pages, .batch = 1, .threads = priced.result.run.threads}, text_of,
                        sink);
}

// "call 100", "up-out call 100/120, heston".
std::string type_cell(const Position& position) {
    std::string text = kind_of(position);
    for (const auto& [mark, level] :
         {std::pair{' ', position.strike}, std::pair{'/', position.barrier}}) {
        text += std::isnan(level) ? "" : fmt::format("{}{}", mark, level);
    }
    return is_lognormal(position.model) ? text
                                        : fmt::format("{}, {}", text, name_of(position.model));
}

void add_figures(const io::PricedBook& priced, std::size_t entry, Row& row) {
    const Entry::Kind kind = priced.book.entries[entry].kind;
    if (kind == Entry::Kind::bad) {
        row.emplace_back("skipped");
        return;
    }
    const Position position = priced.book.position(entry);
    const Valuation valuation = priced.valuation(entry);
    const bool is_stock = kind == Entry::Kind::stock;
    row.push_back(is_stock ? "stock" : type_cell(position));
    row.push_back(fmt::to_string(position.quantity));
    if (!io::has_figures(valuation)) {
        row.emplace_back("not reached");
        return;
    }
    const auto error = valuation.std_error;
    row.push_back(rounded(valuation.price, error));
    row.push_back(error ? rounded(*error, error) : "-");
    row.push_back(valuation.closed_form ? rounded(*valuation.closed_form, error) : "-");
    row.push_back(scaled(valuation.price, error, position.quantity * position.multiplier));
    // For the digits of a tail that has no error of its own.
    const double rough = std::abs(position.quantity * position.multiplier) *
                         valuation.payoff.stdev.value_or(0) /
                         std::sqrt(static_cast<double>(valuation.paths));
    for (const Tail& tail : valuation.tails) {
        row.push_back(rounded(tail.var, error_of(tail.var_interval).value_or(rough)));
        row.push_back(rounded(tail.es, tail.es_std_error.value_or(rough)));
    }
}

void write_positions(const io::PricedBook& priced, const io::Sink& sink) {
    Row headings{"id", "underlying", "type", "quantity", "price", "error", "closed form", "value"};
    for (const double level : priced.settings.confidence) {
        headings.push_back("var " + io::as_percent(level));
        headings.push_back("es " + io::as_percent(level));
    }
    const auto add_cells = [&](std::size_t entry, Row& row) { add_figures(priced, entry, row); };
    write_pages(priced, headings, 3, add_cells, sink);
}

void write_greeks(const io::PricedBook& priced, const io::Sink& sink) {
    Row headings{"id", "underlying"};
    headings.insert(headings.end(), greek_headings.begin(), greek_headings.end());
    const auto add_cells = [&](std::size_t entry, Row& row) {
        const Position position = priced.book.position(entry);
        const auto greeks = priced.valuation(entry).greeks;
        for (std::size_t i = 0; greeks && i < named_greeks.size(); ++i) {
            const Greek& greek = *greeks.*named_greeks.at(i).member;
            row.push_back(
                scaled(greek.value, greek.std_error,
                       position.quantity * position.multiplier / named_greeks.at(i).divisor));
        }
    };
    sink("Greeks of each whole position:\n");
    write_pages(priced, headings, 2, add_cells, sink);
}

void write_totals(const io::PricedBook& priced, const io::Sink& sink) {
    std::vector<Row> rows{{"total", "positions", "value"}};
    if (priced.settings.greeks) {
        rows[0].insert(rows[0].end(), greek_headings.begin(), greek_headings.end());
    }
    const auto add = [&](std::string name, const io::Total& total) {
        Row& row = rows.emplace_back(
            Row{std::move(name), io::with_commas(total.positions), amount(total.value)});
        for (std::size_t i = 0; priced.settings.greeks && i < total.greeks.size(); ++i) {
            const auto greek = total.greeks.at(i);
            row.push_back(greek ? amount(*greek) : "");
        }
    };
    const io::Totals totals = priced.totals();
    for (std::size_t i = 0; i < totals.by_underlying.size(); ++i) {
        const std::string& name = priced.book.underlyings[i];
        if (totals.by_underlying[i].positions > 0 &&
            (!name.empty() || totals.by_underlying.size() > 1)) {
            add(name.empty() ? "(unnamed)" : name_cell(name), totals.by_underlying[i]);
        }
    }
    add("whole book", totals.book);
    sink(lines_of(rows, 1));
}

std::string footer(const io::PricedBook& priced) {
    const RunInfo& run = priced.result.run;
    std::uint64_t most_paths = 0;
    std::size_t cut_short = 0;
    for (const Valuation& valuation : priced.result.positions) {
        most_paths = std::max(most_paths, valuation.paths);
        cut_short += valuation.complete ? 0 : 1;
    }
    std::string text;
    if (most_paths > 0) {
        const bool varies = cut_short > 0 || priced.settings.target_error;
        text = paragraph(fmt::format(
            "{}{} an option, in {} on {}. Positions share their random numbers, so a total has no "
            "standard error.",
            varies ? "Up to " : "", counted(most_paths, "path"), duration(run.seconds),
            hardware_of(run)));
    }
    if (!priced.is_complete()) {
        text += paragraph(fmt::format("The result is partial: {} skipped, {} cut short.",
                                      counted(priced.book.bad_rows(), "bad row"),
                                      counted(cut_short, "position")));
    }
    return text;
}

}  // namespace

void write_batch_table(const io::PricedBook& priced, const io::Sink& sink) {
    write_positions(priced, sink);
    if (priced.settings.greeks) {
        write_greeks(priced, sink);
    }
    write_totals(priced, sink);
    sink(footer(priced));
}

}  // namespace optmc::apps
