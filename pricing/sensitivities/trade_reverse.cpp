// Prepares the passes. reverse_figures.cpp reads their sums.
#include "pricing/sensitivities/trade_reverse.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace optmc {
namespace {

static_assert(local_vol_nodes <= adjoint::most_nodes);

constexpr double usual_weight = 0.25;  // the size of a local vol, or of a weight in a factor

// An input's size may change the outcome by 2^12 times its largest on one path, and by 2^10 times
// on average. If that is not enough, each new attempt has 2^12 times the room.
double precision_for(const ReverseRequest& request, double unit) {
    const auto batch_bits =
        static_cast<int>(std::bit_width((request.batching.paths - 1) / adjoint::batches));
    const int bits = std::min(adjoint::term_bits - 13, 50 - batch_bits) - 12 * request.coarseness;
    return std::ldexp(request.largest_outcome > 0 ? unit / request.largest_outcome : 1, bits);
}

}  // namespace

TradeReverse::TradeReverse(const Trade& trade, const MarketIndex& market, ResolvedTrade resolved,
                           const TradePlan& plan, const ReverseRequest& request, ReverseTools tools)
    : trade_(std::move(resolved)),
      inputs_(trade, market),
      request_(request),
      tools_(std::move(tools)),
      unit_(plan.unit),
      precision_(precision_for(request, plan.unit)) {
    trade_.inputs.halts_on_faults = false;
    trade_.inputs.single_precision = false;
    const std::vector<Shift> shifts = shifts_of_inputs();
    const TableChanges table = changes_of(trade_, plan, inputs_, shifts, tools_.for_each);
    const adjoint::BandSetup bands{
        .pilot = tools_.pilot,
        .paths = request.batching.paths,
        .clear = clearance_of(trade_, outcomes_at_extremes(trade_, tools_.programs, tools_.probe))};
    passes_.resize(request.with_greeks ? 2 : 1);
    tools_.for_each(passes_.size(), [&](std::size_t pass) {
        passes_[pass] = adjoint::reverse_program_of(table.recording, scales_of(table, pass == 1),
                                                    tools_.programs, bands);
        (pass == 0 ? by_input_ : by_input_of_spots_) = weights_in(passes_[pass], table);
        if (pass == 0) link_shared_numbers(table.recording);
    });
    if (request.with_greeks) add_pass_of_spots(table);
    shares_comparisons_ = table.recording.shares_comparisons;
    request_.batching.has_bands = passes_[0].bands.has_any;
}

// A nudge for each input. For Greeks there follow two bumps for each spot.
std::vector<Shift> TradeReverse::shifts_of_inputs() {
    if (request_.with_greeks) {
        inputs_.list.push_back(
            {.kind = Input::time, .size = trade_.timeline[0].time, .room_above = 1});
        const TradeBumps bumps(trade_, {});
        for (const TradeBumps::AssetBumps& own : bumps.assets()) spot_bumps_.push_back(own.spot);
    }
    std::vector<Shift> shifts;
    for (const Input& input : inputs_.list) shifts.push_back({&input, nudge_of(input)});
    for (const Input& input : inputs_.list) {
        if (!request_.with_greeks || !input.is("spot")) continue;
        shifts.push_back({&input, spot_bumps_[input.asset], 1});
        shifts.push_back({&input, -spot_bumps_[input.asset], 2});
    }
    return shifts;
}

std::vector<double> TradeReverse::scales_of(const TableChanges& table, bool spots_alone) const {
    const std::vector<double>& numbers = table.recording.table;
    std::vector<double> scales(numbers.size());
    for (std::size_t i = 0; i < inputs_.list.size(); ++i) {
        if (spots_alone && !inputs_.list[i].is("spot")) continue;
        for (const auto [cell, to] : table.by_shift[i]) {
            const double size = std::abs(to - numbers[cell]) / nudge_share;
            scales[cell] = std::max(scales[cell], size * precision_);
        }
    }
    if (!spots_alone) scale_shared_numbers(table.recording, scales);
    return scales;
}

