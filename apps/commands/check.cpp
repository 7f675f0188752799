// optmc check: proves an installation on every instruction set, GPU and rank present.
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "apps/command.hpp"
#include "apps/commands/check_cases.hpp"
#include "apps/layout.hpp"
#include "apps/output.hpp"
#include "io/output/json_writer.hpp"
#include "io/output/records.hpp"
#include "io/text/figures.hpp"
#include "io/text/text.hpp"
#include "optmc/engine.hpp"
#include "optmc/machine.hpp"

namespace optmc::apps {
namespace {

struct Verdict {
    std::string place;
    std::string faults;  // empty for a pass
};

Verdict judge(const std::string& place, Engine& engine, const Settings& hardware) {
    const Pricer price = std::bind_front(&Engine::price_trade, &engine);
    return {place, io::printable(fmt::to_string(fmt::join(find_faults(price, hardware), "; ")))};
}

// Each check runs on this rank alone, so that a fault can be traced to one device.
std::vector<Verdict> check_own_devices(const Ranks& ranks, const GpuList& gpus) {
    const std::string rank = ranks.size() > 1 ? fmt::format("rank {}, ", ranks.rank()) : "";
    std::vector<Verdict> verdicts;
    Engine engine;
    for (const Isa isa : cpu_info().isas) {
        verdicts.push_back(judge(fmt::format("{}CPU {}", rank, name_of(isa)), engine,
                                 {.backend = Backend::cpu, .isa = isa}));
    }
    for (const GpuInfo& gpu : gpus.gpus) {
        verdicts.push_back(judge(fmt::format("{}GPU {}", rank, gpu.number), engine,
                                 {.backend = Backend::cuda, .gpus = {gpu.number}}));
    }
    return verdicts;
}

// Collective. Rank 0 gets every rank's verdicts.
std::vector<Verdict> gathered(Ranks& ranks, const std::vector<Verdict>& own) {
    std::string lines;
    for (const Verdict& verdict : own) {
        lines += fmt::format("{}\n{}\n", verdict.place, verdict.faults);
    }
    std::vector<Verdict> all;
    for (const std::string& text : ranks.gather(lines)) {
        const auto parts = io::split(text, '\n');
        for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
            all.push_back({std::string{parts[i]}, std::string{parts[i + 1]}});
        }
    }
    return all;
}

// Collective.
bool on_every_rank(Ranks& ranks, bool holds) {
    const std::vector<std::string> answers = ranks.gather(holds ? "yes" : "no");
    std::string all = std::ranges::count(answers, "no") == 0 ? "yes" : "no";
    ranks.broadcast(all);
    return all == "yes";
}

// Collective.
void check_together(const std::shared_ptr<Ranks>& ranks, const GpuList& gpus,
                    std::vector<Verdict>& verdicts) {
    const bool all_have_gpus = on_every_rank(*ranks, !gpus.gpus.empty());
    const bool several_ranks = ranks->size() > 1;
    const std::string all = several_ranks ? fmt::format("all {} ranks", ranks->size()) : "all";
    Engine engine{ranks};
    if (several_ranks) {
        verdicts.push_back(judge(all + " on CPUs", engine, {.backend = Backend::cpu}));
    }
    if (all_have_gpus && (several_ranks || gpus.gpus.size() > 1)) {
        verdicts.push_back(judge(all + (several_ranks ? " on GPUs" : " GPUs together"), engine,
                                 {.backend = Backend::cuda}));
    }
}

std::string check_table(const std::vector<Verdict>& verdicts, const GpuList& gpus) {
    std::size_t width = 0;
    for (const Verdict& verdict : verdicts) {
        width = std::max(width, verdict.place.size());
    }
    std::string text;
    for (const auto& [place, faults] : verdicts) {
        text += fmt::format("{}  {:<{}}  {}\n", faults.empty() ? "pass" : "FAIL", place, width,
                            faults.empty() ? known_answers() : faults);
    }
    return gpus.gpus.empty() ? text + paragraph(gpus.why_none, "No GPU: ") : text;
}

std::string check_report(const std::vector<Verdict>& verdicts, const GpuList& gpus,
                         io::Format format, bool passed) {
    if (format == io::Format::table) return check_table(verdicts, gpus);
    std::vector<io::Record> records;
    records.reserve(verdicts.size());
    for (const auto& [place, faults] : verdicts) {
        records.push_back({{"place", place}, {"passed", faults.empty()}, {"faults", faults}});
    }
    if (format == io::Format::csv) return io::to_csv(records);
    return io::to_json([&](io::TreeWriter& out) {
        out.object(io::TreeWriter::Layout::lines, [&] {
            out.field("passed", passed);
            io::write_records(out.key("checks"), records);
        });
    });
}

ExitCode run_check(const Invocation& invocation) {
    Ranks& ranks = *invocation.ranks;
    const Output output{invocation.inputs, ranks};
    GpuList gpus;
    std::vector<Verdict> verdicts;
    all_or_none(ranks, [&] {
        gpus = find_gpus();
        verdicts = check_own_devices(ranks, gpus);
    });
    verdicts = gathered(ranks, verdicts);
    check_together(invocation.ranks, gpus, verdicts);

    invocation.on_first_rank([&] {
        const auto failures = std::ranges::count_if(
            verdicts, [](const Verdict& verdict) { return !verdict.faults.empty(); });
        output.write(check_report(verdicts, gpus, output.format(), failures == 0));
        if (failures > 0) {
            throw RunError(
                fmt::format("{} of {} failed", failures, io::counted(verdicts.size(), "check")));
        }
    });
    return ExitCode::done;
}

}  // namespace

Command check_command() {
    return {
        .name = "check",
        .summary = "prove this installation against known digests and closed forms",
        .description =
            "Runs jobs with known digests and closed forms on every instruction set and GPU of "
            "every rank, and then on all of them together. It prints a pass or fail line for each, "
            "and exits with 1 if any fails.",
        .example = "optmc check",
        .fields = {io::Field::mpi, io::Field::format, io::Field::output},
        .run = run_check,
    };
}

}  // namespace optmc::apps
