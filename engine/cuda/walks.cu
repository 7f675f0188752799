// The kernel for every model and payoff that is walked step by step.
#include "engine/cuda/items.cuh"

namespace optmc::cuda {
namespace {

constexpr unsigned walking_threads = 512;  // at which each has 128 registers

// Keeps a value in local memory, by an index that the compiler cannot know to be 0: the loop over
// the steps needs every register.
template <class T>
class Parked {
public:
    __device__ explicit Parked(const Work& work) : place_(work.steps < 0 ? 1 : 0) {}
    __device__ T& operator*() { return places_[place_]; }

private:
    std::array<T, 2> places_;
    int place_;
};

// Makes two turns of each, for antithetic paths (layout.hpp).
template <class Scalar, class Draws>
class MirroredDraws {
public:
    struct Mark {
        decltype(std::declval<Draws>().mark()) draws;
        Normals<Scalar> latest;
        bool second;
    };

    __device__ MirroredDraws(Draws& draws, bool mirrored) : draws_(draws), mirrored_(mirrored) {}

    __device__ Normals<Scalar> next() {
        Normals<Scalar> normals = second_ ? latest_ : draws_.next();
        if (!mirrored_) return normals;
        latest_ = normals;
        for (Scalar& z : normals) {
            z = __shfl_sync(whole_warp, z, lane() / 2 * 2 + (second_ ? 1 : 0));
            z = lane() % 2 == 0 ? z : -z;
        }
        second_ = !second_;
        return normals;
    }

    __device__ bool is_mirrored() const { return mirrored_; }
    __device__ Normals<Scalar> next_unmirrored() { return draws_.next(); }

    __device__ Mark mark() const { return {draws_.mark(), latest_, second_}; }
    __device__ void go_back(const Mark& mark) {
        draws_.go_back(mark.draws);
        latest_ = mark.latest;
        second_ = mark.second;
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
    __device__ __forceinline__ StepNormals(Draws& draws, int model_normals, int payoff_normals) {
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
struct Settled {
    std::array<std::array<Scalar, paths_per_lane>, Walked::most_walks> payoffs;
    std::array<Scalar, paths_per_lane> controls;
};

// Each bumped walk makes the group's normals again. Nine states would not fit the L1 cache.
template <class Scalar, class Draws>
__device__ __forceinline__ void walk_group(const Work& work, const Walk* walks, int count,
                                           Draws& draws, Settled<Scalar>& settled) {
    const int model_normals = walks->model_normals;
    const int payoff_normals = walks->payoff_normals;
    Parked<typename Draws::Mark> start(work);
    if (count > 1) *start = draws.mark();
#pragma unroll 1
    for (int bump = 0; bump < count; ++bump) {
        if (bump > 0) draws.go_back(*start);
        const Walk& walk = walks[bump];
        WalkState<Scalar, paths_per_lane> state;
        walk.start(state);
        const bool done = !draws.is_mirrored() && walk.run_branch_free(state, work.steps, [&] {
            return draws.next_unmirrored();
        });
#pragma unroll 1
        for (int step = 0; !done && step < work.steps; ++step) {
            walk.advance(state, StepNormals<Scalar>(draws, model_normals, payoff_normals), step);
        }
        settled.payoffs[bump] = walk.payoffs(state);
        if (walk.controlled) settled.controls = walk.controls(state);
    }
}

template <class Scalar>
__device__ __forceinline__ void tally_group(const Walked& recipe, const Settled<Scalar>& settled,
                                            int paths, LaneSums<Scalar, max_channels>& sums,
                                            WarpTally<Scalar>& tally) {
#pragma unroll 1
    for (int i = 0; i < paths_per_lane; ++i) {
        const bool exists = i * lanes + lane() < paths;
        const auto add = [&](int channel, Scalar value) {
            if (recipe.estimation.antithetic && channel > 0) {
                value = (value + __shfl_xor_sync(whole_warp, value, 1)) / 2;
            }
            if (exists) sums.add(channel, value);
        };
        recipe.each_channel([&](int bump) { return settled.payoffs[bump][i]; }, settled.controls[i],
                            add);
        if (exists) tally.see(settled.payoffs[Walked::none][i]);
    }
    tally.make_room_for_a_turn();
}

template <class Scalar, class Draws>
__global__ __launch_bounds__(walking_threads) void walk_paths(const __grid_constant__ Work work) {
    for_each_item<Scalar, Draws>(
        work, [&](unsigned position, int paths, Draws& draws, WarpTally<Scalar>& tally) {
            const Subject& subject = work.transfer.subjects[position];
            const Walked recipe = *std::get_if<Walked>(&subject.recipe);
            const Walk* walks = work.transfer.walks + position * recipe.walks();
            MirroredDraws<Scalar, Draws> mirrored(draws, recipe.estimation.antithetic);
            LaneSums<Scalar, max_channels> sums(subject);
            Settled<Scalar> settled{};
#pragma unroll 1
            for (int left = paths; left > 0; left -= group_paths) {
                walk_group(work, walks, recipe.walks(), mirrored, settled);
                tally_group(recipe, settled, left, sums, tally);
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
