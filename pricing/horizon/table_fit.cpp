#include "pricing/horizon/table_fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "rng/math/exp.hpp"
#include "rng/math/sincos.hpp"

namespace optmc {
namespace {

constexpr int first_cells = 4;
constexpr std::size_t most_cells = 128;
constexpr double narrowest_cell = 0x1p-15;  // as a share of the range; a jump ends up in one

double middle_of(double low, double high) {
    return (low + high) / 2;
}

// The ends, the quarters and the middle. Those of a half are among them, to the bit.
std::array<double, 5> points_in(Pair<double> cell) {
    const auto [low, high] = cell;
    const double middle = middle_of(low, high);
    return {low, middle_of(low, middle), middle, middle_of(middle, high), high};
}

// The coefficients of the polynomial through some values, the highest first, by Newton's form.
std::vector<double> polynomial_through(std::span<const double> places, std::vector<double> values) {
    const std::size_t count = places.size();
    for (std::size_t order = 1; order < count; ++order) {
        for (std::size_t i = count - 1; i >= order; --i)
            values[i] = (values[i] - values[i - 1]) / (places[i] - places[i - order]);
    }
    for (std::size_t order = count - 1; order-- > 0;) {
        for (std::size_t i = order; i + 1 < count; ++i) values[i] -= places[order] * values[i + 1];
    }
    std::ranges::reverse(values);
    return values;
}

}  // namespace

int TableFit::vol_nodes(const TableRange& range) {
    const double width = range.vol_moves.second - range.vol_moves.first;
    return width > 0 ? std::clamp(3 + static_cast<int>(std::ceil(2.5 * width)), 4, 12) : 1;
}

TableFit::TableFit(const TableRange& range, double share) : range_(range), share_(share) {
    const int count = vol_nodes(range);
    for (int i = 0; i < count; ++i)  // Chebyshev's, with both ends
        places_.push_back(count == 1 ? 0 : cos_sin_pi(i / (count - 1.0) - 0.5).second);

    const auto [low, high] = range.moves;
    std::vector<double> ends;
    for (int i = 0; i <= first_cells; ++i)
        ends.push_back(exp2(low + (high - low) * i / first_cells));
    const double kink = range.kink.value_or(0);
    const auto is_near = [&](double end) { return std::abs(end - kink) < 1e-9 * end; };
    if (kink > ends.front() && kink < ends.back() && std::ranges::none_of(ends, is_near))
        ends.insert(std::ranges::upper_bound(ends, kink), kink);
    for (std::size_t i = 1; i < ends.size(); ++i) tried_.push_back({ends[i - 1], ends[i]});
    want_nodes();
}

void TableFit::want_nodes() {
    const auto [low, high] = range_.vol_moves;
    wanted_.clear();
    for (const Cell& cell : tried_) {
        for (const double growth : points_in(cell)) {
            if (!nodes_.try_emplace(growth).second) continue;
            for (const double place : places_)
                wanted_.push_back({growth, exp2(middle_of(low, high) + place * (high - low) / 2)});
        }
    }
}

// At the middle vol, over the inner half of the range.
double TableFit::usual_change() const {
    const auto [low, high] = range_.moves;
    const auto first = nodes_.lower_bound(exp2(low + (high - low) * 0.24));
    const auto last = nodes_.upper_bound(exp2(low + (high - low) * 0.76));
    const auto value = [&](const auto& node) { return node.second[places_.size() / 2]; };
    const auto [least, most] = std::ranges::minmax_element(first, last, {}, value);
    const std::vector<double>& by_vol = most->second;
    return (value(*most) - value(*least)) / 2 + std::abs(by_vol.back() - by_vol.front()) / 8;
}

double TableFit::miss_in(Cell cell) const {
    const std::array<double, 5> growths = points_in(cell);
    double miss = 0;
    for (std::size_t vol = 0; vol < places_.size(); ++vol) {
        const auto at = [&](int point) { return nodes_.at(growths[point])[vol]; };
        miss = std::max({miss, std::abs((3 * at(0) + 6 * at(2) - at(4)) / 8 - at(1)),
                         std::abs((3 * at(4) + 6 * at(2) - at(0)) / 8 - at(3))});
    }
    return miss;
}

bool TableFit::is_worth_halving(Cell cell) const {
    const auto [low, high] = cell;
    const auto next = std::ranges::lower_bound(range_.growths, low);
    if (!range_.growths.empty() && (next == range_.growths.end() || *next > high)) return false;
    return high - low > high * narrowest_cell * (range_.moves.second - range_.moves.first);
}

void TableFit::take(std::span<const double> values, double noise) {
    for (std::size_t i = 0; i < wanted_.size(); ++i) nodes_[wanted_[i].growth].push_back(values[i]);
    const double allowed = std::max(share_ * usual_change(), noise);
    std::vector<std::pair<double, Cell>> by_miss;
    for (const Cell& cell : std::exchange(tried_, {})) by_miss.emplace_back(miss_in(cell), cell);
    std::ranges::stable_sort(by_miss, std::greater{}, [](const auto& one) { return one.first; });

    std::size_t cells = ends_.size() + 2 * by_miss.size();
    for (const auto& [miss, cell] : by_miss) {
        const double middle = middle_of(cell.first, cell.second);
        for (const Cell& half : {Cell{cell.first, middle}, Cell{middle, cell.second}}) {
            if (miss > allowed && cells < most_cells && is_worth_halving(half)) {
                tried_.push_back(half);
                ++cells;
            } else {
                ends_.push_back(half.second);
            }
        }
    }
    want_nodes();
}

double TableFit::largest() const {
    double most = 0;
    for (const auto& [growth, values] : nodes_) {
        for (const double value : values) most = std::max(most, std::abs(value));
    }
    return most;
}

std::vector<double> TableFit::numbers(double offset, double unit) const {
    std::vector<double> ends = ends_;
    ends.push_back(nodes_.begin()->first);
    std::ranges::sort(ends);
    const bool is_never_negative = std::ranges::all_of(
        nodes_, [](const auto& node) { return std::ranges::min(node.second) >= 0; });
    const auto [low, high] = range_.vol_moves;
    std::vector<double> numbers{static_cast<double>(ends_.size()),
                                static_cast<double>(places_.size()), middle_of(low, high),
                                high > low ? 2 / (high - low) : 0,
                                is_never_negative ? 0 : -std::numeric_limits<double>::infinity()};
    numbers.insert(numbers.end(), ends.begin(), ends.end());
    for (auto [growth, values] : nodes_) {
        for (double& value : values) value = (value + offset) / unit;
        std::ranges::copy(polynomial_through(places_, std::move(values)),
                          std::back_inserter(numbers));
    }
    return numbers;
}

}  // namespace optmc
