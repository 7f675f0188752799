#include "pricing/sensitivities/batches.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace optmc {

ByBatch Batching::paths_by_batch() const {
    const std::uint64_t length = run;
    const std::uint64_t left = paths % (length * adjoint::batches);
    const std::uint64_t whole = (paths - left) / adjoint::batches;
    ByBatch counts{};
    for (int batch = 0; batch < adjoint::batches; ++batch)
        counts[batch] =
            static_cast<double>(whole + std::min(left - std::min(left, length * batch), length));
    return counts;
}

// The bands' bias is about the difference between the wide ones' figure and the narrow ones'.
// This is as much of that as noise cannot explain. Only Sobol's noise is often below that bias.
double Batching::bias_of_bands(const ByBatch& sums, const ByBatch& paths_in) const {
    const double least_errors = is_sobol ? 1 : 3;
    if (paths_in.back() == 0) return 0;
    std::array<double, 2> means{};
    std::array<double, 2> counts{};
    const auto half_of = [](int batch) { return adjoint::narrowing_of(batch) - 1; };
    for (int batch = 0; batch < adjoint::batches; ++batch) {
        means[half_of(batch)] += sums[batch];
        counts[half_of(batch)] += paths_in[batch];
    }
    for (int half = 0; half < 2; ++half) means[half] /= counts[half];
    ByBatch parts{};
    for (int batch = 0; batch < adjoint::batches; ++batch) {
        const int half = half_of(batch);
        parts[first_joined(batch)] += (sums[batch] - means[half] * paths_in[batch]) / counts[half];
    }
    const double difference = means[0] - means[1];
    const double noise = std::inner_product(parts.begin(), parts.end(), parts.begin(), 0.0);
    const double excess = difference * difference - least_errors * least_errors * noise;
    return std::copysign(sqrt(std::max(excess, 0.0)), difference);
}

void Batching::estimate(const ByBatch& sums, double bias, Sensitivity& row) const {
    const auto count = static_cast<double>(paths);
    row.value = std::accumulate(sums.begin(), sums.end(), 0.0) / count + 0.0;
    const int joined = joins_pairs ? 2 : 1;
    const std::uint64_t count_used =
        std::min<std::uint64_t>((paths - 1) / run + 1, adjoint::batches) / joined;
    const auto used = static_cast<double>(count_used);
    if (used < 2) return;
    std::vector<double>& parts = row.error_parts;
    parts.reserve(adjoint::batches + 2);
    parts.resize(adjoint::batches);
    const ByBatch paths_in = paths_by_batch();
    const double weight = sqrt(used / (used - 1)) / count;
    for (int batch = 0; batch < adjoint::batches; ++batch)
        parts[first_joined(batch)] += (sums[batch] - row.value * paths_in[batch]) * weight;
    parts.push_back(bias * row.value);
    parts.push_back(has_bands ? bias_of_bands(sums, paths_in) : 0);
    row.std_error = sqrt(std::inner_product(parts.begin(), parts.end(), parts.begin(), 0.0));
    if (row.std_error == 0) parts.clear();
}

}  // namespace optmc
