// An error, a warning or a note, as data. Programs should test its code, and never its words.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace optmc {

// Words for people. The text calls each field by its name (`vol_unit`), and `mentions` says where,
// so that the optmc program can print the field's flag (`--vol-unit`) there.
struct Message {
    struct Mention {
        std::size_t start = 0;
        std::size_t length = 0;
    };

    // NOLINTBEGIN(google-explicit-constructor): plain text is a message that mentions no field
    Message(std::string plain = {}) : text(std::move(plain)) {}
    Message(const char* plain) : text(plain) {}
    // NOLINTEND(google-explicit-constructor)

    std::string text;
    std::vector<Mention> mentions;  // in the order of the text
};

enum class Severity { note, warning, error };

// A member that does not apply is empty, or 0.
struct Diagnostic {
    Severity severity = Severity::warning;
    std::string code{};   // the kind of fault, such as "missing"; see docs/diagnostics.md
    std::string field{};  // the field at fault
    std::string file{};
    std::size_t line = 0;  // the first, if several lines have the fault
    std::string id{};      // of the position
    Message message{};
};

}  // namespace optmc
