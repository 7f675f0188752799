// The work that the driver hands to a backend, and what comes back.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/cpu/thread_pool.hpp"
#include "engine/devices/layout.hpp"
#include "engine/stats/confidence_level.hpp"
#include "engine/stats/tallies.hpp"
#include "optmc/result.hpp"
#include "pricing/paths/recipes.hpp"
#include "pricing/program/program.hpp"
#include "pricing/risk/cuts.hpp"
#include "pricing/risk/loss_bound.hpp"
#include "pricing/risk/plan.hpp"
#include "rng/sobol.hpp"

namespace optmc {

class Interruption;
struct InnerTask;
struct ReverseTask;
struct TrainingTask;

// One item (a position, or a book's loss) as a backend sees it.
struct Subject {
    Recipe recipe;
    const PathProgram* path = nullptr;  // for a Programmed recipe; in the host's memory
    // Subtracted from each output before summing, or cancellation would ruin a small variance.
    std::array<double, max_channels> shifts{};
    TailGrid grid;
};

struct Streams {
    Generator generator = Generator::mt19937;
    std::uint64_t seed = 0;
};

// The sums of one chunk of one position. Each lane adds its paths in order, and the 32 lanes are
// then added in double precision in a tree: l with l + 16, then with l + 8, and so on.
struct ChunkTotals {
    std::array<double, max_channels> sums{};
    std::array<double, max_channels> squares{};
};

// The chunk, of one of a task's positions, that the CPU recomputes as a check.
struct Witness {
    std::size_t position = 0;
    std::uint64_t chunk = 0;
};

struct LaunchShape {
    std::optional<unsigned> block_size{};
    std::optional<unsigned> grid_size{};
};

// Where the tallies keep one Sobol scramble's sums of a channel: after all the item's `channels`.
OPTMC_KERNEL int scramble_channel(int channels, int channel, int scramble) {
    static_assert(sobol_scrambles == lanes);
    return channels + channel * sobol_scrambles + scramble;
}

// A backend's work: some items of one Shape, over a range of chunks.
struct Task {
    std::span<const Subject> subjects{};
    std::span<const SobolDimension> sobol{};  // only for the Sobol generator
    std::span<const Bracket> brackets{};      // `levels` for each position in turn
    std::size_t levels = 0;
    std::uint64_t capacity = 0;  // the most scores to keep in one bracket; any more are dropped
    Streams streams{};
    Precision precision = Precision::float64;
    Layout layout{};
    int step_normals = 1;  // of a path's draws, so many belong to each step
    Range chunks{};
    LaunchShape shape{};
    cpu::Threads threads{};  // the host's threads
    // True if cuRAND's MT19937 should continue its sequence; it cannot skip ahead.
    bool continues = false;
    std::optional<Witness> witness{};  // the chunk whose totals the self-check needs
    // Set if these chunks are the whole run. A backend may then return Picks, not kept scores.
    std::span<const QuantileRanks> final_ranks{};
    // Set beside them if the brackets are open. A GPU then narrows each to the scores that have
    // these ranks in a sample of `bracket_sample`.
    std::span<const QuantileRanks> sample_ranks{};
    Interruption* interruption = nullptr;  // set if the CPU should check it within a chunk

    [[nodiscard]] const Programmed* programmed() const {
        return std::get_if<Programmed>(&subjects[0].recipe);
    }
    [[nodiscard]] bool is_antithetic() const {
        return programmed() != nullptr && programmed()->estimation.antithetic;
    }

    // Whether each path is a risk scenario. If so, plan() is what each scenario revalues.
    [[nodiscard]] bool revalues() const {
        return std::holds_alternative<ScenarioLoss>(subjects[0].recipe);
    }
    [[nodiscard]] const RiskPlan& plan() const {
        return *std::get<ScenarioLoss>(subjects[0].recipe).plan;
    }

    [[nodiscard]] int steps() const { return layout.draws / step_normals; }

    [[nodiscard]] ChannelCounts channels() const { return channels_of(subjects[0].recipe); }
    [[nodiscard]] int tallied_channels() const {
        return channels().all + (sobol.empty() ? 0 : channels().estimated * sobol_scrambles);
    }

    [[nodiscard]] std::uint64_t paths() const {
        return layout.paths_before(chunks.end) - layout.paths_before(chunks.first);
    }

    // The same task for some of its positions.
    [[nodiscard]] Task part(Range positions) const {
        Task part = *this;
        part.subjects = subjects.subspan(positions.first, positions.size());
        part.brackets = brackets.subspan(positions.first * levels, positions.size() * levels);
        part.witness.reset();
        if (witness && witness->position >= positions.first && witness->position < positions.end) {
            part.witness = {.position = witness->position - positions.first,
                            .chunk = witness->chunk};
        }
        return part;
    }
};

// A task of risk's second pass. A backend takes at most most_scenarios_shared scenarios at once.
struct AttributionTask : Task {
    Cuts cuts{};
    std::span<const LossBound> loss_bounds{};  // if given, scenarios in no tail are skipped
};

// What the second pass finds: each contract's share of the losses in the tails.
struct Shares {
    std::vector<double> losses;        // each scenario's loss, or -infinity if it was skipped
    std::vector<std::int64_t> counts;  // the number of scenarios in each zone (see Cuts)
    std::vector<std::int64_t> sums;    // each contract's total loss in each zone, in share steps

    void reset(const AttributionTask& task) {
        losses.resize(task.paths());
        counts.assign(task.cuts.zones(), 0);
        sums.assign(task.plan().view().contract_count * counts.size(), 0);
    }

    friend bool operator==(const Shares&, const Shares&) = default;
};

// The kernels that a GPU's driver has had to compile.
struct Compiling {
    unsigned kernels = 0;
    double seconds = 0;
};

// What a backend returns for a task.
struct Delivery {
    Tallies tallies;
    Shares shares{};
    ChunkTotals witness{};
    // Catches a chunk that was skipped or done twice. Each chunk done for each position adds the
    // chunk's index in the task, counted from 1.
    std::uint64_t chunk_checksum = 0;
    Phases phases{};
    LaunchShape shape{};
};

// A backend that runs tasks: the CPU's threads, or one GPU.
class Simulator {
public:
    Simulator() = default;
    Simulator(const Simulator&) = delete;
    Simulator& operator=(const Simulator&) = delete;
    virtual ~Simulator() = default;

    [[nodiscard]] virtual std::string name() const = 0;

    // Whether it can run this program without compiling it.
    [[nodiscard]] virtual bool has_compiled(const Program& /*program*/) const { return true; }

    // A GPU works between these two calls. The task must outlive them.
    virtual void start(const Task& task) = 0;
    virtual void finish(const Task& task, Delivery& delivery) = 0;

    // The same two calls for risk's second pass, which delivers Shares.
    virtual void start_attribution(const AttributionTask& task) = 0;
    virtual void finish_attribution(const AttributionTask& task, Delivery& delivery) = 0;

    // And for a reverse pass, which adds to its sums.
    virtual void start_reverse(const ReverseTask& task) = 0;
    virtual void finish_reverse(const ReverseTask& task, std::span<std::int64_t> sums) = 0;

    // These two return a Regression's results, and the sum of each branching's outcomes.
    virtual std::vector<double> train(const TrainingTask& task) = 0;
    virtual std::vector<double> walk_inner(const InnerTask& task) = 0;

    // What it has compiled since this was last called.
    virtual Compiling take_compiling() { return {}; }
};

}  // namespace optmc