bool TradeReverse::has_correlations() const {
    return trade_.factor && trade_.factor->rank == trade_.assets.size();
}

void TradeReverse::scale_shared_numbers(const ReverseRecording& recording,
                                        std::vector<double>& scales) const {
    const int lists = recording.trace.own_cells;
    for (const LocalVolCells::Slice& slice : recording.local_vols.slices)
        scales[lists + slice.place] = usual_weight * precision_;
    if (recording.factor && has_correlations())
        scales[lists + *recording.factor] = usual_weight * precision_;
    for (const auto [label, cell] : recording.labels) {
        if (label >= LocalVolCells::first_label) {
            scales[cell] = recording.table[cell] * precision_;
        } else if (has_correlations()) {
            scales[cell] = usual_weight * precision_;
        }
    }
}

// A cell that has no slot cannot change the outcome.
std::vector<TradeReverse::Weights> TradeReverse::weights_in(const adjoint::ReverseProgram& pass,
                                                            const TableChanges& table) const {
    std::vector<Weights> all(inputs_.list.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
        for (const auto [cell, to] : table.by_shift[i]) {
            const adjoint::Note note = pass.note_of(cell);
            const double slope = (to - table.recording.table[cell]) / nudge_of(inputs_.list[i]);
            if (note.slot >= 0) all[i].push_back({note.slot, slope / note.scale() * unit_});
        }
    }
    return all;
}

void TradeReverse::link_shared_numbers(const ReverseRecording& recording) {
    const auto weight_of = [&](std::size_t cell) {
        const adjoint::Note note = passes_[0].note_of(cell);
        return Weight{note.slot, unit_ / note.scale()};
    };
    const int lists = recording.trace.own_cells;
    by_node_.resize(trade_.surfaces.size());
    const auto weights_of = [&](std::size_t asset, std::size_t slice) -> SliceWeights& {
        by_node_[asset].resize(std::max(by_node_[asset].size(), slice + 1));
        return by_node_[asset][slice];
    };
    for (const auto& [asset, slice, place] : recording.local_vols.slices) {
        if (const Weight first = weight_of(lists + place); first.slot >= 0)
            weights_of(asset, slice).push_back({first, 0, local_vol_nodes});
    }
    if (has_correlations()) {
        const CholeskyFactor& factor = trade_.factor.value();
        triangle_ = recording.factor ? factor.rows : triangle_of(factor);
        order_ = factor.order;
        if (!recording.factor) std::iota(order_.begin(), order_.end(), 0);
        by_factor_.resize(order_.size() * (order_.size() + 1) / 2);
        Weight next = recording.factor ? weight_of(lists + *recording.factor) : Weight{-1, 0};
        for (std::size_t i = 0; next.slot >= 0 && i < by_factor_.size(); ++i, ++next.slot)
            by_factor_[i].push_back(next);
    }
    for (const auto [label, cell] : recording.labels) {
        const auto [slot, weight] = weight_of(cell);
        if (slot < 0) continue;
        if (label < LocalVolCells::first_label) {
            by_factor_[label].push_back({slot, weight});
            continue;
        }
        const auto& [asset, slopes] =
            recording.local_vols.steps[label - LocalVolCells::first_label];
        for (const auto& [node, slope] : slopes)
            weights_of(asset, node / local_vol_nodes)
                .push_back({{slot, weight * slope}, node % local_vol_nodes, 1});
    }
}

void TradeReverse::add_pass_of_spots(const TableChanges& table) {
    std::vector<PathProgram>& paths = passes_[1].paths;
    const PathProgram unmoved = std::move(paths[0]);
    paths.resize(2 * spot_bumps_.size());
    tools_.for_each(paths.size(), [&](std::size_t i) {
        paths[i] = unmoved;
        for (const auto [cell, to] : table.by_shift[inputs_.list.size() + i])
            paths[i].table[cell] = to;
    });
}

}  // namespace optmc
