// What ranks send each other: counts, sums and a bracket's few scores, never paths.
#pragma once

#include <functional>
#include <vector>

#include "engine/serial/bytes.hpp"
#include "engine/stats/tallies.hpp"
#include "optmc/ranks.hpp"
#include "optmc/result.hpp"

namespace optmc {

// Sends rank 0's values to every rank.
template <class... Values>
void broadcast(Ranks& ranks, Values&... values) {
    if (ranks.size() == 1) return;
    std::string bytes = ranks.rank() == 0 ? to_bytes(values...) : std::string();
    ranks.broadcast(bytes);
    if (ranks.rank() != 0) from_bytes(bytes, values...);
}

// The same for what transfer_all(archive) writes on rank 0, and reads on the others.
template <class TransferAll>
void broadcast_by(Ranks& ranks, TransferAll transfer_all) {
    if (ranks.size() == 1) return;
    ByteWriter writer;
    if (ranks.rank() == 0) transfer_all(writer);
    ranks.broadcast(writer.bytes);
    all_or_none(ranks, [&] {
        ByteReader reader{writer.bytes};
        if (ranks.rank() != 0) transfer_all(reader);
    });
}

// Tells every rank whether it is true on any.
bool on_any_rank(Ranks& ranks, bool is_true);

// Returns every rank's value on rank 0, and an empty vector on the others.
template <class Value>
std::vector<Value> gather(Ranks& ranks, const Value& value) {
    if (ranks.size() == 1) return {value};
    std::vector<Value> values;
    for (const std::string& bytes : ranks.gather(to_bytes(value))) {
        from_bytes(bytes, values.emplace_back());
    }
    return values;
}

// Like all_or_none, for a step of rank 0's alone. Rank 0 waits for no other.
void on_rank_0(Ranks& ranks, const std::function<void()>& step);

// Like all_or_none and then a gather of what the step returned, in one trip to rank 0 and back.
std::vector<double> gather_from(Ranks& ranks, const std::function<double()>& step);

// Leaves the total of all ranks' tallies on rank 0. The sums are integers, so this is exact.
void reduce(Ranks& ranks, Tallies& tallies);

RankSeconds reduce_seconds(Ranks& ranks, double seconds);

}  // namespace optmc
