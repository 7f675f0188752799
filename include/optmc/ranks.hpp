// The processes that share a job. optmc/mpi.hpp implements this over a communicator.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "optmc/export.h"

namespace optmc {

// Every operation is collective: all ranks call it, in the same order.
class OPTMC_API Ranks {
public:
    Ranks() = default;
    Ranks(const Ranks&) = delete;
    Ranks& operator=(const Ranks&) = delete;
    virtual ~Ranks() = default;

    [[nodiscard]] virtual int rank() const = 0;
    [[nodiscard]] virtual int size() const = 0;

    // Element by element, in place on rank 0; other ranks' values are left as they were.
    virtual void reduce_sum(std::span<std::int64_t> values) = 0;
    virtual void reduce_min(std::span<double> values) = 0;
    virtual void reduce_max(std::span<double> values) = 0;

    // Every rank's bytes in rank order on rank 0, and nothing elsewhere.
    virtual std::vector<std::string> gather(const std::string& bytes) = 0;
    // Replaces every rank's bytes with rank 0's.
    virtual void broadcast(std::string& bytes) = 0;
};

// A process on its own.
class SingleRank final : public Ranks {
public:
    [[nodiscard]] int rank() const override { return 0; }
    [[nodiscard]] int size() const override { return 1; }
    void reduce_sum(std::span<std::int64_t> /*values*/) override {}
    void reduce_min(std::span<double> /*values*/) override {}
    void reduce_max(std::span<double> /*values*/) override {}
    std::vector<std::string> gather(const std::string& bytes) override { return {bytes}; }
    void broadcast(std::string& /*bytes*/) override {}
};

// Collective. Runs `step` on this rank; if it throws on any rank, throws on all of them (the lowest
// such rank's InputError, or else a RunError with its message), so that none is left waiting.
OPTMC_API void all_or_none(Ranks& ranks, const std::function<void()>& step);

}  // namespace optmc
