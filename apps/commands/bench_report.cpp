// The timings of `optmc bench`: what follows from them, and how they are shown.
#include "apps/commands/bench_report.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "apps/layout.hpp"
#include "apps/mpi_runtime.hpp"
#include "io/output/json_writer.hpp"
#include "io/output/records.hpp"
#include "io/output/results.hpp"
#include "io/report/tables.hpp"
#include "io/text/figures.hpp"
#include "optmc/machine.hpp"

namespace optmc::apps {
namespace {

// Sorts the calls by time.
Spread spread_of(std::vector<Call>& calls) {
    std::ranges::sort(calls, {}, &Call::seconds);
    return {.min = calls.front().seconds,
            .median = std::midpoint(calls[(calls.size() - 1) / 2].seconds,
                                    calls[calls.size() / 2].seconds),
            .max = calls.back().seconds};
}

std::uint64_t paths_of(const Timing& timing) {
    return timing.job.settings.paths.value_or(default_paths);
}

double paths_per_second(const Timing& timing) {
    return static_cast<double>(paths_of(timing)) / timing.warm.median;
}

// The swept settings that change the numbers.
auto work_of(const Timing& timing) {
    const Settings& settings = timing.job.settings;
    return std::tuple{paths_of(timing), steps_of(timing.job.holding.position), settings.generator,
                      settings.precision};
}

std::string work_text(const Timing& timing) {
    const auto [paths, steps, generator, precision] = work_of(timing);
    return fmt::format("{} of {}, {}, {}", io::counted(paths, "path"), io::counted(steps, "step"),
                       name_of(generator), name_of(precision));
}

std::string shape_text(const RunInfo& run) {
    return fmt::format("block {}, grid {}", run.block_size.value_or(0), run.grid_size.value_or(0));
}

std::string hardware_text(const RunInfo& run) {
    return io::hardware_of(run) + (run.block_size ? ", " + shape_text(run) : "");
}

// Single precision promises the same bits only on one kind of backend.
bool must_agree(const Timing& a, const Timing& b) {
    return work_of(a) == work_of(b) &&
           (a.job.settings.precision == Precision::float64 || a.run.backend == b.run.backend);
}

// True if no other launch shape did the same work sooner. A job with no shape gives nothing.
std::optional<bool> has_fastest_shape(const Timing& timing, std::span<const Timing> all) {
    if (!timing.run.block_size) return std::nullopt;
    return std::ranges::none_of(all, [&](const Timing& other) {
        return other.run.block_size && work_of(other) == work_of(timing) &&
               other.warm.median < timing.warm.median;
    });
}

// The names of the GPUs that were used. If none was, the driver is not started.
std::string gpu_names(std::span<const Timing> timings) {
    std::vector<int> used;
    for (const Timing& timing : timings) {
        used.insert(used.end(), timing.run.gpus.begin(), timing.run.gpus.end());
    }
    std::vector<std::string> names;
    for (const GpuInfo& gpu : (used.empty() ? GpuList{} : find_gpus()).gpus) {
        if (std::ranges::count(used, gpu.number) > 0) names.push_back(gpu.name);
    }
    return fmt::to_string(fmt::join(names, ", "));
}

io::Record machine_record(std::span<const Timing> timings, double mpi_startup_seconds) {
    const BuildInfo build = build_info();
    const CpuInfo cpu = cpu_info();
    const auto or_none = [](const std::string& text) { return text.empty() ? io::Cell{} : text; };
    return {{"cpu", cpu.name},
            {"cores", cpu.cores},
            {"gpu", or_none(gpu_names(timings))},
            {"version", build.version},
            {"commit", build.commit},
            {"compiler", build.compiler},
            {"cuda", or_none(build.cuda)},
            {"mpi", or_none(mpi::version())},
            {"mpi_startup_seconds", mpi_startup_seconds}};
}

io::Record timing_record(const Timing& timing, std::span<const Timing> all) {
    const auto [paths, steps, generator, precision] = work_of(timing);
    const RunInfo& run = timing.run;
    const auto name = [](auto choice) { return std::string{name_of(choice)}; };
    const Position& position = timing.job.holding.position;
    return {{"paths", paths},
            {"steps", steps},
            {"generator", name(generator)},
            {"precision", name(precision)},
            {"model", name(position.model)},
            {"payoff", name(position.payoff)},
            {"antithetic", timing.job.settings.antithetic},
            {"control_variate", timing.job.settings.control_variate},
            {"backend", name(run.backend)},
            {"isa", name(run.isa)},
            {"threads", run.threads},
            {"ranks", static_cast<std::uint64_t>(run.ranks)},
            {"gpu_count", std::uint64_t{run.gpus.size()}},
            {"block_size", io::cell_of(run.block_size)},
            {"grid_size", io::cell_of(run.grid_size)},
            {"cold_min_seconds", timing.cold.min},
            {"cold_median_seconds", timing.cold.median},
            {"cold_max_seconds", timing.cold.max},
            {"warm_min_seconds", timing.warm.min},
            {"warm_median_seconds", timing.warm.median},
            {"warm_max_seconds", timing.warm.max},
            {"gpu_event_seconds", io::cell_of(run.phases.gpu_events)},
            {"paths_per_second", paths_per_second(timing)},
            {"startup_seconds", timing.startup_seconds},
            {"simulation_seconds", run.phases.simulation},
            {"selection_seconds", run.phases.selection},
            {"copies_seconds", run.phases.copies},
            {"communication_seconds", run.phases.communication},
            {"rank_min_seconds", run.rank_seconds.min},
            {"rank_mean_seconds", run.rank_seconds.mean},
            {"rank_max_seconds", run.rank_seconds.max},
            {"fastest_shape", io::cell_of(has_fastest_shape(timing, all))},
            {"digest", io::format_digest(timing.digests.plain)}};
}

std::string timing_lines(const Timing& timing) {
    const auto spread = [](const Spread& seconds) {
        return fmt::format("{} ({} to {})", io::duration(seconds.median), io::duration(seconds.min),
                           io::duration(seconds.max));
    };
    const Phases& phases = timing.run.phases;
    return paragraph(fmt::format("{}: {} paths/s, digest {}", hardware_text(timing.run),
                                 io::abbreviated(paths_per_second(timing)),
                                 io::format_digest(timing.digests.plain)),
                     "  ") +
           paragraph(spread(timing.warm) +
                         (phases.gpu_events ? ", by CUDA events " + io::duration(*phases.gpu_events)
                                            : ""),
                     "    warm    ") +
           paragraph(spread(timing.cold) + ", start-up " + io::duration(timing.startup_seconds),
                     "    cold    ") +
           paragraph(fmt::format("simulation {}, selection {}, copies {}, communication {}",
                                 io::duration(phases.simulation), io::duration(phases.selection),
                                 io::duration(phases.copies), io::duration(phases.communication)),
                     "    phases  ");
}

std::string bench_table(std::span<const Timing> timings, double mpi_startup_seconds) {
    const BuildInfo build = build_info();
    const CpuInfo cpu = cpu_info();
    const std::string gpus = gpu_names(timings);
    std::string text = paragraph(fmt::format(
        "optmc {} (commit {}) on {}, {} granted{}{}. Times are the median (min to max) of whole "
        "calls by the wall clock.",
        build.version, build.commit, cpu.name, io::counted(cpu.cores, "core"),
        gpus.empty() ? "" : ", " + gpus,
        mpi_startup_seconds == 0 ? "" : "; MPI started in " + io::duration(mpi_startup_seconds)));
    const auto& [holding, settings] = timings.front().job;
    text += paragraph(fmt::format("The job: {}, {}{}{}.", io::kind_of(holding.position),
                                  name_of(holding.position.model),
                                  settings.antithetic ? ", antithetic pairs" : "",
                                  settings.control_variate ? ", control variate" : ""));
    // A sweep varies the hardware fastest, so the jobs that do the same work are neighbours.
    for (auto first = timings.begin(); first != timings.end();) {
        const auto last = std::find_if(first, timings.end(), [&](const Timing& timing) {
            return work_of(timing) != work_of(*first);
        });
        text += fmt::format("\n{}", paragraph(work_text(*first)));
        std::string fastest;
        for (; first != last; ++first) {
            text += timing_lines(*first);
            if (has_fastest_shape(*first, timings).value_or(false)) {
                fastest = fmt::format("  Fastest launch shape: {}\n", shape_text(first->run));
            }
        }
        text += fastest;
    }
    return text;
}

}  // namespace

Timing timing_of(const BenchJob& job, std::vector<Call> cold, std::vector<Call> warm) {
    Timing timing{.job = job, .cold = spread_of(cold), .warm = spread_of(warm)};
    timing.startup_seconds = cold.back().result.run.startup_seconds;
    timing.run = warm[(warm.size() - 1) / 2].result.run;
    timing.digests = digests_of(warm.front().result);
    const auto agrees = [&](const Call& call) { return digests_of(call.result) == timing.digests; };
    timing.repeatable = std::ranges::all_of(cold, agrees) && std::ranges::all_of(warm, agrees);
    return timing;
}

std::optional<std::string> find_disagreement(std::span<const Timing> timings) {
    for (const Timing& timing : timings) {
        if (!timing.repeatable) {
            return fmt::format("{} gave different digests from call to call on {}",
                               work_text(timing), hardware_text(timing.run));
        }
        const Timing& first = *std::ranges::find_if(
            timings, [&](const Timing& other) { return must_agree(timing, other); });
        if (first.digests != timing.digests) {
            const auto [kind, one, other] = first_difference(first.digests, timing.digests);
            return fmt::format("{} gave {} {} on {}, but {} on {}", work_text(timing), kind, one,
                               hardware_text(first.run), other, hardware_text(timing.run));
        }
    }
    return std::nullopt;
}

std::string bench_report(std::span<const Timing> timings, io::Format format,
                         double mpi_startup_seconds) {
    if (format == io::Format::table) return bench_table(timings, mpi_startup_seconds);
    const io::Record machine = machine_record(timings, mpi_startup_seconds);
    std::vector<io::Record> records;
    for (const Timing& timing : timings) {
        io::Record& record = records.emplace_back(timing_record(timing, timings));
        if (format == io::Format::csv) record.insert(record.end(), machine.begin(), machine.end());
        record.push_back({"full_digest", io::format_digest(timing.digests.full)});
    }
    if (format == io::Format::csv) return io::to_csv(records);
    return io::to_json([&](io::TreeWriter& out) {
        out.object(io::TreeWriter::Layout::lines, [&] {
            io::write_records(out.key("results"), records);
            out.field("digests_agree", !find_disagreement(timings));
            out.key("machine").object(io::TreeWriter::Layout::lines,
                                      [&] { io::write_fields(out, machine); });
            io::write_input(out, timings.front().job.holding, timings.front().job.settings);
        });
    });
}

}  // namespace optmc::apps
