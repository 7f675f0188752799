// What every chart is drawn on: its axes, their labels, and the shapes of SVG.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "io/report/page.hpp"
#include "io/text/figures.hpp"

namespace optmc::io {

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
inline std::string tick_label(double value, double step) {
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

    void label_ticks_below() {
        const std::vector<double> ticks = across_.ticks();
        for (const double tick : ticks) label_below(tick, tick_label(tick, ticks[1] - ticks[0]));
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

}  // namespace optmc::io
