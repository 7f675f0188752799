// Makes the errors of Greeks honest: widens those that miss something, and warns of the worst.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/results/estimates.hpp"
#include "pricing/position/greek_limits.hpp"

namespace optmc {

inline constexpr std::array greek_names{"delta", "gamma", "vega", "theta", "rho"};

class GreekDoubts {
public:
    // Raises the Greek's error to the largest of its limits, if the sample's own is too small to be
    // true. `usual` is the size of such a Greek.
    void widen(const Evidence& evidence, const Estimator& estimator, const GreekLimits& limits,
               double usual, std::string_view name, Greek& greek);

    // Names those that this has left of little use.
    [[nodiscard]] std::optional<Diagnostic> warning() const;

private:
    std::vector<std::string> doubts_;
};

// Warns if a Greek is more than 5 standard errors from its closed form.
std::optional<Diagnostic> far_greeks(const Greeks& greeks, const GreekValues& usual);

}  // namespace optmc
