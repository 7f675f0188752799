// A step takes the slice of its middle, scaled so that its variance at the money is exact.
#include "pricing/trades/local_steps.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "pricing/adjoint/slots.hpp"

namespace optmc {
namespace {

using Slices = std::vector<LocalVolSlice>;

constexpr std::size_t slice_cells = std::size_t{2} * (local_vol_nodes + 1);

std::size_t slice_at(const Slices& slices, double time) {
    return std::ranges::lower_bound(slices.begin(), slices.end() - 1, time, {},
                                    &LocalVolSlice::end) -
           slices.begin();
}

bool is_in_slice(const Slices& slices, std::size_t slice, double time) {
    return (slice == 0 || time > slices[slice - 1].end) &&
           (slice + 1 == slices.size() || time <= slices[slice].end);
}

adjoint::Between nodes_at(const LocalVolSlice& slice, double log_x) {
    const double node =
        std::clamp((log_x - slice.first) / slice.spacing, 0.0, local_vol_nodes - 1.0);
    const int below = std::min(static_cast<int>(node), local_vol_nodes - 2);
    return {below, node - below};
}

double vol_at(const LocalVolSlice& slice, double log_x) {
    const auto [below, share] = nodes_at(slice, log_x);
    return slice.vols[below] + share * (slice.vols[below + 1] - slice.vols[below]);
}

// Calls see(slice, years) for each one's part of a span of time.
template <class See>
void for_each_part(const Slices& slices, double from, double to, See see) {
    for (std::size_t i = slice_at(slices, from); from < to; ++i) {
        const double end = i + 1 < slices.size() ? std::min(slices[i].end, to) : to;
        see(i, end - from);
        from = end;
    }
}

double variance_at_the_money(const Slices& slices, double from, double to) {
    double variance = 0;
    for_each_part(slices, from, to, [&](std::size_t i, double years) {
        variance += vol_at(slices[i], 0) * vol_at(slices[i], 0) * years;
    });
    return variance;
}

bool lies_in_slice(const Slices& slices, std::size_t slice, double from, double years) {
    return is_in_slice(slices, slice, from + same_time) &&
           is_in_slice(slices, slice, from + years - same_time);
}

// The time in which a slice's own vol at the money gives the variance of a step.
double years_on_slice(const Slices& slices, std::size_t slice, double from, double years) {
    if (lies_in_slice(slices, slice, from, years)) return years;
    const double own = vol_at(slices[slice], 0);
    return variance_at_the_money(slices, from, from + years) / (own * own);
}

// The derivatives of a multiple of that time's square root, as in LocalVolCells::ScaledStep.
auto slopes_of_root(double root, const Slices& slices, std::size_t slice, double from, double to) {
    std::vector<std::pair<std::size_t, double>> slopes;
    const auto add = [&](std::size_t i, double slope) {
        const auto [below, share] = nodes_at(slices[i], 0);
        slopes.emplace_back(i * local_vol_nodes + below, slope * (1 - share));
        slopes.emplace_back(i * local_vol_nodes + below + 1, slope * share);
    };
    const double variance = variance_at_the_money(slices, from, to);
    for_each_part(slices, from, to, [&](std::size_t i, double years) {
        add(i, root * vol_at(slices[i], 0) * years / variance);
    });
    add(slice, -root / vol_at(slices[slice], 0));
    return slopes;
}

// When theta moves today, these first steps share the change. They end by the first quoted expiry,
// so that every later step keeps its place among the slices.
int stretched_steps(const ResolvedTrade& trade) {
    const TimelineDate& date = trade.timeline[0];
    const double share = date.years > 0 ? std::min(first_expiry_of(trade) / date.years, 1.0) : 1;
    return std::max(1, static_cast<int>(share * date.substeps));
}

// The share by which the local vol changes over one standard deviation of the price at a time.
double skew_to(const Slices& slices, double time) {
    const LocalVolSlice& slice = slices[slice_at(slices, time / 2)];
    const double deviation = sqrt(variance_at_the_money(slices, 0, time));
    const double middle = vol_at(slice, 0);
    return (std::abs(vol_at(slice, -deviation) - middle) +
            std::abs(vol_at(slice, deviation) - middle)) /
           (2 * middle);
}

}  // namespace

double first_expiry_of(const ResolvedTrade& trade) {
    return std::ranges::min(trade.surfaces, {}, &FittedSurface::first_expiry).first_expiry() /
           trade.market_years;
}

double least_local_vol_steps(double maturity) {
    return std::max(256.0, 52 * maturity);
}

// A step holds its vol, and so misses the skew that builds up within it. docs/market.md
// compares this rule with measurements.
double local_vol_bias(const ResolvedTrade& trade) {
    const double expiry = trade.position.maturity * trade.market_years;
    if (expiry == 0 || trade.surfaces.empty()) return 0;
    double skew = 0;
    for (const FittedSurface& surface : trade.surfaces)
        skew = std::max(skew, skew_to(surface.local_vols(), expiry));
    return skew * longest_step_in(trade.timeline) / trade.position.maturity;
}

// The spot and today move across the shortest smile, which only the first few steps sample.
double local_vol_early_bias(const ResolvedTrade& trade) {
    double most = 0;
    for (const FittedSurface& surface : trade.surfaces) {
        const double early = surface.first_expiry();
        double longest = 0;
        for (const TimelineDate& date : trade.timeline) {
            if ((date.time - date.years) * trade.market_years >= early) break;
            longest = std::max(longest, date.years * trade.market_years / date.substeps);
        }
        const double skew = skew_to(surface.local_vols(), early);
        most = std::max(most, skew * skew * longest / early);
    }
    return std::min(most, 1.0);
}

double local_vol_stretched_years(const ResolvedTrade& trade) {
    const TimelineDate& date = trade.timeline[0];
    return stretched_steps(trade) * date.years / date.substeps;
}

double most_local_vol_time_bump(const ResolvedTrade& trade) {
    return std::min(first_expiry_of(trade) / 10, local_vol_stretched_years(trade) / 4);
}

LocalSteps::LocalSteps(Recorder& recorder, const ResolvedTrade& trade, bool is_rough,
                       LocalVolCells* cells)
    : recorder_(recorder), trade_(trade), is_rough_(is_rough), cells_(cells) {
    const auto steps =
        static_cast<std::size_t>(is_rough ? std::ssize(trade.timeline) : steps_in(trade.timeline));
    std::size_t size = 0;
    for (const FittedSurface& surface : trade.surfaces) {
        const std::size_t slices =
            1 + slice_at(surface.local_vols(), trade.position.maturity * trade.market_years);
        size += std::min(slices, steps) * slice_cells + 16 * steps;
    }
    recorder.reserve(size);
}

WholeCell LocalSteps::pieces_of(std::size_t asset, const Slices& slices, std::size_t slice) {
    const auto [known, is_new] = shared_.try_emplace({asset, &slices[slice]});
    if (!is_new) return known->second;
    known->second = recorder_.share_nodes(slices[slice].vols);
    if (cells_ != nullptr) cells_->slices.push_back({asset, slice, known->second.first});
    return known->second;
}

Period LocalSteps::to_date(std::size_t index, const BumpedMarket& market) {
    using std::numbers::log2e;
    const TimelineDate& date = trade_.timeline[index];
    const int count = is_rough_ ? 1 : date.substeps;
    const double usual = date.years * trade_.market_years / count;
    const double begin = (date.time - date.years) * trade_.market_years;
    const int stretched = index == 0 && market.earlier != 0 ? stretched_steps(trade_) : 0;
    const double extra = stretched > 0 ? market.earlier * trade_.market_years / stretched : 0;
    const auto time_at = [&](int step) {
        return begin + step * usual - std::max(stretched - step, 0) * extra;
    };

    const std::size_t assets = trade_.surfaces.size();
    std::vector<double> grown(assets);  // how much of the growth is in the model price
    for (std::size_t i = 0; i < assets; ++i) grown[i] = market.forwards[i].growth(time_at(0));
    Period period{.model = {}, .steps = {}, .may_have_several_steps = true};
    std::vector<LocalVol> models;  // by run, and then by asset
    std::vector<LocalVol> latest(assets);
    const bool keeps_steps_apart = cells_ != nullptr && trade_.is_continuous;
    for (int step = 0; step < count; ++step) {
        for (std::size_t i = 0; i < assets; ++i) {
            const Slices& slices = market.surfaces[i].local_vols();
            const std::size_t place =
                slice_at(trade_.surfaces[i].local_vols(), begin + (step + 0.5) * usual);
            const LocalVolSlice& slice = slices[place];
            const double years = usual + (step < stretched ? extra : 0);
            latest[i] = {
                .vols = pieces_of(i, slices, place),
                .scale = std::numbers::ln2 / slice.spacing,
                .offset = 1 - (grown[i] + slice.first) / slice.spacing,
                .root_step = sqrt(years_on_slice(slices, place, time_at(step), years)) * log2e,
                .growth = {}};
            if (cells_ != nullptr && !lies_in_slice(slices, place, time_at(step), years)) {
                latest[i].label =
                    LocalVolCells::first_label + static_cast<int>(cells_->steps.size());
                cells_->steps.push_back({i, slopes_of_root(latest[i].root_step, slices, place,
                                                           time_at(step), time_at(step) + years)});
            }
            if (!trade_.is_continuous) continue;
            const double after = market.forwards[i].growth(time_at(step + 1));
            latest[i].growth = (after - std::exchange(grown[i], after)) * log2e;
        }
        if (step == 0 || keeps_steps_apart ||
            !std::equal(latest.rbegin(), latest.rend(), models.rbegin())) {
            models.insert(models.end(), latest.begin(), latest.end());
            period.steps.push_back(0);
        }
        ++period.steps.back();
    }
    period.model = [assets, all = std::move(models)](int asset, std::size_t run) {
        return StepModel{all[run * assets + asset]};
    };
    return period;
}

}  // namespace optmc
