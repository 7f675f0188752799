// An engine's programs. The items of one kind share theirs, which is simplified only once.
#pragma once

#include <map>
#include <mutex>

#include "pricing/program/simplify.hpp"

namespace optmc {

// Several threads may use the source and its copies at once.
inline ProgramSource cached_programs() {
    constexpr std::size_t most_instructions = 1 << 20;  // past these, the cache starts again
    struct Cache {
        std::mutex mutex;
        std::multimap<std::uint64_t, std::pair<Trace, std::shared_ptr<const Program>>> programs;
        std::size_t instructions = 0;
    };
    return [cache = std::make_shared<Cache>()](const Trace& trace) {
        const std::uint64_t hash = hash_of(trace.code);
        const std::lock_guard lock(cache->mutex);
        auto& programs = cache->programs;
        for (auto [known, end] = programs.equal_range(hash); known != end; ++known) {
            if (known->second.first == trace) return known->second.second;
        }
        if ((cache->instructions += trace.code.size()) > most_instructions) {
            programs.clear();
            cache->instructions = trace.code.size();
        }
        return programs.emplace(hash, std::pair{trace, new_program(trace)})->second.second;
    };
}

}  // namespace optmc
