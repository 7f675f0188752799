// The reports' charts, as inline SVG.
#include "io/report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "io/report/plot.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"

namespace optmc::io {
namespace {

constexpr double errors_in_band = 1.96;
constexpr double most_dated_bars = 160;

Extent extent_of_losses(std::span<const double> losses, std::span<const Tail> tails) {
    std::vector<double> sorted(losses.begin(), losses.end());
    std::ranges::sort(sorted);
    const std::size_t outer = sorted.size() / 2000;
    Extent extent{sorted[outer], sorted[sorted.size() - 1 - outer]};
    for (const Tail& tail : tails) {
        extent.include(tail.var);
        extent.include(tail.es);
    }
    return extent.can_be_drawn() ? extent : Extent{sorted.front(), sorted.back()};
}

std::vector<double> percent_in_bins(std::span<const double> losses, Extent extent) {
    const double bins = std::clamp(std::round(1.5 * std::sqrt(losses.size())), 8.0, 72.0);
    std::vector<double> percents(static_cast<std::size_t>(bins));
    for (const double loss : losses) {
        if (loss >= extent.low && loss <= extent.high) {
            const double bin = std::min((loss - extent.low) / extent.size() * bins, bins - 1);
            percents[static_cast<std::size_t>(bin)] += 100 / static_cast<double>(losses.size());
        }
    }
    return percents;
}

// Paths that expire worthless all share one bar, which would flatten the others.
double tallest_to_show(std::vector<double> percents) {
    std::ranges::sort(percents, std::greater{});
    return percents[2] > 0 && percents[0] > 3 * percents[1] ? 1.4 * percents[1] : percents[0];
}

// Each line is shorter than those to its left, so that none crosses a label.
void mark_tails(Plot& plot, std::span<const Tail> tails) {
    std::multimap<double, std::string> marks;
    for (const Tail& tail : tails) {
        marks.emplace(tail.var, "VaR " + as_percent(tail.confidence));
        marks.emplace(tail.es, "ES " + as_percent(tail.confidence));
    }
    double height = Plot::top + 24;
    for (const auto& [loss, label] : marks) {
        plot.line(label.starts_with("ES") ? "mark dashed" : "mark", plot.x(loss), height,
                  plot.x(loss), Plot::bottom);
        plot.text("mark", plot.x(loss) + 6, height + 9, "start", label);
        height += 17;
    }
}

std::string points_of(const Plot& plot, std::span<const Estimate> estimates, double errors) {
    std::string points;
    for (const auto& [paths, value, error] : estimates) {
        points += fmt::format("{:.1f},{:.1f} ", plot.x(std::log10(paths)),
                              plot.y(value + errors * error.value_or(0)));
    }
    return points;
}

// One bar for each date, in order, but for dates that are too close to tell apart.
std::vector<DatedAmount> merged_bars(std::span<const DatedAmount> amounts, double least_gap) {
    std::vector<DatedAmount> sorted(amounts.begin(), amounts.end());
    std::ranges::stable_sort(sorted, {}, &DatedAmount::time);
    std::vector<DatedAmount> bars;
    for (const DatedAmount& next : sorted) {
        if (bars.empty() || next.time - bars.back().time >= least_gap) {
            bars.push_back(next);
        } else {
            bars.back().amount += next.amount;
        }
    }
    return bars;
}

// The corners of a staircase in percent, from today to the expiry. Close dates share a step.
std::vector<DatedAmount> running_shares(std::span<const ExerciseDate> dates,
                                        double ExerciseDate::*share, double expiry) {
    std::vector<DatedAmount> percents;
    for (const ExerciseDate& date : dates) {
        if (date.time < expiry && date.*share > 0)
            percents.push_back({date.time, 100 * date.*share});
    }
    std::vector<DatedAmount> corners{{0, 0}};
    for (const auto& [time, percent] : merged_bars(percents, expiry / most_dated_bars)) {
        const double before = corners.back().amount;
        corners.insert(corners.end(), {{time, before}, {time, before + percent}});
    }
    corners.push_back({expiry, corners.back().amount});
    return corners;
}

}  // namespace

Html histogram_chart(std::span<const double> losses, std::span<const Tail> tails) {
    tails = tails.first(std::min<std::size_t>(tails.size(), 3));
    const Extent binned = losses.empty() ? Extent{0, 0} : extent_of_losses(losses, tails);
    if (!binned.can_be_drawn()) return {};
    const std::vector<double> percents = percent_in_bins(losses, binned);
    const double ceiling = 1.08 * tallest_to_show(percents);
    Extent across = binned.padded(0.02);
    for (const Tail& tail : tails) {
        across.include(tail.es + 0.16 * binned.size());  // room for its label
    }
    Plot plot{across, {0, ceiling}};
    plot.draw_grid("%");
    const double width = binned.size() / static_cast<double>(percents.size());
    for (std::size_t bin = 0; bin < percents.size(); ++bin) {
        const double low = binned.low + width * static_cast<double>(bin);
        const bool in_tail =
            !tails.empty() && (low + width / 2 >= tails[0].var || bin + 1 == percents.size());
        plot.box(in_tail ? "tail" : "body", plot.x(low) + 0.4, Plot::bottom,
                 plot.x(low + width) - 0.4, plot.y(std::min(percents[bin], ceiling)));
        if (const bool on_left = 2 * bin<percents.size(); percents[bin]> ceiling) {
            plot.text("tick", on_left ? plot.x(low + width) + 4 : plot.x(low) - 4, Plot::top + 9,
                      on_left ? "start" : "end",
                      fmt::format("this bar rises to {:.1f}%", percents[bin]));
        }
    }
    plot.label_ticks_below();
    mark_tails(plot, tails);
    return plot.finish("Histogram of the loss", "loss (a gain is negative)");
}

Html convergence_chart(const Convergence& convergence) {
    const auto& [running, result, closed_form, counted] = convergence;
    const double reach = errors_in_band * result.std_error.value_or(0);
    Extent up{result.value - reach, result.value + reach};
    up.include(closed_form.value_or(result.value));
    for (const auto& [paths, value, error] : running) {
        up.include(value - errors_in_band * error.value_or(0));
        up.include(value + errors_in_band * error.value_or(0));
    }
    if (running.size() < 2 || !up.can_be_drawn()) return {};
    const Extent decades{std::log10(running.front().paths), std::log10(result.paths)};
    const Extent across{decades.low, decades.padded(0.04).high};
    Plot plot{across, up.padded(0.06)};
    plot.draw_grid();
    for (auto decade = static_cast<int>(across.low); decade <= across.high; ++decade) {
        for (const double multiple : {1, 2, 5}) {
            const double at = decade + std::log10(multiple);
            if (at >= across.low && at <= across.high && (multiple == 1 || across.size() < 2.5)) {
                plot.label_below(at, abbreviated(multiple * std::pow(10, decade)));
            }
        }
    }
    if (running.back().std_error) {
        const std::vector<Estimate> backwards(running.rbegin(), running.rend());
        plot.add(fmt::format(R"(<polygon class="band" points="{}{}"/>)",
                             points_of(plot, running, errors_in_band),
                             points_of(plot, backwards, -errors_in_band)));
    }
    plot.add(fmt::format(R"(<polyline class="curve" points="{}"/>)", points_of(plot, running, 0)));
    if (closed_form) {
        const double y = plot.y(*closed_form);
        plot.line("exact dashed", Plot::left, y, Plot::right, y);
        plot.text("exact", Plot::right, y + 20, "end", "closed form");
    }
    const double x = plot.x(decades.high);
    plot.line("mark", x, plot.y(result.value - reach), x, plot.y(result.value + reach));
    plot.add(fmt::format(R"(<circle class="mark" cx="{:.1f}" cy="{:.1f}" r="3"/>)", x,
                         plot.y(result.value)));
    plot.text("mark", Plot::right, plot.y(result.value + reach) - 10, "end", "whole run");
    return plot.finish("The estimate against the number of paths", counted);
}

Html timeline_chart(std::span<const double> losses, std::span<const Tail> tails,
                    std::string_view first_day, std::string_view last_day) {
    Extent up{0, 0};
    std::ranges::for_each(losses, [&](double loss) { up.include(loss); });
    if (losses.size() < 2 || !up.can_be_drawn()) return {};
    const std::size_t bars = std::min<std::size_t>(losses.size(), 500);
    Plot plot{{0, static_cast<double>(bars)}, up.padded(0.06)};
    plot.draw_grid();
    for (std::size_t bar = 0; bar < bars; ++bar) {
        const std::size_t first = bar * losses.size() / bars;
        const auto [least, most] =
            std::ranges::minmax(losses.subspan(first, (bar + 1) * losses.size() / bars - first));
        const auto at = static_cast<double>(bar);
        plot.box(!tails.empty() && most >= tails[0].var ? "tail" : "body", plot.x(at),
                 plot.y(std::min(least, 0.0)), plot.x(at + 1), plot.y(std::max(most, 0.0)));
    }
    if (!tails.empty()) {
        const double y = plot.y(tails[0].var);
        plot.line("mark", Plot::left, y, Plot::right, y);
        plot.text("mark", Plot::right, y - 5, "end", "VaR " + as_percent(tails[0].confidence));
    }
    plot.text("tick", Plot::left, Plot::bottom + 17, "start", first_day);
    plot.text("tick", Plot::right, Plot::bottom + 17, "end", last_day);
    return plot.finish("The loss in each scenario, by date", "the day on which the move ended");
}

Html dated_bar_chart(std::span<const DatedAmount> amounts, std::string_view description) {
    Extent years{0, 0};
    for (const DatedAmount& dated : amounts) years.include(dated.time);
    if (!years.can_be_drawn()) years = {0, 1};
    const std::vector<DatedAmount> bars = merged_bars(amounts, years.size() / most_dated_bars);
    Extent up{0, 0};
    double gap = years.size() / 12;
    for (std::size_t i = 0; i < bars.size(); ++i) {
        up.include(1.06 * bars[i].amount);
        if (i > 0) gap = std::min(gap, bars[i].time - bars[i - 1].time);
    }
    if (!up.can_be_drawn()) return {};
    Extent across{0, years.high + gap};
    across.include(bars.front().time - gap / 2);
    Plot plot{across, up};
    plot.draw_grid();
    for (const auto& [time, amount] : bars) {
        if (amount == 0) continue;
        plot.box(amount < 0 ? "tail" : "body", plot.x(time - 0.4 * gap), plot.y(0),
                 plot.x(time + 0.4 * gap), plot.y(amount));
    }
    if (up.low < 0) plot.line("axis", Plot::left, plot.y(0), Plot::right, plot.y(0));
    plot.label_ticks_below();
    return plot.finish(description, "years from today");
}

Html exercise_chart(std::span<const ExerciseDate> dates, double expiry) {
    const std::vector<DatedAmount> exercised =
        running_shares(dates, &ExerciseDate::exercised, expiry);
    const std::vector<DatedAmount> redeemed =
        running_shares(dates, &ExerciseDate::redeemed, expiry);
    const Extent across{0, expiry};
    const Extent up{0, 1.15 * std::max(exercised.back().amount, redeemed.back().amount)};
    if (!across.can_be_drawn() || !up.can_be_drawn()) return {};
    Plot plot{across, up};
    plot.draw_grid("%");
    double legend = Plot::top;
    const auto draw = [&](std::span<const DatedAmount> corners, std::string_view style,
                          std::string_view label) {
        if (corners.back().amount == 0) return;
        std::string points;
        for (const auto& [time, percent] : corners)
            points += fmt::format("{:.1f},{:.1f} ", plot.x(time), plot.y(percent));
        plot.add(fmt::format(R"(<polyline class="{}" points="{}"/>)", style, points));
        legend += 15;
        plot.line(style, Plot::left + 10, legend - 4, Plot::left + 30, legend - 4);
        plot.text("tick", Plot::left + 36, legend, "start", label);
    };
    draw(exercised, "curve", "exercised by the holder");
    draw(redeemed, "curve mark dashed", "redeemed by the issuer");
    plot.label_ticks_below();
    return plot.finish("The share of the paths that have ended early, by date", "years from today");
}

}  // namespace optmc::io
