// A file that a job writes beside its result.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "io/fields/fields.hpp"

namespace optmc::bindings {

// A regular file appears whole or not at all. A device, a pipe or a link is written through.
class OutputFile {
public:
    // Throws InputError for `field`, so make it before the run.
    OutputFile(io::Field field, std::string name);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    // Both throw RunError.
    void write(std::string_view text);
    void finish();

private:
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    [[nodiscard]] std::string why_not() const;

    std::string name_;
    std::string draft_;  // renamed once it is finished; empty if there is none
    std::unique_ptr<std::FILE, Close> file_;
};

}  // namespace optmc::bindings
