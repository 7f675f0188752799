#include "engine/checkpoint/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/devices/self_check.hpp"
#include "engine/results/digests.hpp"
#include "engine/sensitivities/reverse_pass.hpp"
#include "engine/serial/checksum.hpp"
#include "engine/serial/records.hpp"

namespace optmc {

template <class Archive>
void fields(Archive& archive, Trait& trait) {
    transfer(archive, trait.name, trait.value);
}

template <class Archive>
void fields(Archive& archive, WaveState& wave) {
    transfer(archive, wave.members);
    if (wave.members.empty()) return;
    transfer(archive, wave.attempt, wave.chunks_done, wave.narrowed_at, wave.brackets,
             wave.tallies);
}

template <class Archive>
void fields(Archive& archive, ReverseState& state) {
    transfer(archive, state.item, state.chunks, state.coarseness, state.sums);
}

namespace {

constexpr std::size_t checksum_bytes = 8;

void expect(bool holds, const char* problem) {
    if (!holds) throw MalformedBytes(problem);
}

// The limbs of a genuine sum are far from overflowing, with or without their carries applied.
bool is_plausible(const Moments& moments) {
    const auto small = [](std::int64_t limb) { return limb > -(1LL << 61) && limb < 1LL << 61; };
    return std::ranges::all_of(moments.sum.limbs, small) &&
           std::ranges::all_of(moments.squares.limbs, small);
}

void expect_members(const Job& job, const RunState& state) {
    const std::vector<std::uint32_t>& members = state.wave.members;
    expect(std::ranges::adjacent_find(members, std::greater_equal{}) == members.end() &&
               members.back() < job.items(),
           "its positions are out of order");
    for (const std::uint32_t member : members) {
        expect(state.results[member].paths == 0 && !job.problem.is_certain(member) &&
                   job.problem.shape(member) == job.problem.shape(members[0]),
               "its positions do not belong together");
    }
}

// A checksum only shows that the bytes are as written. This checks that the wave is safe to resume.
void expect_sound_wave(const Job& job, RunState& state) {
    WaveState& wave = state.wave;
    expect_members(job, state);
    PreparedMemory memory;
    PreparedWave prepared_wave(job, {}, memory);
    prepared_wave.load(wave.members);
    Task task = prepared_wave.task();
    task.brackets = wave.brackets;
    task.levels = job.levels.size();
    task.chunks = {0, wave.chunks_done};

    Tallies& tallies = wave.tallies;
    const std::size_t rows = wave.members.size();
    const auto channels = static_cast<std::size_t>(task.tallied_channels());
    const std::size_t tails = rows * task.levels;
    expect(tallies.channels == channels && tallies.levels == task.levels &&
               tallies.paths.size() == rows && tallies.min.size() == rows &&
               tallies.max.size() == rows && tallies.moments.size() == rows * channels &&
               tallies.tails.size() == tails && tallies.kept.size() == tails &&
               wave.brackets.size() == tails,
           "its channels or levels are not the job's");
    expect(wave.chunks_done < task.layout.chunks() && wave.attempt <= most_attempts &&
               wave.narrowed_at <= job.paths,
           "its progress is impossible");
    expect(std::ranges::all_of(tallies.moments, is_plausible) &&
               std::ranges::all_of(tallies.tails, is_plausible, &TailCounts::beyond),
           "its sums are impossible");
    if (const std::string fault = check_tallies(task, tallies); !fault.empty()) {
        throw MalformedBytes(fault);
    }
    const std::uint64_t paths = task.layout.paths_before(wave.chunks_done);
    for (std::size_t i = 0; i < tails; ++i) {
        const std::size_t row = i / task.levels;
        const std::size_t level = i % task.levels;
        const TailView tail(tallies, row, level, wave.brackets[i], task.subjects[row].grid);
        expect(wave.brackets[i].low <= wave.brackets[i].high &&
                   tail.holds(job.levels[level].ranks(paths)),
               "a bracket does not hold its quantile");
    }
}

void expect_sound_attribution(const Job& job, const Valuation& first_pass,
                              const Attribution& attribution) {
    const auto small = [](std::int64_t sum) { return sum > -(1LL << 62) && sum < 1LL << 62; };
    const auto countable = [](std::int64_t count) { return count >= 0 && count < 1LL << 56; };
    const auto real = [&](const RankedScenario& one) {
        return one.number < job.paths && std::isfinite(one.loss);
    };
    expect(first_pass.complete && job.problem.accepts(first_pass, attribution) &&
               attribution.chunks <= job.layout(job.problem.shape(0)).chunks() &&
               std::ranges::all_of(attribution.worst, real) &&
               std::ranges::all_of(attribution.high, small) &&
               std::ranges::all_of(attribution.low, countable) &&
               std::ranges::all_of(attribution.counts, countable),
           "its second pass is impossible");
}

// Returns the bytes between the magic word and the checksum. Every format has this envelope.
std::string_view open_envelope(std::string_view bytes) {
    expect(bytes.starts_with(checkpoint_magic), "it does not begin as a checkpoint does");
    expect(bytes.size() >= checkpoint_magic.size() + checksum_bytes, "it ends too soon");
    const std::string_view body = bytes.substr(0, bytes.size() - checksum_bytes);
    expect(bytes.substr(body.size()) == to_bytes(checksum(body)), "its checksum is wrong");
    return body.substr(checkpoint_magic.size());
}

Versions read_versions(ByteReader& reader) {
    Versions versions;
    transfer(reader, versions.format, versions.arithmetic);
    expect(versions.format > 0 && versions.arithmetic > 0, "it has no version");
    return versions;
}

// Format 1 has no full digests, and its warnings are plain text. Neither it nor format 2 has the
// figures of contracts, format 3 has none of early exercise, and format 4 no sensitivities.
std::vector<Valuation> read_old_results(ByteReader& reader, std::uint32_t format) {
    std::uint64_t count = 0;
    transfer(reader, count);
    std::vector<Valuation> results;
    reader.size_to(results, count, sizeof count);
    for (Valuation& result : results) {
        if (!transfer_figures(reader, result)) continue;
        if (format >= 2) {
            transfer_warnings(reader, result);
            if (format >= 3) transfer_contract_figures(reader, result);
            if (format == 4) transfer(reader, result.exercise, result.method);
            continue;
        }
        transfer(reader, result.warnings);
        for (const std::string& text : result.warnings) {
            result.diagnostics.push_back({.code = "stored", .message = text});
        }
        set_digests(result);
    }
    return results;
}

bool is_plain_warning(const Diagnostic& diagnostic) {
    return diagnostic.severity == Severity::warning && diagnostic.message.mentions.empty();
}

// A forward has no tails, nor has a price by formula.
bool is_of_job(const Job& job, std::size_t item, const Valuation& result) {
    if (result.paths == 0) return !result.complete;
    const bool has_tails = result.tails.size() == job.levels.size() ||
                           (result.tails.empty() && job.problem.is_certain(item));
    const bool has_policy = result.exercise && result.exercise->training_paths > 0;
    return result.paths <= job.paths && std::isfinite(result.price) && has_tails &&
           (result.greeks.has_value() == job.settings.greeks || lacks_greeks(job, item, result)) &&
           (!result.sensitivities || job.settings.sensitivities) &&
           result.method <= job.settings.method &&
           (!result.exercise || result.exercise->rights <= Rights::both) &&
           (!has_policy || job.problem.shape(item).decisions > 0) &&
           std::ranges::all_of(result.diagnostics, is_plain_warning);
}

}  // namespace

std::optional<Versions> versions_of(std::string_view bytes) {
    try {
        ByteReader reader(open_envelope(bytes));
        return read_versions(reader);
    } catch (const MalformedBytes&) {
        return std::nullopt;
    }
}

std::string header_of(Arithmetic arithmetic, const Identity& identity) {
    return std::string{checkpoint_magic} + to_bytes(checkpoint_format, arithmetic, identity);
}

std::string encode(Arithmetic arithmetic, const Identity& identity, const RunState& state) {
    ByteWriter writer{header_of(arithmetic, identity)};
    writer.write(state.results, state.wave);
    if (state.attribution) writer.write(*state.attribution);
    if (state.reverse.chunks > 0) writer.write(state.reverse);
    writer.write(checksum(writer.bytes));
    return std::move(writer.bytes);
}

RunState decode(std::string_view bytes, const Job& job, const Identity& identity) {
    ByteReader reader(open_envelope(bytes));
    const auto [format, arithmetic] = read_versions(reader);
    expect(format <= checkpoint_format && arithmetic == job.problem.outline().arithmetic,
           "its versions are not the run's");

    Identity saved;
    transfer(reader, saved);
    if (const std::string differs = difference(saved, identity); !differs.empty()) {
        throw InputError({.code = "other-job",
                          .field = "checkpoint",
                          .message = fmt::format(
                              "{} is from a different job ({}): run that job, or name another "
                              "file; it is left as it is",
                              job.settings.checkpoint.string(), differs)});
    }

    RunState state;
    if (format < checkpoint_format) {
        state.results = read_old_results(reader, format);
    } else {
        transfer(reader, state.results);
    }
    transfer(reader, state.wave);
    if (job.problem.outline().has_second_pass && !reader.at_end()) {
        transfer(reader, state.attribution.emplace());
    }
    if (format >= 5 && job.problem.trades() != nullptr && !reader.at_end()) {
        transfer(reader, state.reverse);
        expect(state.reverse.coarseness >= 0 && state.reverse.coarseness <= most_coarseness,
               "its reverse pass is impossible");
    }
    expect(reader.at_end(), "it goes on past its end");
    expect(state.results.size() == job.items(), "it has the wrong number of results");
    for (std::size_t item = 0; item < job.items(); ++item)
        expect(is_of_job(job, item, state.results[item]), "a result is not the job's");
    if (state.wave.chunks_done == 0) state.wave = {};  // the wave's first round failed
    if (!state.wave.members.empty()) expect_sound_wave(job, state);
    if (state.attribution) expect_sound_attribution(job, state.results[0], *state.attribution);
    return state;
}

}  // namespace optmc
