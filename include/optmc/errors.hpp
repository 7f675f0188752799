// The errors that the library throws. It never prints and never exits.
#pragma once

#include <stdexcept>
#include <string>

#include "optmc/export.h"

namespace optmc {

class OPTMC_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// Something the caller asked for is not allowed. Thrown before any simulation.
class OPTMC_API InputError : public Error {
public:
    // `problem` carries the value and what is allowed: "-3 is not allowed: use a number above 0".
    // what() is "<field>: <problem>", or the problem alone when no one field is at fault.
    InputError(const std::string& field, const std::string& problem)
        : Error(field.empty() ? problem : field + ": " + problem),
          field_(field),
          problem_(problem) {}

    [[nodiscard]] const std::string& field() const { return field_; }
    [[nodiscard]] const std::string& problem() const { return problem_; }

private:
    std::string field_;
    std::string problem_;
};

// The input was good but the run failed: a device, the disk, a rank or a self-check.
class OPTMC_API RunError : public Error {
public:
    using Error::Error;
};

}  // namespace optmc
