#include "rng/sobol.hpp"

#include <boost/random/sobol.hpp>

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

void place_on_bridge(SobolDimension& dimension, const Span& span, int motion, int motions) {
    const auto place_of = [&](int time) {
        return time == 0 ? SobolDimension::origin : (time - 1) * motions + motion;
    };
    const bool is_end = span.middle == span.right;
    const double before = span.middle - span.left;
    const double after = span.right - span.middle;
    dimension.place = place_of(span.middle);
    dimension.left = place_of(span.left);
    dimension.right = is_end ? SobolDimension::origin : place_of(span.right);
    dimension.left_weight = after / (before + after);
    dimension.right_weight = before / (before + after);
    dimension.deviation = sqrt(is_end ? before : before * after / (before + after));
}

}  // namespace

std::vector<SobolDimension> sobol_dimensions(int steps, int motions, std::uint64_t seed) {
    std::vector<SobolDimension> dimensions(static_cast<std::size_t>(steps) * motions);

    // Boost has Joe and Kuo's (2008) table. It goes in Gray-code order and leaves out the origin,
    // so its point 2^(b + 1) - 2 is direction b alone.
    boost::random::sobol points(dimensions.size());
    for (int bit = 0; bit < 32; ++bit) {
        points.seed((std::uint64_t{2} << bit) - 2);
        for (SobolDimension& dimension : dimensions) {
            dimension.directions[bit] = static_cast<std::uint32_t>(reverse_bits(points() >> 32));
        }
    }

    const std::vector<Span> spans = coarsest_first(steps);
    for (std::size_t i = 0; i < dimensions.size(); ++i) {
        for (std::uint64_t scramble = 0; scramble < sobol_scrambles; ++scramble) {
            dimensions[i].keys[scramble] = philox(seed, i, scramble).first;
        }
        place_on_bridge(dimensions[i], spans[i / motions], static_cast<int>(i % motions), motions);
    }
    return dimensions;
}

}  // namespace optmc
