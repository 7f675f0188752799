// The problem behind Engine::price and Engine::batch: each item is a position, priced by itself.
#pragma once

#include <span>

#include "engine/cpu/thread_pool.hpp"
#include "engine/problems/job.hpp"
#include "engine/problems/program_cache.hpp"
#include "optmc/position.hpp"

namespace optmc {

class PositionsProblem final : public Problem {
public:
    // Throws InputError for the first bad position. None may be a contract, and they must outlive
    // the problem.
    PositionsProblem(std::span<const Position> positions, const Settings& settings,
                     Arithmetic arithmetic = newest_arithmetic, cpu::Threads threads = {},
                     ProgramSource programs = cached_programs());

    [[nodiscard]] Identity identity() const override;
    [[nodiscard]] Shape shape(std::size_t item) const override;
    [[nodiscard]] Prepared prepare(std::size_t item) const override;
    [[nodiscard]] double path_cost(const Shape& shape, std::uint64_t count,
                                   double drawing) const override;
    [[nodiscard]] double deviation(std::size_t item) const override;
    [[nodiscard]] bool needs(Correction correction, const Settings& settings) const override;
    [[nodiscard]] bool is_certain(std::size_t item) const override;
    [[nodiscard]] Valuation certain_result(const Job& job, std::size_t item,
                                           std::uint64_t paths) const override;
    void annotate(std::size_t item, const Evidence& evidence, Valuation& result) const override;

private:
    std::span<const Position> positions_;
    Estimation estimation_;
    ProgramSource programs_;
};

}  // namespace optmc
