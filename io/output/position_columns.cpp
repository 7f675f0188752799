// The results of positions as the columns of a table.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>
#include <cstddef>
#include <utility>

#include "io/output/results.hpp"
#include "io/text/numbers.hpp"

namespace optmc::io {

double position_value(const Position& position, const Valuation& valuation) {
    return 0 + position.quantity * position.multiplier * valuation.price;  // never -0
}

double days_a_year(const std::optional<Dates>& dates) {
    return dates && dates->day_count != DayCount::actual_365 ? 360 : 365;
}

Greek position_greek(const PositionRow& row, const NamedGreek& named) {
    const Greek unit = row.valuation.greeks.value_or(Greeks{}).*named.member;
    const double units = row.position.quantity * row.position.multiplier;
    const double divisor = named.divisor.value_or(row.days_a_year);
    Greek whole{.value = 0 + units * unit.value / divisor};
    if (unit.std_error) whole.std_error = std::abs(units) * *unit.std_error / divisor;
    return whole;
}

std::string format_digest(std::uint64_t digest) {
    return fmt::format(FMT_COMPILE("{:016x}"), digest);
}

std::string tail_header(std::string_view figure, double confidence) {
    return fmt::format("{}_{}", figure, move_point(confidence, 2));
}

std::string error_cell(std::span<const Diagnostic> errors, Spelling spelling) {
    std::string text;
    for (const Diagnostic& error : errors) {
        text += fmt::format("{}line {}: {}", text.empty() ? "" : " | ", error.line,
                            worded(error.message, spelling));
    }
    return text;
}

std::vector<ResultColumn> position_columns(const std::function<PositionRow(std::size_t)>& row_at,
                                           const Settings& settings, Spelling spelling) {
    using enum ResultColumn::Type;
    using Row = const PositionRow&;
    std::vector<ResultColumn> columns;
    const auto add = [&](std::string header, ResultColumn::Type type, auto cell) {
        columns.push_back({std::move(header), type,
                           [row_at, cell](std::size_t row) -> Cell { return cell(row_at(row)); }});
    };
    const auto add_figure = [&](std::string_view header, auto figure) {
        add(std::string{header}, number, [figure](Row row) {
            return has_figures(row.valuation) ? cell_of<double>(figure(row)) : Cell{};
        });
    };
    const auto add_digest = [&](std::string header, std::uint64_t Valuation::*digest) {
        add(std::move(header), text, [digest](Row row) {
            return row.valuation.paths > 0 ? format_digest(row.valuation.*digest) : Cell{};
        });
    };

    add("id", text, [](Row row) { return std::string{row.id}; });
    add("underlying", text, [](Row row) { return std::string{row.underlying}; });
    add_figure("price", [](Row row) { return row.valuation.price; });
    add_figure("std_error", [](Row row) { return row.valuation.std_error; });
    add_figure("closed_form", [](Row row) { return row.valuation.closed_form; });
    add_figure("position_value",
               [](Row row) { return position_value(row.position, row.valuation); });
    add_figure("loss_min", [](Row row) { return row.valuation.loss.min; });
    add_figure("loss_max", [](Row row) { return row.valuation.loss.max; });
    add_figure("loss_mean", [](Row row) { return row.valuation.loss.mean; });
    for (std::size_t i = 0; i < settings.confidence.size(); ++i) {
        for (const auto& [name, member] : {std::pair{"var", &Tail::var}, {"es", &Tail::es}}) {
            add(tail_header(name, settings.confidence[i]), number, [i, figure = member](Row row) {
                const std::vector<Tail>& tails = row.valuation.tails;
                return i < tails.size() ? tails[i].*figure : Cell{};
            });
        }
    }
    add("paths", count, [](Row row) { return row.valuation.paths; });
    add_digest("digest", &Valuation::digest);
    add("warnings", text, [](Row row) { return list_cell(row.valuation.warnings); });
    add("error", text, [spelling](Row row) { return error_cell(row.errors, spelling); });

    const auto greeks_of = [](Row row) { return row.valuation.greeks.value_or(Greeks{}); };
    const auto greeks = std::span{named_greeks}.first(settings.greeks ? named_greeks.size() : 0);
    for (const NamedGreek& named : greeks) {
        add_figure(named.name, [=](Row row) { return (greeks_of(row).*named.member).value; });
        add_figure(fmt::format("{}_std_error", named.name),
                   [=](Row row) { return (greeks_of(row).*named.member).std_error; });
    }
    for (const NamedGreek& named : greeks) {
        add_figure(named.position_column,
                   [=](Row row) { return position_greek(row, named).value; });
    }
    add("complete", flag, [](Row row) { return row.valuation.complete; });
    add_digest("full_digest", &Valuation::full_digest);
    return columns;
}

}  // namespace optmc::io
