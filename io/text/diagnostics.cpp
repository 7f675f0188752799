// What a reader has to say about a file that it accepts.
#include "io/text/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {

std::string Occurrences::lines() const {
    if (count_ == 1) {
        return fmt::format("line {}", lines_.front());
    }
    if (count_ > lines_.size()) {
        return fmt::format("lines {} and {} more", fmt::join(lines_, ", "),
                           with_commas(count_ - lines_.size()));
    }
    return fmt::format("lines {} and {}", fmt::join(lines_.begin(), lines_.end() - 1, ", "),
                       lines_.back());
}

std::string quoted_list(std::span<const std::string> names) {
    const std::size_t shown = std::min<std::size_t>(names.size(), 60);
    std::string list;
    for (const std::string& name : names.first(shown)) {
        list.append(list.empty() ? "" : ", ").append(in_quotes(name));
    }
    return shown == names.size() ? list : fmt::format("{} and {} more", list, names.size() - shown);
}

}  // namespace optmc::io
