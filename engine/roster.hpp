// The positions now being simulated, prepared on this rank.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/cpu/thread_pool.hpp"
#include "engine/job.hpp"
#include "engine/task.hpp"
#include "pricing/prepare.hpp"

namespace optmc {

struct RosterMemory {
    std::vector<Prepared> prepared;
    std::vector<Subject> subjects;
    std::vector<Walk> walks;
};

class Roster {
public:
    Roster(const Job& job, cpu::Crew crew, RosterMemory& memory)
        : job_(job),
          crew_(crew),
          prepared_(memory.prepared),
          subjects_(memory.subjects),
          walks_(memory.walks) {}

    // Takes these of the job's positions, which have the same shape. Free if they are the same.
    void load(const std::vector<std::uint32_t>& members);

    [[nodiscard]] const Prepared& prepared(std::size_t i) const { return prepared_[i]; }
    [[nodiscard]] std::span<const Subject> subjects() const {
        return std::span(subjects_).first(members_.size());
    }
    [[nodiscard]] const Shape& shape() const { return shape_; }
    [[nodiscard]] Layout layout() const { return job_.layout(shape_); }

    // A task for all of them, with no chunks and no tails yet.
    [[nodiscard]] Task task() const;

private:
    const Job& job_;
    cpu::Crew crew_;
    std::vector<std::uint32_t> members_;
    std::vector<Prepared>& prepared_;
    std::vector<Subject>& subjects_;
    std::vector<Walk>& walks_;
    Shape shape_;
    std::vector<SobolDimension> sobol_;
};

}  // namespace optmc
