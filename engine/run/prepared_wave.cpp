#include "engine/run/prepared_wave.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace optmc {
namespace {

// The shifts are the median path's values, which are near enough the means and need no closed form.
Subject subject_of(const Prepared& prepared, Precision precision) {
    const bool single = precision == Precision::float32;
    Subject subject{
        .recipe = prepared.recipe, .path = &prepared.path, .shifts = prepared.typical, .grid = {}};
    // Rounding alone moves a payoff by a few of its last bits.
    const double rounding =
        std::max(std::abs(subject.shifts[0]), 0x1p-60) * (single ? 0x1p-20 : 0x1p-48);
    const double scale = std::ldexp(0.5, -std::ilogb(std::max(prepared.spread, rounding)));
    // A shift of few bits adds exactly. Otherwise every payoff of 0 would round its sum the same
    // way, which in single precision biases the mean.
    subject.shifts[0] = std::round(subject.shifts[0] * scale * 8) / (scale * 8);
    if (single) {
        for (double& shift : subject.shifts) shift = static_cast<float>(shift);
    }
    const double side = prepared.loss.written ? 1 : -1;
    subject.grid = {.side = side,
                    .scale = scale,
                    .offset = -scale * side * subject.shifts[0],
                    .floor = prepared.floor};
    return subject;
}

}  // namespace

void PreparedWave::load(const std::vector<std::uint32_t>& members) {
    if (members == members_ || members.empty()) return;
    const std::vector<std::uint32_t> before = std::exchange(members_, members);
    prepared_.resize(std::max(prepared_.size(), members.size()));
    subjects_.resize(prepared_.size());

    const Shape earlier = std::exchange(shape_, job_.problem.shape(members[0]));
    const auto prepare = [&](std::size_t i) {
        prepared_[i] = job_.problem.prepare(members[i]);
        subjects_[i] = subject_of(prepared_[i], job_.settings.precision);
    };
    if (shape_.decisions > 0) {
        load_trained(before);
    } else if (shape_.programmed) {
        threads_.for_each_slow(members.size(), prepare);
    } else {
        threads_.for_each(members.size(), prepare);
    }
    if (job_.is_sobol() && (sobol_.empty() || shape_ != earlier)) {
        sobol_ = sobol_dimensions(shape_.steps, shape_.normals, job_.settings.seed,
                                  prepared_[0].step_years);
    }
}

// One training has all the threads and the memory. Those that stay in the wave need no other.
void PreparedWave::load_trained(const std::vector<std::uint32_t>& earlier) {
    const bool all_stay = std::ranges::includes(earlier, members_);
    for (std::size_t i = 0; i < members_.size(); ++i) {
        if (!all_stay) {
            prepared_[i] = job_.problem.prepare_trained(members_[i], trainer_);
        } else if (earlier[i] != members_[i]) {
            prepared_[i] = std::move(
                prepared_[std::ranges::lower_bound(earlier, members_[i]) - earlier.begin()]);
        }
        subjects_[i] = subject_of(prepared_[i], job_.settings.precision);
    }
}

const Prepared& PreparedWave::of_item(std::uint32_t item) {
    if (!std::ranges::binary_search(members_, item)) load({item});
    return prepared_[std::ranges::lower_bound(members_, item) - members_.begin()];
}

Task PreparedWave::task() const {
    return {.subjects = subjects(),
            .sobol = sobol_,
            .streams = {.generator = job_.settings.generator, .seed = job_.settings.seed},
            .precision = job_.settings.precision,
            .layout = layout(),
            .step_normals = shape_.normals,
            .shape = {.block_size = job_.settings.block_size, .grid_size = job_.settings.grid_size},
            .threads = threads_};
}

}  // namespace optmc
