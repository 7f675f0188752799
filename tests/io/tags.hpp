// Short forms of diagnostics, for tests to compare.
#pragma once

#include <doctest/doctest.h>

#include <string>
#include <string_view>

#include "io/text/diagnostics.hpp"

namespace optmc::io::test {

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

// The line, the field and the code, as far as there are any: "3 strike not-allowed".
inline std::string tag_of(const Diagnostic& diagnostic) {
    return (diagnostic.line > 0 ? std::to_string(diagnostic.line) + " " : "") +
           (diagnostic.field.empty() ? "" : diagnostic.field + " ") + diagnostic.code;
}

// The tags of the warnings in which the program prints `words`, separated by "; ".
inline std::string tags_with(const Diagnostics& diagnostics, std::string_view words) {
    std::string tags;
    for (const Diagnostic& warning : diagnostics.warnings) {
        if (contains(worded(warning, Spelling::flags), words)) {
            tags += (tags.empty() ? "" : "; ") + tag_of(warning);
        }
    }
    return tags;
}

// The error that `step` throws. If there is none, the result's code is "accepted".
template <class Step>
Diagnostic error_of(const Step& step) {
    try {
        step();
    } catch (const InputError& error) {
        return error.diagnostic();
    }
    return {.code = "accepted"};
}

inline void check_error(const Diagnostic& error, const std::string& tag, const std::string& words) {
    const std::string printed = worded(error, Spelling::flags);
    CHECK_MESSAGE(tag_of(error) == tag, printed);
    CHECK_MESSAGE(contains(printed, words), printed, " lacks ", words);
}

}  // namespace optmc::io::test
