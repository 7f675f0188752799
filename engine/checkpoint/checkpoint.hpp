// A job's checkpoint: when it is read and written, and what is done about a bad one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/checkpoint/files.hpp"
#include "engine/checkpoint/format.hpp"
#include "engine/run/stopwatch.hpp"

namespace optmc {

// Does nothing for a job that has no checkpoint.
class Checkpoint {
public:
    // Takes the file's lock. Throws InputError if a live run holds it, or it cannot be written.
    Checkpoint(const Job& job, Backend backend);

    // The saved state, or an empty one. Throws InputError for a file that must not be resumed.
    RunState load();
    [[nodiscard]] bool resumed() const { return resumed_; }

    void advanced() { unsaved_ = true; }

    // Throws RunError if it cannot write: a long run must not go on unprotected.
    void save_when_due(const RunState& state);

    // At the end there are figures to deliver, so a failure only adds a warning and returns false.
    bool save_last(const RunState& state, std::vector<std::string>& warnings);

private:
    void save(const RunState& state);

    const Job& job_;
    std::optional<CheckpointFiles> files_;
    Identity identity_;
    Stopwatch since_saved_;
    bool resumed_ = false;
    bool unsaved_ = true;
    std::vector<std::string> warnings_;
};

}  // namespace optmc
