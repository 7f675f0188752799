// The kernel for every model and payoff that is walked step by step.
#include "engine/cuda/items.cuh"

namespace optmc::cuda {
namespace {

constexpr unsigned walking_threads = 512;  // at which each has 128 registers

// Makes two turns of each, for antithetic paths (layout.hpp).
template <class Scalar, class Draws>
class MirroredDraws {
public:
    __device__ MirroredDraws(Draws& draws, bool mirrored) : draws_(draws), mirrored_(mirrored) {}

    __device__ Normals<Scalar> next() {
        if (!second_) latest_ = draws_.next();
        if (!mirrored_) return latest_;
        Normals<Scalar> normals;
        for (int i = 0; i < paths_per_lane; ++i) {
            const Scalar z =
                __shfl_sync(whole_warp, latest_[i], lane() / 2 * 2 + (second_ ? 1 : 0));
            normals[i] = lane() % 2 == 0 ? z : -z;
        }
        second_ = !second_;
        return normals;
    }

private:
    Draws& draws_;
    Normals<Scalar> latest_{};
    bool mirrored_;
    bool second_ = false;
};

template <class Scalar>
struct StepNormals {
    std::array<Normals<Scalar>, most_model_normals> model{};
    std::array<Normals<Scalar>, most_payoff_normals> payoff{};

    template <class Draws>
    __device__ __forceinline__ void draw(Draws& draws, int model_normals, int payoff_normals) {
#pragma unroll
        for (int j = 0; j < most_model_normals; ++j) {
            if (j == 0 || j < model_normals) model[j] = draws.next();
        }
#pragma unroll
        for (int j = 0; j < most_payoff_normals; ++j) {
            if (j < payoff_normals) payoff[j] = draws.next();
        }
    }

    OPTMC_KERNEL Scalar for_model(int normal, int path) const {
        return model[normal][path];
    }
    OPTMC_KERNEL Scalar for_payoff(int normal, int path) const {
        return payoff[normal][path];
    }
};

template <class Scalar>
using LaneState = WalkState<Scalar, paths_per_lane>;

// A lone walk stays in registers. Bumped ones take turns there, and wait in local memory.
template <class Scalar, class Draws>
__device__ __forceinline__ void walk_group(const Walk* walks, int count, int steps, Draws& draws,
                                           LaneState<Scalar>* states) {
    const int model_normals = walks->model_normals;
    const int payoff_normals = walks->payoff_normals;
    LaneState<Scalar> state;
#pragma unroll 1
    for (int bump = 0; bump < count; ++bump) {
        walks[bump].start(state);
        states[bump] = state;
    }
    StepNormals<Scalar> normals;
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
        normals.draw(draws, model_normals, payoff_normals);
#pragma unroll 1
        for (int bump = 0; bump < count; ++bump) {
            if (count > 1) state = states[bump];
            walks[bump].advance(state, normals, step);
            if (count > 1) states[bump] = state;
        }
    }
    states[count - 1] = state;
}

template <class Scalar>
__device__ __forceinline__ void settle_group(const Walked& recipe, const Walk* walks,
                                             const LaneState<Scalar>* states, int paths,
                                             LaneSums<Scalar, max_channels>& sums,
                                             WarpTally<Scalar>& tally) {
    std::array<std::array<Scalar, paths_per_lane>, Walked::most_walks> payoffs;
    std::array<Scalar, paths_per_lane> controls{};
#pragma unroll 1
    for (int bump = 0; bump < recipe.walks(); ++bump)
        payoffs[bump] = walks[bump].payoffs(states[bump]);
    if (walks->controlled) controls = walks->controls(*states);
#pragma unroll 1
    for (int i = 0; i < paths_per_lane; ++i) {
        const bool exists = i * lanes + lane() < paths;
        recipe.each_channel([&](int bump) { return payoffs[bump][i]; }, controls[i],
                            [&](int channel, Scalar value) {
                                if (recipe.estimation.antithetic && channel > 0) {
                                    value = (value + __shfl_xor_sync(whole_warp, value, 1)) / 2;
                                }
                                if (exists) sums.add(channel, value);
                            });
        if (exists) tally.see(payoffs[Walked::none][i]);
    }
    tally.make_room_for_a_turn();
}

template <class Scalar, class Draws>
__global__ __launch_bounds__(walking_threads) void walk_paths(const __grid_constant__ Work work) {
    for_each_item<Scalar, Draws>(
        work, [&](unsigned position, int paths, Draws& draws, WarpTally<Scalar>& tally) {
            const Subject& subject = work.ledger.subjects[position];
            const Walked recipe = *std::get_if<Walked>(&subject.recipe);
            const Walk* walks = work.ledger.walks + position * recipe.walks();
            MirroredDraws<Scalar, Draws> mirrored(draws, recipe.estimation.antithetic);
            LaneSums<Scalar, max_channels> sums(subject);
            std::array<LaneState<Scalar>, Walked::most_walks> states;
#pragma unroll 1
            for (int left = paths; left > 0; left -= group_paths) {
                walk_group<Scalar>(walks, recipe.walks(), work.steps, mirrored, states.data());
                settle_group<Scalar>(recipe, walks, states.data(), left, sums, tally);
            }
#pragma unroll 1
            for (int i = 0; i < recipe.channels(); ++i)
                tally.add_channel(i, sums.sums[i], sums.squares[i]);
        });
}

}  // namespace

Kernel walking_kernel(const Task& task, bool stored) {
    return choose_kernel(
        task, stored,
        []<class Scalar, class Draws>(std::type_identity<Scalar>, std::type_identity<Draws>) {
            return Kernel{walk_paths<Scalar, Draws>, sizeof(WarpShared<Scalar, Draws>),
                          walking_threads};
        });
}

}  // namespace optmc::cuda
