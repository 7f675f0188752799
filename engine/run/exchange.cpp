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

    const auto kept_by_rank = gather(ranks, tallies.kept);
    for (std::size_t rank = 1; rank < kept_by_rank.size(); ++rank) {
        for (std::size_t i = 0; i < tallies.kept.size(); ++i) {
            const std::vector<double>& scores = kept_by_rank[rank][i];
            tallies.kept[i].insert(tallies.kept[i].end(), scores.begin(), scores.end());
        }
    }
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

void all_or_none(Ranks& ranks, const std::function<void()>& step) {
    if (ranks.size() == 1) return step();
    Failure failure;
    try {
        step();
    } catch (const InputError& error) {
        failure = {.happened = true, .bad_input = true, .fault = error.diagnostic()};
    } catch (const std::exception& error) {
        failure = {.happened = true, .fault = {.message = error.what()}};
        if (typeid(error) == typeid(std::bad_alloc)) failure.short_of_memory = ranks.rank();
    }

    const std::vector<Failure> failures = gather(ranks, failure);
    const auto first = std::ranges::find_if(failures, &Failure::happened);
    if (first != failures.end() && first != failures.begin()) {
        failure = *first;
        failure.fault.message.text += fmt::format(" (on rank {})", first - failures.begin());
    }
    broadcast(ranks, failure);
    if (failure.bad_input) throw InputError(failure.fault);
    if (failure.short_of_memory >= 0) throw RankOutOfMemory(failure.short_of_memory);
    if (failure.happened) throw RunError(failure.fault.message.text);
}

}  // namespace optmc
