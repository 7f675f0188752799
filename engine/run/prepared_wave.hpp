// The prepared constants of the items in the current wave. Every rank makes its own.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/cpu/thread_pool.hpp"
#include "engine/devices/task.hpp"
#include "engine/problems/job.hpp"

namespace optmc {

struct PreparedMemory {
    std::vector<Prepared> prepared;
    std::vector<Subject> subjects;
};

class PreparedWave {
public:
    PreparedWave(const Job& job, cpu::Threads threads, PreparedMemory& memory,
                 decltype(Trainer::run) train = {})
        : job_(job),
          threads_(threads),
          trainer_{threads, std::move(train)},
          prepared_(memory.prepared),
          subjects_(memory.subjects) {}

    // Prepares these items, which must have one shape. Does nothing if they are already loaded, or
    // if there are none.
    void load(const std::vector<std::uint32_t>& members);

    // Loads it alone, unless it is at hand.
    const Prepared& of_item(std::uint32_t item);

    [[nodiscard]] const Prepared& prepared(std::size_t i) const { return prepared_[i]; }
    [[nodiscard]] std::span<const Subject> subjects() const {
        return std::span(subjects_).first(members_.size());
    }
    [[nodiscard]] const Shape& shape() const { return shape_; }
    [[nodiscard]] Layout layout() const { return job_.layout(shape_); }

    // Returns a task for all the loaded items, with no chunks or brackets set.
    [[nodiscard]] Task task() const;

private:
    void load_trained(const std::vector<std::uint32_t>& earlier);

    const Job& job_;
    cpu::Threads threads_;
    Trainer trainer_;
    std::vector<std::uint32_t> members_;
    std::vector<Prepared>& prepared_;
    std::vector<Subject>& subjects_;
    Shape shape_;
    std::vector<SobolDimension> sobol_;
};

}  // namespace optmc
