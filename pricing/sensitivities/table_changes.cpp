// No cell depends on the own inputs of two assets. So one recording moves the same input of every
// asset, and a few more tell whose each cell is: the first moves the assets whose number is odd,
// the next those whose second bit is set, and so on.
#include "pricing/sensitivities/table_changes.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <stdexcept>

namespace optmc {
namespace {

constexpr std::size_t recordings_at_once = 31;  // beside the unmoved one; it bounds the memory

using Shifts = std::vector<const Shift*>;

BumpedMarket market_under(const ResolvedTrade& trade, const TradeInputs& inputs,
                          const Shifts& shifts) {
    BumpedMarket market(trade);
    for (std::size_t i = 0; i < trade.assets.size(); ++i) {
        AssetMarket asset{.flat = trade.assets[i], .forwards = inputs.assets[i].forwards};
        asset.forwards.spot = asset.flat.spot;
        for (const Shift* shift : shifts) {
            const Input& input = *shift->input;
            if (input.is_shared() || input.asset == i) inputs.move(input, shift->by, asset);
            if (input.kind == Input::time) market.earlier = shift->by;
        }
        market.assets[i] = asset.flat;
        if (trade.is_on_flat_market()) continue;
        market.forwards[i] = trade.surfaces.empty()
                                 ? asset.forwards_to(trade.position.maturity * trade.market_years)
                                 : asset.forwards;
        if (!trade.drops.empty()) market.drops[i] = std::exchange(market.forwards[i].dividends, {});
    }
    return market;
}

std::vector<CellChange> differences(const Recording& from, const Recording& to) {
    if (from.table.size() != to.table.size() || from.trace != to.trace)
        throw std::logic_error("a small move of the market has changed a trade's program");
    std::vector<CellChange> changes;
    for (std::size_t cell = 0; cell < from.table.size(); ++cell) {
        if (std::bit_cast<std::uint64_t>(from.table[cell]) !=
            std::bit_cast<std::uint64_t>(to.table[cell]))
            changes.push_back({cell, to.table[cell]});
    }
    return changes;
}

// The shifts of each recording, beginning with those that tell the assets apart.
std::vector<Shifts> recordings_for(std::span<const Shift> shifts, std::size_t bits) {
    std::vector<Shifts> recordings(bits);
    std::map<std::tuple<int, Input::Kind, const PositionField*, std::size_t>, std::size_t> places;
    for (const Shift& shift : shifts) {
        const Input& input = *shift.input;
        if (input.is_shared()) {
            recordings.push_back({&shift});
            continue;
        }
        const auto [place, is_new] = places.try_emplace(
            {shift.family, input.kind, input.term, input.index}, recordings.size());
        if (is_new) recordings.emplace_back();
        recordings[place->second].push_back(&shift);
        for (std::size_t bit = 0; bit < bits && shift.family == 0; ++bit) {
            if ((input.asset >> bit) % 2 == 1) recordings[bit].push_back(&shift);
        }
    }
    return recordings;
}

}  // namespace

TableChanges changes_of(const ResolvedTrade& trade, const TradePlan& plan,
                        const TradeInputs& inputs, std::span<const Shift> shifts,
                        const ForEach& for_each) {
    const auto record = [&](const Shifts& some) {
        return record_for_reverse(trade, plan.unit, plan.policy, market_under(trade, inputs, some));
    };
    const std::size_t bits = std::bit_width(trade.assets.size() - 1);
    const std::vector<Shifts> recordings = recordings_for(shifts, bits);
    TableChanges found{.recording = {},
                       .by_shift = std::vector<std::vector<CellChange>>(shifts.size())};
    std::vector<std::vector<CellChange>> changes(recordings.size());
    for (std::size_t first = 0; first < recordings.size(); first += recordings_at_once) {
        std::vector<Recording> moved(std::min(recordings_at_once, recordings.size() - first));
        for_each(moved.size() + (first == 0 ? 1 : 0), [&](std::size_t i) {
            if (i < moved.size()) {
                moved[i] = record(recordings[first + i]);
            } else {
                found.recording = record({});
            }
        });
        for_each(moved.size(), [&](std::size_t i) {
            changes[first + i] = differences(found.recording, std::exchange(moved[i], {}));
        });
    }

    std::vector<std::uint16_t> owners(found.recording.table.size());
    for (std::size_t bit = 0; bit < bits; ++bit) {
        for (const CellChange& change : changes[bit]) owners[change.cell] |= 1 << bit;
    }
    for (std::size_t i = bits; i < recordings.size(); ++i) {
        std::vector<const Shift*> by_owner(std::size_t{1} << bits);
        for (const Shift* shift : recordings[i]) by_owner[shift->input->asset] = shift;
        const bool is_shared = recordings[i][0]->input->is_shared();
        for (const CellChange& change : changes[i]) {
            if (const Shift* const shift = by_owner[is_shared ? 0 : owners[change.cell]])
                found.by_shift[shift - shifts.data()].push_back(change);
        }
    }
    return found;
}

}  // namespace optmc
