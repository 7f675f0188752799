#include "rng/sobol.hpp"

#include <algorithm>
#include <boost/random/sobol.hpp>
#include <numeric>

#include "rng/philox.hpp"

namespace optmc {
namespace {

static_assert(sobol_max_dimensions == BOOST_RANDOM_SOBOL_MAX_DIMENSION);

// In steps. The first span has no right end.
struct Span {
    int left;
    int middle;
    int right;
};

std::vector<Span> coarsest_first(int steps) {
    std::vector<Span> spans{{.left = 0, .middle = steps, .right = steps}};
    for (std::size_t i = 0; i < spans.size(); ++i) {
        const Span span = spans[i];
        for (const auto& [from, to] :
             {Pair<int>{span.left, span.middle}, {span.middle, span.right}}) {
            if (to - from > 1)
                spans.push_back({.left = from, .middle = (from + to) / 2, .right = to});
        }
    }
    return spans;
}

// `times` has the start of each step, and the end of the last.
void place_on_bridge(SobolDimension& dimension, const Span& span,
                     const std::vector<double>& times) {
    const bool is_end = span.middle == span.right;
    const double before = times[span.middle] - times[span.left];
    const double after = times[span.right] - times[span.middle];
    dimension.left_weight = after / (before + after);
    dimension.right_weight = before / (before + after);
    dimension.deviation = sqrt(is_end ? before : before * after / (before + after));
    dimension.finished = span.middle - span.left > 1 ? 0 : span.right - span.middle == 1 ? 2 : 1;
    dimension.scales = {1 / sqrt(before), is_end ? 0 : 1 / sqrt(after)};
}

// In mean steps, so that equal steps have whole times.
std::vector<double> times_of(int steps, std::span<const double> lengths) {
    const double mean = std::accumulate(lengths.begin(), lengths.end(), 0.0) / steps;
    std::vector<double> times{0};
    for (int i = 0; i < steps; ++i) {
        times.push_back(times.back() + (lengths.empty() ? 1 : std::max(lengths[i] / mean, 1e-6)));
    }
    return times;
}

}  // namespace

std::vector<SobolDimension> sobol_dimensions(int steps, int motions, std::uint64_t seed,
                                             std::span<const double> lengths) {
    const std::vector<Span> spans = coarsest_first(steps);
    std::vector<int> depth_first(steps);
    std::iota(depth_first.begin(), depth_first.end(), 0);
    std::ranges::stable_sort(depth_first, {}, [&](int span) { return spans[span].left; });

    // The dimension that has each coordinate.
    std::vector<SobolDimension> dimensions(static_cast<std::size_t>(steps) * motions);
    std::vector<SobolDimension*> owners(dimensions.size());
    const std::vector<double> times = times_of(steps, lengths);
    for (int motion = 0; motion < motions; ++motion) {
        for (int i = 0, depth = 0; i < steps; ++i) {
            SobolDimension& dimension = dimensions[motion * steps + i];
            owners[depth_first[i] * motions + motion] = &dimension;
            place_on_bridge(dimension, spans[depth_first[i]], times);
            dimension.depth = depth;
            depth += 1 - dimension.finished;
        }
    }

    // Boost has Joe and Kuo's (2008) table. It goes in Gray-code order and leaves out the origin,
    // so its point 2^(b + 1) - 2 is direction b alone.
    boost::random::sobol points(owners.size());
    for (int bit = 0; bit < 32; ++bit) {
        points.seed((std::uint64_t{2} << bit) - 2);
        for (SobolDimension* owner : owners) {
            owner->directions[bit] = static_cast<std::uint32_t>(reverse_bits(points() >> 32));
        }
    }
    for (std::size_t i = 0; i < owners.size(); ++i) {
        for (std::uint64_t scramble = 0; scramble < sobol_scrambles; ++scramble) {
            owners[i]->keys[scramble] = philox(seed, i, scramble).first;
        }
    }
    return dimensions;
}

}  // namespace optmc
