// Finds how a trade's table follows its inputs, by recording it again on markets that have moved.
// So no model needs code for its derivatives.
#pragma once

#include <span>
#include <vector>

#include "pricing/sensitivities/surface_chain.hpp"
#include "pricing/trades/walk.hpp"

namespace optmc {

struct Shift {
    const Input* input;
    double by;
    int family = 0;  // shifts of one family and one kind of input share a recording
};

struct CellChange {
    std::size_t cell;
    double to;
};

struct TableChanges {
    ReverseRecording recording;
    std::vector<std::vector<CellChange>> by_shift;
};

// The plan gives the unit and any policy. Local vols stay as they are.
TableChanges changes_of(const ResolvedTrade& trade, const TradePlan& plan,
                        const TradeInputs& inputs, std::span<const Shift> shifts,
                        const ForEach& for_each);

}  // namespace optmc
