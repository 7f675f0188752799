// The notes, warnings and errors of the readers, and their codes.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/message.hpp"
#include "optmc/errors.hpp"

namespace optmc::io {

// The kind of a diagnostic. Users' programs test these, and docs/diagnostics.md describes them.
using Code = std::string_view;
namespace codes {
inline constexpr Code ambiguous = "ambiguous";
inline constexpr Code assumed = "assumed";
inline constexpr Code conflict = "conflict";
inline constexpr Code doubtful_history = "doubtful-history";
inline constexpr Code doubtful_unit = "doubtful-unit";
inline constexpr Code ignored_column = "ignored-column";
inline constexpr Code malformed = "malformed";
inline constexpr Code missing = "missing";
inline constexpr Code not_allowed = "not-allowed";
inline constexpr Code over_limit = "over-limit";
inline constexpr Code read_as = "read-as";
inline constexpr Code repeated = "repeated";
inline constexpr Code several_currencies = "several-currencies";
inline constexpr Code skipped_lines = "skipped-lines";
inline constexpr Code unreadable = "unreadable";
inline constexpr Code unused = "unused";
}  // namespace codes

// What a diagnostic is about. A member that does not apply is empty, or 0.
struct About {
    std::string_view file{};
    std::size_t line = 0;
    std::string_view field{};
};

// `problem` leaves out the file and the line, which are put before it when it is printed.
InputError input_error(Code code, const About& about, Message problem);

// The lines on which one thing happened, so that it is reported once however long the file is.
class Occurrences {
public:
    static constexpr std::size_t most_listed = 3;

    void add(std::size_t line) {
        if (++count_ <= most_listed) lines_.push_back(line);
    }

    // For a row of a book, whose id may be empty.
    void add(std::size_t line, std::string_view id) {
        if (count_ < most_listed) ids_.emplace_back(id);
        add(line);
    }

    void add(const Occurrences& later);

    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] std::size_t first() const { return lines_.front(); }
    [[nodiscard]] std::string first_id() const { return ids_.empty() ? "" : ids_.front(); }
    explicit operator bool() const { return count_ > 0; }

    // Gives "line 3", "lines 3, 4 and 9" or "lines 3, 4, 9 and 1,200 more".
    [[nodiscard]] std::string lines() const;

    // Gives "book.csv, lines 3 and 4: <text> (ids 'A', 'B')". Past three rows of a book, it ends
    // in "(1,203 rows, first ids 'A', 'B', 'C')".
    [[nodiscard]] Message placed(std::string_view file, const Message& text) const;

private:
    std::vector<std::size_t> lines_;
    std::vector<std::string> ids_;  // as many as lines_, or none
    std::size_t count_ = 0;
};

// What the readers have to say about input that they accept. A note or a warning may be about
// several lines, so its message names its own place, unlike an error's.
struct Diagnostics {
    std::vector<Diagnostic> notes;     // how the input was read
    std::vector<Diagnostic> warnings;  // what may be wrong with it

    // These put "book.csv: " before `text`, if `about` has a file.
    void note(Code code, const About& about, const Message& text);
    void warn(Code code, const About& about, const Message& text);

    // Adds `text` as a warning, placed by `where`, unless `where` is empty.
    void warn_at(const Occurrences& where, Code code, About about, const Message& text);

    // Adds a warning whose message is exactly `text`.
    void warn_verbatim(Code code, const About& about, Message text);
};

// Gives "<text> (id 'A')", or only the text if the id is empty or the text quotes it already.
Message with_id(const Message& text, std::string_view id);

// Gives "'Bid', 'Ask'". A very long list is cut short, and the rest are counted.
std::string quoted_list(std::span<const std::string> names);

}  // namespace optmc::io
