// A small histogram in text.
#include "apps/histogram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "apps/layout.hpp"
#include "io/text/figures.hpp"

namespace optmc::apps {
namespace {

constexpr double most_bins = 7;
constexpr double longest_bar = 36;

// Multiples of a round width, from at or below `low` to at or above `high`.
std::vector<double> round_edges(double low, double high) {
    const double power = std::pow(10, std::floor(std::log10((high - low) / most_bins)));
    for (const double multiple : {1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 12.0}) {
        const double width = multiple * power;
        const double first = std::floor(low / width);
        const double bins = std::ceil(high / width) - first;
        if (bins <= most_bins) {
            std::vector<double> edges;
            for (int i = 0; i <= bins; ++i) {
                edges.push_back((first + i) * width);
            }
            return edges;
        }
    }
    return {low, high};
}

// The bins span all but the outer half per cent at each end, or one outlier would set the scale.
std::vector<double> edges_for(std::span<const double> sorted) {
    for (const std::size_t outer : {sorted.size() / 200, std::size_t{0}}) {
        const double low = sorted[outer];
        const double high = sorted[sorted.size() - 1 - outer];
        const double span = high - low;
        if (std::isnormal(span / 100) && span > 1e-9 * std::max(std::abs(low), std::abs(high))) {
            return round_edges(low, high);
        }
    }
    return {};
}

std::string label_of(std::span<const double> edges, std::size_t bin,
                     std::span<const double> sorted) {
    const std::string low = io::significant(edges[bin], 12);
    const std::string high = io::significant(edges[bin + 1], 12);
    if (bin == 0 && sorted.front() < edges.front()) return "below " + high;
    if (bin + 2 == edges.size() && sorted.back() > edges.back()) return low + " and up";
    return low + " to " + high;
}

}  // namespace

std::string histogram(std::vector<double> values) {
    std::ranges::sort(values);
    const std::vector<double> edges = values.empty() ? values : edges_for(values);
    if (edges.size() < 3) return {};
    std::vector<double> shares;
    auto start = values.begin();
    for (std::size_t bin = 0; bin + 1 < edges.size(); ++bin) {
        const auto end = bin + 2 == edges.size() ? values.end()
                                                 : std::ranges::lower_bound(values, edges[bin + 1]);
        shares.push_back(static_cast<double>(end - start) / static_cast<double>(values.size()));
        start = end;
    }
    const double largest = std::ranges::max(shares);
    std::vector<io::TextRow> rows;
    for (std::size_t bin = 0; bin < shares.size(); ++bin) {
        const auto length =
            static_cast<std::size_t>(std::ceil(longest_bar * shares[bin] / largest));
        rows.push_back({"  " + label_of(edges, bin, values),
                        fmt::format("{:.1f}%", 100 * shares[bin]), std::string(length, '#')});
    }
    return columns(rows, ">><");
}

}  // namespace optmc::apps
