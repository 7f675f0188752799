// How much work fills a round, and how it is shared among ranks. No result depends on it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "engine/devices/layout.hpp"

namespace optmc {

class LoadBalance {
public:
    // `speeds` guesses each rank's speed, in cost a second. If `steady`, timings never change them.
    LoadBalance(std::vector<double> speeds, bool steady)
        : speeds_(std::move(speeds)), steady_(steady) {}

    // The cost that the ranks can do in this time, or half of it until a speed has been measured.
    [[nodiscard]] double budget(double seconds) const {
        return total() * (steady_ ? 0.05 : measured_ ? seconds : seconds / 2);
    }

    // Splits the range by speed. Returns where each rank's share begins, and then the range's end.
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

    // Updates a rank's speed. A very short round is mostly overhead, so it may only raise it.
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
