// What the driver simulates: a number of items, each with an outcome on every path.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/cpu/thread_pool.hpp"
#include "engine/devices/layout.hpp"
#include "optmc/result.hpp"
#include "pricing/arithmetic.hpp"
#include "pricing/paths/prepared.hpp"

namespace optmc {

struct Attribution;
struct Evidence;
struct Job;
class TradesProblem;
struct TrainingTask;

// Where an item's policy of early exercise is trained. Without `run`, that is the CPU.
struct Trainer {
    cpu::Threads threads{};
    std::function<std::vector<double>(const TrainingTask&)> run{};
};

// A named input that changes a job's numbers. A checkpoint recognises its job by a list of these.
struct Trait {
    std::string name;
    std::string value;
};

// A trait at its default is left out, so a release that adds a field can still resume older files.
using Identity = std::vector<Trait>;

// The facts about a problem that hold for all of its items.
struct Outline {
    std::size_t items = 0;
    Arithmetic arithmetic = newest_arithmetic;
    int chunk_turns = price_chunk_turns;   // see Layout
    std::optional<std::uint64_t> paths{};  // set if the problem decides this, not the settings
    bool independent_paths = true;
    bool has_second_pass = false;  // a pass over the same paths, once the tails are known
    bool items_share_waves = true;
};

// The interface between the driver and a kind of job. Several threads may call it at once.
class Problem {
public:
    explicit Problem(const Outline& outline) : outline_(outline) {}
    Problem(const Problem&) = delete;
    Problem& operator=(const Problem&) = delete;
    virtual ~Problem() = default;

    [[nodiscard]] const Outline& outline() const { return outline_; }

    [[nodiscard]] virtual Identity identity() const = 0;
    [[nodiscard]] virtual Shape shape(std::size_t item) const = 0;
    [[nodiscard]] virtual Prepared prepare(std::size_t item) const = 0;

    // The same for an item whose shape has decisions, whose policy `prepare` leaves blank.
    [[nodiscard]] virtual Prepared prepare_trained(std::size_t item,
                                                   const Trainer& /*trainer*/) const {
        return prepare(item);
    }

    // The rough cost of one path of each of `count` items, where a lone one-step path costs 1.
    // `drawing` is the cost of one path's normals.
    [[nodiscard]] virtual double path_cost(const Shape& shape, std::uint64_t count,
                                           double drawing) const = 0;

    // An outcome's rough standard deviation, in money. It predicts the paths for a target error.
    [[nodiscard]] virtual double deviation(std::size_t item) const = 0;

    // An item whose outcome is the same on every path is not simulated.
    [[nodiscard]] virtual bool is_certain(std::size_t /*item*/) const { return false; }
    [[nodiscard]] virtual Valuation certain_result(const Job& /*job*/, std::size_t /*item*/,
                                                   std::uint64_t /*paths*/) const {
        return {};
    }

    // Throws InputError if the totals (see Programmed) show that the item failed on some path.
    virtual void refuse_faults(std::size_t /*item*/, const Evidence& /*evidence*/) const {}

    // Adds closed forms and the problem's own warnings to an item's simulated figures.
    virtual void annotate(std::size_t /*item*/, const Evidence& /*evidence*/,
                          Valuation& /*result*/) const {}

    // Its items as trades, which a reverse pass needs, or null if they are not.
    [[nodiscard]] virtual const TradesProblem* trades() const { return nullptr; }

    // Whether a correction that this problem's arithmetic lacks would change the job's figures, as
    // far as can be told before its paths are drawn.
    [[nodiscard]] virtual bool needs(Correction correction, const Settings& settings) const = 0;

    // Whether a second pass, read from a checkpoint, can belong to this problem.
    [[nodiscard]] virtual bool accepts(const Valuation& /*first_pass*/,
                                       const Attribution& /*second_pass*/) const {
        return false;
    }

private:
    Outline outline_;
};

}  // namespace optmc
