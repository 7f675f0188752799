// One trade's reverse passes, and the chain from their sums to what its user supplied.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pricing/adjoint/reverse_program.hpp"
#include "pricing/sensitivities/batches.hpp"
#include "pricing/sensitivities/by_formula.hpp"
#include "pricing/sensitivities/table_changes.hpp"
#include "pricing/trades/prepare.hpp"

namespace optmc {

struct ReverseRequest {
    Batching batching;
    double largest_outcome = 1;  // or a little more; in size, on the paths that were priced
    int coarseness = 0;          // how often the sums have overflowed before
    bool with_greeks = false;    // see takes_greeks_in_reverse
};

struct ReverseTools {
    ProgramSource programs;
    Probe probe;
    adjoint::Pilot pilot;
    ForEach for_each;
};

// Each pass's sums: by table, then by batch, and then by slot.
using PassSums = std::span<const std::int64_t>;

// No sum of a pass is this large, unless it has overflowed.
inline constexpr std::int64_t largest_sum = std::int64_t{1} << 60;

class TradeReverse {
public:
    // The plan gives the unit and any policy. The trade and the market must outlive it.
    TradeReverse(const Trade& trade, const MarketIndex& market, ResolvedTrade resolved,
                 const TradePlan& plan, const ReverseRequest& request, ReverseTools tools);
    TradeReverse(const TradeReverse&) = delete;
    TradeReverse& operator=(const TradeReverse&) = delete;

    // The first has every input. For Greeks, a second has the spots' alone, on a table for each
    // spot moved up and then down.
    [[nodiscard]] const std::vector<adjoint::ReverseProgram>& passes() const { return passes_; }

    [[nodiscard]] const ResolvedTrade& trade() const { return trade_; }

    // Does the part of `sensitivities` that needs no sums, unless it is done.
    const SurfaceChain& prepare_chain();

    // Call it once. `is_random` says whether the outcome was seen to differ from path to path.
    [[nodiscard]] FoundSensitivities sensitivities(PassSums sums, bool is_random);
    [[nodiscard]] Greeks greeks(PassSums sums, PassSums of_spots) const;

private:
    // A derivative is the sum of these weights, each times its slot's sum.
    struct Weight {
        int slot;
        double weight;
    };
    using Weights = std::vector<Weight>;

    struct NodeWeight : Weight {
        std::size_t node;   // in its slice
        std::size_t count;  // of slots and nodes in a row
    };
    using SliceWeights = std::vector<NodeWeight>;

    [[nodiscard]] std::vector<Shift> shifts_of_inputs();
    [[nodiscard]] std::vector<double> scales_of(const TableChanges& table, bool spots_alone) const;
    void scale_shared_numbers(const ReverseRecording& recording, std::vector<double>& scales) const;
    [[nodiscard]] std::vector<Weights> weights_in(const adjoint::ReverseProgram& pass,
                                                  const TableChanges& table) const;
    void link_shared_numbers(const ReverseRecording& recording);
    void add_pass_of_spots(const TableChanges& table);

    [[nodiscard]] static double sum_of(const Weights& weights, PassSums batch);
    [[nodiscard]] static std::vector<double> sums_of(const std::vector<Weights>& lists,
                                                     PassSums batch);
    [[nodiscard]] smile::ByNodes by_nodes_in(PassSums sums, int first_batch,
                                             const SliceWeights& slice) const;
    [[nodiscard]] std::vector<double> by_correlations_in(PassSums batch) const;
    [[nodiscard]] std::vector<std::vector<double>> derivatives_by_batch(
        PassSums sums, const SurfaceChain& chain) const;
    [[nodiscard]] bool has_correlations() const;
    [[nodiscard]] double policy_bias() const;
    void add_doubts(std::vector<Diagnostic>& warnings) const;

    ResolvedTrade trade_;
    TradeInputs inputs_;
    ReverseRequest request_;
    ReverseTools tools_;
    double unit_;
    double precision_;                // a term is its change in the outcome, in units, times this
    std::vector<double> spot_bumps_;  // for gamma
    std::vector<adjoint::ReverseProgram> passes_;
    bool shares_comparisons_ = false;  // as in Recording
    std::optional<SurfaceChain> chain_;
    std::vector<Sensitivity> rows_;  // with no figures: the chain's, and then the correlations
    std::vector<Weights> by_input_;
    std::vector<Weights> by_input_of_spots_;
    std::vector<std::vector<SliceWeights>> by_node_;  // of each asset's local vols
    std::vector<Weights> by_factor_;                  // for each weight of `triangle_`
    std::vector<std::vector<double>> triangle_;
    std::vector<std::size_t> order_;  // the asset of each of its rows
};

}  // namespace optmc
