// The errors that the library throws. It never prints and never exits.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "optmc/diagnostic.hpp"
#include "optmc/export.h"

namespace optmc {

class OPTMC_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// Something the caller asked for is not allowed. Thrown before any simulation.
class OPTMC_API InputError : public Error {
public:
    // what() is "<file>, line <line>: <problem>" for a fault in a file, else "<field>: <problem>".
    explicit InputError(Diagnostic diagnostic)
        : Error(prefix_of(diagnostic) + diagnostic.message.text),
          diagnostic_(std::move(diagnostic)) {
        diagnostic_.severity = Severity::error;
    }

    // `problem` carries the value and what is allowed: "-3 is not allowed: use a number above 0".
    InputError(const std::string& field, Message problem)
        : InputError(
              Diagnostic{.code = "not-allowed", .field = field, .message = std::move(problem)}) {}

    [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }
    [[nodiscard]] const std::string& field() const { return diagnostic_.field; }
    [[nodiscard]] const std::string& problem() const { return diagnostic_.message.text; }

private:
    static std::string prefix_of(const Diagnostic& diagnostic) {
        std::string prefix = diagnostic.file;
        if (diagnostic.line > 0) prefix += ", line " + std::to_string(diagnostic.line);
        if (prefix.empty()) prefix = diagnostic.field;
        return prefix.empty() ? prefix : prefix + ": ";
    }

    Diagnostic diagnostic_;
};

// The input was good but the run failed: a device, the disk, a rank or a self-check.
class OPTMC_API RunError : public Error {
public:
    using Error::Error;
};

}  // namespace optmc
