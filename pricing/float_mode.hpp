// The same bits need the default floating-point mode, whatever a host program has set.
#pragma once

#include <cfenv>

namespace optmc {

// Rounds to nearest, with subnormals and no traps, for as long as it lives. Threads that are
// started meanwhile inherit that.
class DefaultFloatMode {
public:
    DefaultFloatMode() {
        std::fegetenv(&callers_);
        std::fesetenv(FE_DFL_ENV);
    }
    DefaultFloatMode(const DefaultFloatMode&) = delete;
    DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
    ~DefaultFloatMode() { std::fesetenv(&callers_); }

private:
    std::fenv_t callers_{};
};

}  // namespace optmc
