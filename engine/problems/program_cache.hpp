// The programs of one job. The items of one kind share theirs, which is simplified only once.
#pragma once

#include <map>
#include <mutex>

#include "pricing/program/simplify.hpp"

namespace optmc {

class ProgramCache {
public:
    // Several threads may use the source at once, while the cache lasts.
    [[nodiscard]] ProgramSource source() const {
        return [this](const Trace& trace) {
            const std::uint64_t hash = hash_of(trace.code);
            const std::lock_guard lock(mutex_);
            for (auto [known, end] = programs_.equal_range(hash); known != end; ++known) {
                if (known->second.first == trace) return known->second.second;
            }
            return programs_.emplace(hash, std::pair{trace, new_program(trace)})->second.second;
        };
    }

private:
    mutable std::mutex mutex_;
    mutable std::multimap<std::uint64_t, std::pair<Trace, std::shared_ptr<const Program>>>
        programs_;
};

}  // namespace optmc
