// A contract's text, and the errors that point into it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "optmc/diagnostic.hpp"

namespace optmc::contracts {

// A byte's offset in the text.
using Place = std::size_t;

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

struct Source {
    std::string name{};
    std::string text{};

    // The message gives the column and the problem, and then shows the line with a caret under it.
    [[nodiscard]] Diagnostic diagnostic(Place place, std::string_view code,
                                        std::string_view problem) const;

    // Throws that diagnostic as an InputError.
    [[noreturn]] void refuse(Place place, std::string_view code, std::string_view problem) const;
};

}  // namespace optmc::contracts
