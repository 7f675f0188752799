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
    // `width` is how many chunks all the ranks can work on at once.
    LoadBalance(std::vector<double> speeds, std::uint64_t width, bool steady)
        : speeds_(std::move(speeds)), width_(width), steady_(steady) {}

    // The chunks, each of this cost over all of a wave's members, that fill a round of this length.
    // If one chunk takes longer than that, fewer than `width` would only leave hardware idle, and
    // would then be taken for a fall in speed.
    [[nodiscard]] std::uint64_t chunks_for(double seconds, double chunk_cost,
                                           std::uint64_t members) const {
        const std::uint64_t least = steady_ ? 1 : (width_ + members - 1) / members;
        return std::max(least, static_cast<std::uint64_t>(budget(seconds) / chunk_cost));
    }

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
    std::uint64_t width_;
    bool steady_;
    bool measured_ = false;
};

}  // namespace optmc
