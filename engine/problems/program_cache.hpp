// An engine's programs. The items of one kind share theirs, which is simplified only once.
#pragma once

#include <algorithm>
#include <map>
#include <mutex>

#include "pricing/program/simplify.hpp"

namespace optmc {

// Several threads may use the source and its copies at once.
inline ProgramSource cached_programs() {
    constexpr std::size_t most_instructions = 1 << 20;  // past these, the cache starts again
    struct Entry {
        Trace trace;
        Derivation derive;
        std::shared_ptr<const Program> program;
    };
    struct Cache {
        std::mutex mutex;
        std::multimap<std::uint64_t, Entry> entries;
        std::size_t instructions = 0;
    };
    return [cache = std::make_shared<Cache>()](const Trace& trace, Derivation derive) {
        const std::uint64_t hash = hash_of(trace.code);
        const std::lock_guard lock(cache->mutex);
        for (auto [known, end] = cache->entries.equal_range(hash); known != end; ++known) {
            const Entry& entry = known->second;
            if (entry.derive == derive && entry.trace == trace) return entry.program;
        }
        const Entry entry{trace, derive, new_program(trace, derive)};
        const std::size_t size = std::max(trace.code.size(), entry.program->code.size());
        if ((cache->instructions += size) > most_instructions) {
            cache->entries.clear();
            cache->instructions = size;
        }
        return cache->entries.emplace(hash, entry)->second.program;
    };
}

}  // namespace optmc
