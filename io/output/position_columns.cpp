// The results of positions as the columns of a table.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>
#include <cstddef>
#include <utility>

#include "io/output/results.hpp"
#include "io/output/trades.hpp"
#include "io/text/numbers.hpp"

namespace optmc::io {
namespace {

using RowAt = std::function<PositionRow(std::size_t)>;

Greek of_whole_position(const PositionRow& row, const NamedGreek& named, const Greek& unit) {
    const double units = row.position.quantity * row.position.multiplier;
    const double divisor = named.divisor.value_or(row.days_a_year);
    Greek whole{.value = 0 + units * unit.value / divisor};
    if (unit.std_error) whole.std_error = std::abs(units) * *unit.std_error / divisor;
    return whole;
}

// The first three of named_greeks. The gamma is that of the underlying with itself.
std::array<Greek, 3> unit_greeks_by(const PositionRow& row, std::size_t underlying) {
    const UnderlyingGreeks& own = greeks_by_underlying(row.valuation)[underlying];
    return {own.delta, own.gamma.at(underlying), own.vega};
}

// Each cell has figure(row, i) for every i below count(row).
template <class Count, class Number>
ResultColumn list_column(std::string header, const RowAt& row_at, Count count, Number figure) {
    return {std::move(header), ResultColumn::Type::numbers, [=](std::size_t index) {
                const PositionRow row = row_at(index);
                std::vector<double> list(count(row));
                for (std::size_t i = 0; i < list.size(); ++i) list[i] = figure(row, i);
                return list.empty() ? Cell{} : Cell{std::move(list)};
            }};
}

void add_trade_columns(std::vector<ResultColumn>& columns, const RowAt& row_at, bool with_greeks) {
    using Row = const PositionRow&;
    const auto dates = [](Row row) { return row.valuation.cash_flows.size(); };
    for (const auto& [header, member] : {std::pair{"cash_flow_time", &CashFlow::time},
                                         {"cash_flow_payment", &CashFlow::payment},
                                         {"cash_flow_stopped", &CashFlow::stopped}}) {
        columns.push_back(list_column(header, row_at, dates, [figure = member](Row row, auto i) {
            return row.valuation.cash_flows[i].*figure;
        }));
    }
    const auto assets = [](Row row) { return greeks_by_underlying(row.valuation).size(); };
    for (std::size_t greek = 0; with_greeks && greek < 3; ++greek) {
        const std::string header = fmt::format("{}_by_underlying", named_greeks.at(greek).name);
        columns.push_back(list_column(header, row_at, assets, [greek](Row row, auto i) {
            return unit_greeks_by(row, i).at(greek).value;
        }));
        columns.push_back(
            list_column(header + "_std_error", row_at, assets, [greek](Row row, auto i) {
                return unit_greeks_by(row, i).at(greek).std_error.value_or(std::nan(""));
            }));
    }
}

// The errors' correlations are not known, so the sum's is the most that it can be.
void add_multiple(Greek& sum, double factor, const Greek& term) {
    sum.value += factor * term.value;
    sum.std_error = sum.std_error && term.std_error
                        ? std::optional{*sum.std_error + std::abs(factor) * *term.std_error}
                        : std::nullopt;
}

constexpr CashGreeks no_cash{Greek{0, 0.0}, Greek{0, 0.0}};

}  // namespace

double position_value(const Position& position, const Valuation& valuation) {
    return 0 + position.quantity * position.multiplier * valuation.price;  // never -0
}

double days_a_year(const std::optional<Dates>& dates) {
    return dates && dates->day_count != DayCount::actual_365 ? 360 : 365;
}

Greek position_greek(const PositionRow& row, const NamedGreek& named) {
    if (!row.valuation.greeks) return {};
    return of_whole_position(row, named, *row.valuation.greeks.*named.member);
}

std::array<Greek, 3> position_greeks_by(const PositionRow& row, std::size_t underlying) {
    std::array<Greek, 3> greeks = unit_greeks_by(row, underlying);
    for (std::size_t i = 0; i < greeks.size(); ++i) {
        greeks.at(i) = of_whole_position(row, named_greeks.at(i), greeks.at(i));
    }
    return greeks;
}

CashGreeks cash_greeks_by(const PositionRow& row, std::size_t underlying) {
    const UnderlyingGreeks& own = greeks_by_underlying(row.valuation)[underlying];
    const std::vector<AssetTermsUsed>& assets = row.used->assets;
    const double held =
        row.position.quantity * row.position.multiplier * assets.at(underlying).spot;
    CashGreeks cash = no_cash;
    add_multiple(cash[0], held, own.delta);
    for (std::size_t other = 0; other < own.gamma.size(); ++other) {
        add_multiple(cash[1], held * assets.at(other).spot / 100, own.gamma[other]);
    }
    return cash;
}

CashGreeks cash_greeks(const PositionRow& row) {
    CashGreeks cash = no_cash;
    const std::size_t several = greeks_by_underlying(row.valuation).size();
    for (std::size_t i = 0; i < several; ++i) {
        const CashGreeks own = cash_greeks_by(row, i);
        add_multiple(cash[0], 1, own[0]);
        add_multiple(cash[1], 1, own[1]);
    }
    if (several == 0) {
        const double spot = row.used != nullptr ? row.used->assets.at(0).spot : row.position.spot;
        add_multiple(cash[0], spot, position_greek(row, named_greeks[0]));
        add_multiple(cash[1], spot * spot / 100, position_greek(row, named_greeks[1]));
    }
    return cash;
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

std::vector<ResultColumn> position_columns(const RowAt& row_at, const Settings& settings,
                                           Spelling spelling, bool with_trades) {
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
            return simulated_paths(row.valuation) > 0 ? format_digest(row.valuation.*digest)
                                                      : Cell{};
        });
    };

    add("id", text, [](Row row) { return std::string{row.id}; });
    add("underlying", text, [](Row row) { return std::string{row.underlying}; });
    add_figure("price", [](Row row) { return row.valuation.price; });
    add_figure("std_error", [](Row row) { return row.valuation.std_error; });
    add_figure("closed_form", [](Row row) { return row.valuation.closed_form; });
    add_figure("position_value",
               [](Row row) { return position_value(row.position, row.valuation); });
    for (const auto& [header, member] : {std::pair{"loss_min", &LossStatistics::min},
                                         {"loss_max", &LossStatistics::max},
                                         {"loss_mean", &LossStatistics::mean}}) {
        add(header, number, [figure = member](Row row) {
            return has_statistics(row.valuation) ? row.valuation.loss.*figure : Cell{};
        });
    }
    for (std::size_t i = 0; i < settings.confidence.size(); ++i) {
        for (const auto& [name, member] : {std::pair{"var", &Tail::var}, {"es", &Tail::es}}) {
            add(tail_header(name, settings.confidence[i]), number, [i, figure = member](Row row) {
                const std::vector<Tail>& tails = row.valuation.tails;
                return i < tails.size() ? tails[i].*figure : Cell{};
            });
        }
    }
    add("paths", count, [](Row row) { return simulated_paths(row.valuation); });
    add_digest("digest", &Valuation::digest);
    add("warnings", text, [](Row row) { return list_cell(row.valuation.warnings); });
    add("error", text, [spelling](Row row) { return error_cell(row.errors, spelling); });

    const auto greek_in = [](Row row, const NamedGreek& named) {
        return row.valuation.greeks ? *row.valuation.greeks.*named.member : Greek{};
    };
    const auto greeks = std::span{named_greeks}.first(settings.greeks ? named_greeks.size() : 0);
    for (const NamedGreek& named : greeks) {
        add_figure(named.name, [=](Row row) { return greek_in(row, named).value; });
        add_figure(fmt::format("{}_std_error", named.name),
                   [=](Row row) { return greek_in(row, named).std_error; });
    }
    for (const NamedGreek& named : greeks) {
        add_figure(named.position_column,
                   [=](Row row) { return position_greek(row, named).value; });
    }
    add("complete", flag, [](Row row) { return row.valuation.complete; });
    add_digest("full_digest", &Valuation::full_digest);
    if (with_trades) add_trade_columns(columns, row_at, settings.greeks);
    return columns;
}

