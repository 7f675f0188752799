#include "pricing/sensitivities/batches.hpp"

#include <algorithm>
#include <numeric>

namespace optmc {

double Batching::paths_in(int batch) const {
    const std::uint64_t length = run;
    const std::uint64_t left = paths % (length * adjoint::batches);
    const std::uint64_t whole = (paths - left) / adjoint::batches;
    return static_cast<double>(whole + std::min(left - std::min(left, length * batch), length));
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
    parts.reserve(adjoint::batches + 1);
    parts.resize(adjoint::batches);
    const double weight = sqrt(used / (used - 1)) / count;
    for (int batch = 0; batch < adjoint::batches; ++batch)
        parts[batch - batch % joined] += (sums[batch] - row.value * paths_in(batch)) * weight;
    parts.push_back(bias * row.value);
    row.std_error = sqrt(std::inner_product(parts.begin(), parts.end(), parts.begin(), 0.0));
    if (row.std_error == 0) parts.clear();
}

}  // namespace optmc
