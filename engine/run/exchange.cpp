#include "engine/run/exchange.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <typeinfo>

#include "engine/run/out_of_memory.hpp"
#include "engine/serial/records.hpp"

namespace optmc {

namespace {

template <class Integers>
void reduce_as_integers(Ranks& ranks, std::vector<Integers>& values) {
    static_assert(std::has_unique_object_representations_v<Integers>);
    if (values.empty()) return;
    const std::size_t bytes = values.size() * sizeof(Integers);
    std::vector<std::int64_t> integers(bytes / sizeof(std::int64_t));
    std::memcpy(integers.data(), values.data(), bytes);
    ranks.reduce_sum(integers);
    std::memcpy(static_cast<void*>(values.data()), integers.data(), bytes);
}

struct Failure {
    bool happened = false;
    bool bad_input = false;
    Diagnostic fault{};
    int short_of_memory = -1;  // the rank, if nothing has said what was too large
};

template <class Archive>
void fields(Archive& archive, Failure& failure) {
    transfer(archive, failure.happened, failure.bad_input, failure.fault, failure.short_of_memory);
}

Failure failure_of(const std::function<void()>& step, int rank) {
    try {
        step();
    } catch (const InputError& error) {
        return {.happened = true, .bad_input = true, .fault = error.diagnostic()};
    } catch (const std::exception& error) {
        return {.happened = true,
                .fault = {.message = error.what()},
                .short_of_memory = typeid(error) == typeid(std::bad_alloc) ? rank : -1};
    }
    return {};
}

// Collective.
void throw_rank_0s(Ranks& ranks, Failure failure) {
    broadcast(ranks, failure);
    if (failure.bad_input) throw InputError(failure.fault);
    if (failure.short_of_memory >= 0) throw RankOutOfMemory(failure.short_of_memory);
    if (failure.happened) throw RunError(failure.fault.message.text);
}

// A rank sends only the tails in which it has scores, so that more ranks add few bytes.
void gather_scores(Ranks& ranks, std::vector<std::vector<double>>& kept) {
    ByteWriter writer;
    for (std::uint32_t tail = 0; ranks.rank() != 0 && tail < kept.size(); ++tail) {
        if (!kept[tail].empty()) writer.write(tail, kept[tail]);
    }
    std::uint32_t tail = 0;
    std::vector<double> scores;
    for (const std::string& bytes : ranks.gather(writer.bytes)) {
        for (ByteReader reader{bytes}; !reader.at_end();) {
            transfer(reader, tail, scores);
            kept.at(tail).insert(kept[tail].end(), scores.begin(), scores.end());
        }
    }
}

}  // namespace

void reduce(Ranks& ranks, Tallies& tallies) {
    if (ranks.size() == 1) return;
    // Adding zero applies the carries, which leaves room in each limb for the sum over the ranks.
    for (Moments& moments : tallies.moments) moments.add({});
    for (TailCounts& counts : tallies.tails) counts.beyond.add({});
    ranks.reduce_sum(tallies.paths);
    reduce_as_integers(ranks, tallies.moments);
    reduce_as_integers(ranks, tallies.tails);
    ranks.reduce_min(tallies.min);
    ranks.reduce_max(tallies.max);
    gather_scores(ranks, tallies.kept);
}

bool on_any_rank(Ranks& ranks, bool is_true) {
    std::int64_t count = is_true ? 1 : 0;
    ranks.reduce_sum({&count, 1});
    broadcast(ranks, count);
    return count > 0;
}

RankSeconds reduce_seconds(Ranks& ranks, double seconds) {
    RankSeconds all{.min = seconds, .max = seconds};
    auto nanoseconds = static_cast<std::int64_t>(seconds * 1e9);
    ranks.reduce_min({&all.min, 1});
    ranks.reduce_max({&all.max, 1});
    ranks.reduce_sum({&nanoseconds, 1});
    all.mean = std::clamp(static_cast<double>(nanoseconds) / 1e9 / ranks.size(), all.min, all.max);
    return all;
}

void on_rank_0(Ranks& ranks, const std::function<void()>& step) {
    if (ranks.size() == 1) return step();
    throw_rank_0s(ranks, ranks.rank() == 0 ? failure_of(step, 0) : Failure{});
}

std::vector<double> gather_from(Ranks& ranks, const std::function<double()>& step) {
    if (ranks.size() == 1) return {step()};
    double value = 0;
    std::optional<Failure> failure = failure_of([&] { value = step(); }, ranks.rank());
    if (!failure->happened) failure.reset();

    std::vector<double> values;
    Failure first;
    for (const std::string& bytes : ranks.gather(to_bytes(value, failure))) {
        const std::size_t rank = values.size();
        from_bytes(bytes, values.emplace_back(), failure);
        if (!failure || first.happened) continue;
        first = *failure;
        if (rank > 0) first.fault.message.text += fmt::format(" (on rank {})", rank);
    }
    throw_rank_0s(ranks, first);
    return values;
}

void all_or_none(Ranks& ranks, const std::function<void()>& step) {
    if (ranks.size() == 1) return step();
    gather_from(ranks, [&] {
        step();
        return 0.0;
    });
}

}  // namespace optmc