void add_market_columns(ResultTable& table, const RowAt& row_at, const Settings& settings,
                        bool with_trades) {
    using Row = const PositionRow&;
    const auto add = [&](std::string_view header, double (*figure)(Row)) {
        table.columns.push_back(
            {std::string{header}, ResultColumn::Type::number, [row_at, figure](std::size_t row) {
                 const double value = figure(row_at(row));
                 return std::isnan(value) ? Cell{} : Cell{value};
             }});
    };
    add("rate", [](Row row) { return as_priced(row.position, row.used).rate; });
    add("forward", [](Row row) { return forward_used(row.position, row.used); });
    add("vol", [](Row row) { return as_priced(row.position, row.used).vol; });
    if (settings.greeks) {
        add(cash_greek_names[0],
            [](Row row) { return row.valuation.greeks ? cash_greeks(row)[0].value : required; });
        add(cash_greek_names[1],
            [](Row row) { return row.valuation.greeks ? cash_greeks(row)[1].value : required; });
    }
    if (!with_trades) return;
    const auto several = [](Row row) {
        return row.used != nullptr && row.used->assets.size() > 1 ? row.used->assets.size() : 0;
    };
    table.columns.push_back(
        list_column("forward_by_underlying", row_at, several,
                    [](Row row, auto i) { return row.used->assets[i].forward; }));
    table.columns.push_back(list_column("vol_by_underlying", row_at, several, [](Row row, auto i) {
        return row.used->assets[i].vol.value_or(required);
    }));
}

void add_method_columns(ResultTable& table, const RowAt& row_at, bool with_exercise) {
    using enum ResultColumn::Type;
    table.columns.push_back({"method", text, [row_at](std::size_t index) -> Cell {
                                 const PositionRow row = row_at(index);
                                 return row.errors.empty()
                                            ? std::string{name_of(method_of(row.valuation))}
                                            : Cell{};
                             }});
    if (!with_exercise) return;
    using Early = const EarlyExercise&;
    const auto add = [&](std::string header, ResultColumn::Type type, Cell (*cell)(Early)) {
        table.columns.push_back({std::move(header), type, [row_at, cell](std::size_t index) {
                                     const PositionRow row = row_at(index);
                                     return row.valuation.exercise ? cell(*row.valuation.exercise)
                                                                   : Cell{};
                                 }});
    };
    add("exercise_rights", text,
        [](Early early) { return Cell{std::string{name_of_rights(early.rights)}}; });
    add("exercise_probability", number, [](Early early) { return Cell{early.probability}; });
    add("exercise_mean_time", number, [](Early early) { return cell_of(early.mean_time); });
    add("upper_bound", number, [](Early early) { return cell_of(early.upper_bound); });
    add("upper_std_error", number, [](Early early) { return cell_of(early.upper_std_error); });
    add("lower_bound", number, [](Early early) { return cell_of(early.lower_bound); });
    add("lower_std_error", number, [](Early early) { return cell_of(early.lower_std_error); });
}

}  // namespace optmc::io
