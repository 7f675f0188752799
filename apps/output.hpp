// Where the program's result goes, and in which format.
#pragma once

#include <string_view>

#include "commands/output_file.hpp"
#include "io/fields/inputs.hpp"
#include "optmc/ranks.hpp"

namespace optmc::apps {

class Output {
public:
    // Standard output.
    Output() = default;

    // Collective. Reads `format` and `output`. Throws InputError if rank 0 cannot write there, so
    // construct it before any simulation.
    Output(const io::Inputs& inputs, Ranks& ranks);

    [[nodiscard]] io::Format format() const { return format_; }
    [[nodiscard]] const commands::OutputFile& file() const { return file_; }

    // If the write fails, these show the text on standard output or error, so that the result is
    // not lost, and throw RunError. The producer must give the same text each time it is called.
    void write(std::string_view text) const;
    void stream(const commands::Producer& text) const;

private:
    io::Format format_ = io::Format::table;
    commands::OutputFile file_;
};

}  // namespace optmc::apps
