// Sets the default floating-point mode, which reproducible bits need, whatever the caller has set.
#pragma once

#include <cfenv>

namespace optmc {

// While this object lives, arithmetic rounds to nearest, with subnormals and no traps. Threads that
// are started meanwhile inherit that mode.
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
