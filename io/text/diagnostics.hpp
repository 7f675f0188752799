// What a reader has to say about a file that it accepts.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "io/text/message.hpp"

namespace optmc::io {

struct Diagnostics {
    std::vector<Diagnostic> notes;     // how the input was read
    std::vector<Diagnostic> warnings;  // what may be wrong with it

    void note(Message text) {
        notes.push_back({.severity = Severity::note, .message = std::move(text)});
    }
    void warn(Message text) { warnings.push_back({.message = std::move(text)}); }
};

// The lines on which one thing happened, so that it is said once however long the file.
class Occurrences {
public:
    void add(std::size_t line) {
        if (++count_ <= most_listed) {
            lines_.push_back(line);
        }
    }

    [[nodiscard]] std::size_t count() const { return count_; }
    explicit operator bool() const { return count_ > 0; }

    // "line 3", "lines 3, 4 and 9", "lines 3, 4, 9 and 1,200 more".
    [[nodiscard]] std::string lines() const;

private:
    static constexpr std::size_t most_listed = 3;
    std::vector<std::size_t> lines_;
    std::size_t count_ = 0;
};

// "'Bid', 'Ask'"; a very long list is cut short and counted.
std::string quoted_list(std::span<const std::string> names);

}  // namespace optmc::io
