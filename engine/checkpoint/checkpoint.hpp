// A job's checkpoint: when it is read and written, and what is done about a bad one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/checkpoint/files.hpp"
#include "engine/checkpoint/format.hpp"
#include "engine/run/stopwatch.hpp"
#include "optmc/ranks.hpp"

namespace optmc {

// A checkpoint is opened before the job's problem is made, because a saved file decides the
// arithmetic. Only rank 0 touches the file. If the settings name none, every call does nothing.
class Checkpoint {
public:
    // Collective. Takes the file's lock. Throws InputError if a live run holds the lock, or if the
    // file cannot be written, is not a checkpoint, or is from a later version.
    Checkpoint(const Settings& settings, Ranks& ranks);

    // The arithmetic that the saved run began with; for a new run, the newest.
    [[nodiscard]] Arithmetic arithmetic() const { return arithmetic_; }

    // Returns the saved state, or an empty one. Throws InputError if the file must not be resumed.
    RunState load(const Job& job, Backend backend);
    [[nodiscard]] bool resumed() const { return resumed_; }

    void advanced() { unsaved_ = true; }

    // Throws RunError if it cannot write, as a long run must not go on unprotected. A lost rank
    // leaves no chance of a last save, so several ranks also save whenever the run's age has
    // doubled.
    void save_when_due(const RunState& state);

    // The final save. The run has figures to deliver, so a failure only warns and returns false.
    bool save_last(const RunState& state);

    [[nodiscard]] const std::vector<Diagnostic>& warnings() const { return warnings_; }

private:
    void open();
    void warn_of_corrections(const Problem& problem);
    [[nodiscard]] std::optional<Versions> saved_versions() const;
    void refuse_other_file() const;
    void warn(const char* code, std::string text);
    void save(const RunState& state);

    const Settings& settings_;
    bool saves_early_;
    Arithmetic arithmetic_ = newest_arithmetic;
    std::optional<CheckpointFiles> files_;
    std::optional<std::string> saved_;  // the file's bytes, until they are loaded
    Identity identity_;
    Stopwatch since_opened_;
    Stopwatch since_saved_;
    bool resumed_ = false;
    bool unsaved_ = true;
    std::vector<Diagnostic> warnings_;
};

}  // namespace optmc
