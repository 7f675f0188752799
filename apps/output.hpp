// Where a result goes, and in which format.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "io/fields.hpp"
#include "io/inputs.hpp"
#include "optmc/ranks.hpp"

namespace optmc::apps {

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

private:
    enum class Way {
        standard_output,
        standard_error,
        append,   // to a device or a pipe, which cannot be replaced
        replace,  // a regular file, by renaming a finished one
    };

    void choose_way();
    [[nodiscard]] std::error_code try_write(std::string_view text) const;

    io::Format format_ = io::Format::table;
    Way way_ = Way::standard_output;
    std::string name_;
    std::filesystem::path target_;  // with its symbolic links followed
};

}  // namespace optmc::apps
