// A result that is written while it is made, and so cannot be made again if a write fails.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "commands/output_file.hpp"

namespace optmc::commands {

// What its file cannot take goes to standard output instead, and failing that to standard error.
class OutputStream {
public:
    explicit OutputStream(const OutputFile& file);

    // Both throw RunError if nothing can take the text, or its reader has closed the pipe.
    void write(std::string_view text);
    void finish();

    // As OutputFile::Writer::replace_start.
    [[nodiscard]] bool replace_start(std::size_t size, std::string_view text);

    // Why the file was given up, if it was, and where the result is instead.
    [[nodiscard]] std::optional<std::string> failure() const;

private:
    struct Destination {
        explicit Destination(OutputFile to) : file(std::move(to)), writer(file) {}

        OutputFile file;
        OutputFile::Writer writer;
    };

    void move_on(std::error_code error);

    std::deque<Destination> tried_;  // the last is in use
    std::string first_failure_;
    bool is_whole_ = true;  // whether the last has the text from its start
};

}  // namespace optmc::commands
