// The reports' charts, as inline SVG. Each is empty where there is too little to draw.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "io/report/page.hpp"
#include "optmc/result.hpp"

namespace optmc::io {

// Marks the VaR and ES of the first three tails, and colours the bars beyond the first VaR.
// It leaves out the outer 0.05% at each end, or one outlier would set the scale.
Html histogram_chart(std::span<const double> losses, std::span<const Tail> tails);

// The estimate from a run's first `paths` paths.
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

// Draws the losses by date, from `first_day` to `last_day`, and marks the first VaR.
Html timeline_chart(std::span<const double> losses, std::span<const Tail> tails,
                    std::string_view first_day, std::string_view last_day);

struct DatedAmount {
    double time = 0;  // in years
    double amount = 0;
};

// A bar for each date. Dates that are too close to tell apart share one, which is their sum.
Html dated_bar_chart(std::span<const DatedAmount> amounts, std::string_view description);

// The share of the paths that the holder, and that the issuer, has ended by each date before
// expiry.
Html exercise_chart(std::span<const ExerciseDate> dates, double expiry);

}  // namespace optmc::io
