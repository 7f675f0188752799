// How much work fills a round, and how it is shared among ranks. No result depends on it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "engine/cpu/chunk.hpp"
#include "engine/layout.hpp"

namespace optmc {

// The rough cost of a path of each of some positions, where a one-step path alone costs 1.
inline double path_cost(std::uint64_t positions, int steps) {
    const std::uint64_t passes =
        (positions + cpu::positions_per_pass - 1) / cpu::positions_per_pass;
    return 0.6 * steps * static_cast<double>(passes) +
           (0.37 + 0.03 * steps) * static_cast<double>(positions);
}

class Pace {
public:
    // Each rank's guess of its speed, in cost a second. A `steady` pace never changes.
    Pace(std::vector<double> speeds, bool steady) : speeds_(std::move(speeds)), steady_(steady) {}

    // The cost that takes this long. Until a speed has been measured, half of that.
    [[nodiscard]] double budget(double seconds) const {
        return total() * (steady_ ? 0.05 : measured_ ? seconds : seconds / 2);
    }

    // Where each rank's share of the range begins, and then its end.
    [[nodiscard]] std::vector<std::uint64_t> share_out(Range range) const {
        std::vector<std::uint64_t> bounds{range.first};
        const double all = total();
        double so_far = 0;
        for (const double speed : speeds_) {
            so_far += speed;
            const double count = std::ceil(static_cast<double>(range.size()) * so_far / all);
            bounds.push_back(std::min(range.first + static_cast<std::uint64_t>(count), range.end));
        }
        bounds.back() = range.end;
        return bounds;
    }

    // A very short round measures overheads, so it may only raise a speed.
    void record(std::size_t rank, double cost, double seconds) {
        if (steady_ || cost == 0 || seconds <= 0) return;
        speeds_[rank] = seconds < 0.002 ? std::max(speeds_[rank], cost / seconds) : cost / seconds;
        measured_ = true;
    }

private:
    [[nodiscard]] double total() const { return std::reduce(speeds_.begin(), speeds_.end()); }

    std::vector<double> speeds_;
    bool steady_;
    bool measured_ = false;
};

}  // namespace optmc
