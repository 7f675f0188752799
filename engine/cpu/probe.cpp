#include "engine/cpu/probe.hpp"

#include "engine/cpu/aligned.hpp"
#include "rng/philox.hpp"

namespace optmc::cpu {
namespace {

constexpr int pool_bits = 11;
constexpr int pool_size = 1 << pool_bits;

// Normals whose mean is 0, with the first group's repeated at the end.
std::vector<double> make_pool() {
    std::vector<double> pool(pool_size + group_paths);
    for (std::uint64_t i = 0; i < pool_size / 2; ++i) {
        pool[i] =
            normal_quantile((static_cast<double>(philox(0, 0, i).first >> 32) + 0.5) * 0x1p-32);
        pool[i + pool_size / 2] = -pool[i];
    }
    std::copy_n(pool.begin(), group_paths, pool.begin() + pool_size);
    return pool;
}

// Each draw is a stretch of the pool, from a random place.
class PoolPort : public PathPort<double> {
protected:
    void refill() override {
        static const std::vector<double> pool = make_pool();
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;  // Knuth's MMIX generator
        next = &pool[state_ >> (64 - pool_bits)];
        end = next + group_paths;
    }

private:
    void rewind() override { state_ = 0; }
    void accumulate(int /*channel*/, const double* /*values*/) override {}

    std::uint64_t state_ = 0;
};

class PilotPort final : public PoolPort, TallySink<double> {
public:
    PilotPort(const PathProgram& path, double stretch, const adjoint::SeeTally& see)
        : table_(path.table.data()), stretch_(stretch), see_(see) {
        sink = this;
    }

private:
    void refill() override {
        PoolPort::refill();
        for (double& normal : stretched_) normal = *next++ * stretch_;
        next = stretched_.data();
        end = next + group_paths;
    }
    void tally(const Instruction& one, const double* cell, const double* a,
               const double* /*b*/) override {
        see_(one, cell - table_, {a, group_paths});
    }

    const double* table_;
    double stretch_;
    const adjoint::SeeTally& see_;
    std::array<double, group_paths> stretched_{};
};

void run_one_group(const Stages& stages, const PathProgram& path, PoolPort& port,
                   double* outcomes) {
    const Program& program = *path.program;
    AlignedVector<double> registers(static_cast<std::size_t>(program.registers + program.memory) *
                                    group_paths);
    const Execution<double> prologue =
        prologue_of<double>(path, registers.data(), group_paths, port);
    stages.doubles.program(prologue);
    stages.doubles.program(body_after(prologue, program, outcomes, 0));
}

}  // namespace

std::vector<double> probe_outcomes(const Stages& stages, const PathProgram& path) {
    std::vector<double> outcomes(group_paths);
    PoolPort port;
    run_one_group(stages, path, port, outcomes.data());
    return outcomes;
}

void probe_tallies(const Stages& stages, const PathProgram& path, double stretch,
                   const adjoint::SeeTally& see) {
    PilotPort port(path, stretch, see);
    run_one_group(stages, path, port, nullptr);
}

}  // namespace optmc::cpu
