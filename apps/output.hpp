// Where a result goes, and in which format.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <system_error>

#include "io/fields.hpp"
#include "io/inputs.hpp"
#include "io/text.hpp"
#include "optmc/ranks.hpp"

namespace optmc::apps {

// Gives a text to a sink. After a failed write it is asked again, and gives the same.
using Producer = std::function<void(const io::Sink&)>;

class Output {
public:
    // Standard output.
    Output() = default;

    // Collective. From `format` and `output`. Throws InputError if rank 0 cannot write there, so
    // construct it before any simulation.
    Output(const io::Inputs& inputs, Ranks& ranks);

    [[nodiscard]] io::Format format() const { return format_; }
    [[nodiscard]] bool is_file() const { return way_ == Way::replace; }

    // A regular file appears whole or not at all. If the write fails, this shows the text on
    // standard output or error, so that it is not lost, and throws RunError.
    void write(std::string_view text) const;

    // The same, for a text too long to hold.
    void stream(const Producer& text) const;

private:
    enum class Way {
        standard_output,
        standard_error,
        append,   // to a device or a pipe, which cannot be replaced
        replace,  // a regular file, by renaming a finished one
    };

    void choose_way();
    [[nodiscard]] std::error_code try_write(const Producer& text) const;

    io::Format format_ = io::Format::table;
    Way way_ = Way::standard_output;
    std::string name_;
    std::filesystem::path target_;  // with its symbolic links followed
};

}  // namespace optmc::apps
