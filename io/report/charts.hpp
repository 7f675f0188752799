// The reports' charts, as inline SVG. Each is empty where there is too little to draw.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "io/report/page.hpp"
#include "optmc/result.hpp"

namespace optmc::io {

// With the var and es of the first three tails marked, and the bars beyond the first var coloured.
// It leaves out the outer 0.05% at each end, or one outlier would set the scale.
Html histogram_chart(std::span<const double> losses, std::span<const Tail> tails);

// What a run's first `paths` paths give.
struct Estimate {
    double paths = 0;
    double value = 0;
    std::optional<double> std_error{};
};

struct Convergence {
    std::span<const Estimate> running;  // a curve, in its 95% band where it has errors
    Estimate result;                    // a point
    std::optional<double> closed_form{};
    std::string_view counted;  // "paths"
};

Html convergence_chart(const Convergence& convergence);

// Losses in the order of their days, from `first_day` to `last_day`, with the first var marked.
Html timeline_chart(std::span<const double> losses, std::span<const Tail> tails,
                    std::string_view first_day, std::string_view last_day);

}  // namespace optmc::io
