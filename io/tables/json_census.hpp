// Counts the rows of JSON without parsing it, so that a file past the limit is refused at once.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "io/tables/read_table.hpp"

namespace optmc::io {

// Finds the most objects that lie side by side: in one list, or as the lines of JSON Lines.
class JsonCensus {
public:
    // Takes the text piece by piece.
    void add(std::string_view piece) {
        for (const char c : piece) {
            if (in_string_) {
                // No string spans lines, so one open quote does not hide the rows after it.
                in_string_ = c != '\n' && (escaped_ || c != '"');
                escaped_ = !escaped_ && c == '\\';
            } else if (c == '"') {
                in_string_ = true;
            } else if (c == '{' || c == '[') {
                open(c == '{');
            } else if ((c == '}' || c == ']') && depth_ > 0) {
                --depth_;
            }
        }
    }

    [[nodiscard]] std::size_t most_objects() const { return most_; }

private:
    void open(bool is_object) {
        if (is_object && depth_ < max_json_depth && ++objects_[depth_] > most_) ++most_;
        if (++depth_ < max_json_depth) objects_[depth_] = 0;
    }

    std::array<std::size_t, max_json_depth> objects_{};  // so far, in each open bracket
    std::size_t depth_ = 0;
    std::size_t most_ = 0;
    bool in_string_ = false;
    bool escaped_ = false;
};

}  // namespace optmc::io
