// The timings of `optmc bench`: what follows from them, and how they are shown.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/commands/bench_sweep.hpp"
#include "apps/commands/digests.hpp"
#include "io/fields/fields.hpp"
#include "optmc/result.hpp"

namespace optmc::apps {

struct Call {
    double seconds = 0;
    Result result;
};

// The wall times of whole calls, in seconds.
struct Spread {
    double min = 0;
    double median = 0;
    double max = 0;
};

struct Timing {
    BenchJob job;
    Spread cold{};               // the first calls of fresh Engines
    Spread warm{};               // later calls
    double startup_seconds = 0;  // of CUDA, in the slowest cold call
    RunInfo run{};               // of the median warm call
    Digests digests{};
    bool repeatable = true;  // every call gave those digests
};

// Neither list is empty.
Timing timing_of(const BenchJob& job, std::vector<Call> cold, std::vector<Call> warm);

// Names the first jobs that must have the same digests and do not.
std::optional<std::string> find_disagreement(std::span<const Timing> timings);

// `timings` is not empty.
std::string bench_report(std::span<const Timing> timings, io::Format format,
                         double mpi_startup_seconds);

}  // namespace optmc::apps
