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

#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"

namespace optmc::io {
namespace {

constexpr double errors_in_band = 1.96;

// The values along one side of a chart.
struct Extent {
    double low;
    double high;

    void include(double value) {
        low = std::min(low, value);
        high = std::max(high, value);
    }

    [[nodiscard]] double size() const { return high - low; }

    [[nodiscard]] Extent padded(double share) const {
        return {low - share * size(), high + share * size()};
    }

    // False if rounding would swamp the extent, or if it would overflow or underflow.
    [[nodiscard]] bool can_be_drawn() const {
        return std::isnormal(size() * 1e3) && std::isnormal(size() / 1e3) &&
               size() > 1e-9 * std::max(std::abs(low), std::abs(high));
    }

    // Returns three to seven round values.
    [[nodiscard]] std::vector<double> ticks() const {
        double step = std::pow(10, std::floor(std::log10(size() / 7)));
        for (const double factor : {2.0, 2.5, 2.0}) {
            step *= size() / step > 7 ? factor : 1;
        }
        std::vector<double> values;
        for (int i = 0; (std::ceil(low / step) + i) * step <= high; ++i) {
            values.push_back((std::ceil(low / step) + i) * step);
        }
        return values;
    }
};

// Abbreviates a label only where that loses no digit: "20k", but "10.45" and "1250".
std::string tick_label(double value, double step) {
    if (step >= 1e3 && std::abs(value) < 1e12 && value != 0) {
        const bool millions = step >= 1e6 || std::abs(value) >= 1e7;
        return significant(value / (millions ? 1e6 : 1e3), 12) + (millions ? "M" : "k");
    }
    return significant(value, 12);
}

// A chart's drawing area, which maps values to coordinates.
class Plot {
public:
    static constexpr double left = 56;
    static constexpr double right = 528;
    static constexpr double top = 10;
    static constexpr double bottom = 232;

    Plot(Extent across, Extent up) : across_(across), up_(up) {}

    [[nodiscard]] double x(double value) const {
        return left + (right - left) * ((value - across_.low) / across_.size());
    }
    [[nodiscard]] double y(double value) const {
        return bottom - (bottom - top) * ((value - up_.low) / up_.size());
    }

    void line(std::string_view style, double x1, double y1, double x2, double y2) {
        markup_ +=
            fmt::format(R"(<line class="{}" x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>)",
                        style, x1, y1, x2, y2);
    }

    void box(std::string_view style, double x1, double y1, double x2, double y2) {
        markup_ += fmt::format(
            R"(<rect class="{}" x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}"/>)", style, x1,
            std::min(y1, y2), x2 - x1, std::abs(y2 - y1));
    }

    void text(std::string_view style, double at_x, double at_y, std::string_view anchor,
              std::string_view words) {
        markup_ +=
            fmt::format(R"(<text class="{}" x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)",
                        style, at_x, at_y, anchor, escape_html(words));
    }

    void add(std::string_view markup) { markup_ += markup; }

    void draw_grid(std::string_view suffix = "") {
        const std::vector<double> ticks = up_.ticks();
        for (const double tick : ticks) {
            line("grid", left, y(tick), right, y(tick));
            text("tick", left - 7, y(tick) + 4, "end",
                 tick_label(tick, ticks[1] - ticks[0]).append(suffix));
        }
    }

    void label_below(double value, std::string_view label) {
        line("axis", x(value), bottom, x(value), bottom + 4);
        text("tick", x(value), bottom + 17, "middle", label);
    }

    Html finish(std::string_view description, std::string_view axis_name) {
        line("axis", left, bottom, right, bottom);
        text("tick", (left + right) / 2, bottom + 34, "middle", axis_name);
        return {
            fmt::format("<svg viewBox=\"0 0 540 270\" role=\"img\" aria-label=\"{}\">{}</svg>\n",
                        escape_html(description), markup_)};
    }

private:
    Extent across_;
    Extent up_;
    std::string markup_;
};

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
    const std::vector<double> ticks = across.ticks();
    for (const double tick : ticks) {
        plot.label_below(tick, tick_label(tick, ticks[1] - ticks[0]));
    }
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

}  // namespace optmc::io
