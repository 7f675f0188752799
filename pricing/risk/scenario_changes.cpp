#include "pricing/risk/scenario_changes.hpp"

#include <algorithm>
#include <random>

#include "pricing/market/named.hpp"

namespace optmc {
namespace {

constexpr double spot_deviations = 5.5;  // each way, that a table covers
constexpr double vol_deviations = 4.5;
constexpr std::array stretches{0.9, 1.4, 2.0};

std::size_t inputs_of(const TabledContract& contract) {
    return contract.spot_rows.size() +
           std::ranges::count_if(contract.vol_rows, [](int row) { return row >= 0; });
}

}  // namespace

ScenarioChanges::ScenarioChanges(const RiskPlan& plan, const RiskRequest& request)
    : plan_(plan), history_(std::get_if<History>(&request.moves)) {
    std::size_t most_inputs = 0;
    for (const TabledContract& contract : plan.tabled) {
        if (contract.spot_rows.size() > 1) most_inputs = std::max(most_inputs, inputs_of(contract));
    }
    if (most_inputs > 0) scatter(scattered_count(most_inputs));
    if (history_ == nullptr) return;
    columns_ = places_of(plan.factors().factors, history_->underlyings, "history");
    sorted_growths_.resize(plan.moves().rows());
    for (const TabledContract& contract : plan.tabled) {
        std::vector<double>& growths = sorted_growths_[contract.spot_rows[0]];
        if (!growths.empty()) continue;
        for (const double move : past_moves(contract.spot_rows[0])) growths.push_back(exp2(move));
        std::ranges::sort(growths);
    }
}

std::span<const double> ScenarioChanges::past_moves(int row) const {
    const Moves& moves = plan_.moves();
    return std::span{moves.history}.subspan(row * moves.scenarios, moves.scenarios);
}

MarketChange ScenarioChanges::of(const TabledContract& contract, std::span<const double> moves) {
    MarketChange change = contract.trade->unmoved(contract.years);
    for (std::size_t i = 0; contract.years > 0 && i < change.assets.size(); ++i) {
        change.assets[i].growth = exp2(moves[contract.spot_rows[i]]);
        if (contract.vol_rows[i] >= 0)
            change.assets[i].vol_ratio = exp2(moves[contract.vol_rows[i]]);
    }
    return change;
}

MarketChange ScenarioChanges::replayed(const TabledContract& contract,
                                       std::uint64_t scenario) const {
    MarketChange change = contract.trade->unmoved(contract.years);
    const std::size_t width = history_->underlyings.size();
    for (std::size_t i = 0; contract.years > 0 && i < change.assets.size(); ++i) {
        AssetChange& asset = change.assets[i];
        asset.growth = exp2(past_moves(contract.spot_rows[i])[scenario]);
        if (contract.vol_rows[i] >= 0)
            asset.vol_ratio = exp2(past_moves(contract.vol_rows[i])[scenario]);
        const double* const closes =
            &history_->closes[scenario * width +
                              columns_[plan_.moves().row(contract.spot_rows[i]).name]];
        for (int day = 1; day < trading_day_of(contract.years); ++day)
            asset.way.push_back(closes[day * width] / closes[0]);
    }
    return change;
}

bool ScenarioChanges::touch_and_return(const TabledContract& contract) const {
    const double barrier = contract.trade->barrier_growth().value();
    // A dividend on the way moves the barrier, in terms of the growth.
    const bool pays = !contract.trade->assets()[0]
                           .forwards_to(contract.years * contract.trade->trade().market_years)
                           .dividends.empty();
    const auto touches = [&](double growth) {
        return barrier > 1 ? growth >= barrier : growth <= barrier;
    };
    for (std::uint64_t scenario = 0; scenario < plan_.moves().scenarios; ++scenario) {
        const AssetChange asset = replayed(contract, scenario).assets[0];
        if ((pays && !asset.way.empty()) ||
            (!touches(asset.growth) && std::ranges::any_of(asset.way, touches)))
            return true;
    }
    return false;
}

Pair<double> ScenarioChanges::span_of(int row, double deviations) const {
    const Moves::Row& moved = plan_.moves().row(row);
    if (history_ == nullptr)
        return {moved.mean - deviations * moved.deviation,
                moved.mean + deviations * moved.deviation};
    const auto [least, most] = std::ranges::minmax(past_moves(row));
    return {least, most};
}

TableRange ScenarioChanges::range_of(const TabledContract& contract) const {
    const int row = contract.spot_rows[0];
    const auto [low, high] = span_of(row, spot_deviations);
    TableRange range{.moves = {low - 1e-4, high + 1e-4}, .kink = contract.trade->barrier_growth()};
    if (history_ != nullptr) range.growths = sorted_growths_[row];
    if (contract.vol_rows[0] < 0) return range;
    const auto [least, most] = span_of(contract.vol_rows[0], vol_deviations);
    range.vol_moves = {std::clamp(least, -2 * largest_vol_move, largest_vol_move),
                       std::clamp(most, -2 * largest_vol_move, largest_vol_move)};
    return range;
}

std::size_t ScenarioChanges::scattered_count(std::size_t rows) {
    return std::max(std::clamp<std::size_t>(24 * rows, 144, 768), 2 * rows);
}

// The points come in opposite pairs. They do not depend on the job's seed.
void ScenarioChanges::scatter(std::size_t count) {
    const RiskView view = plan_.view();
    std::mt19937 words;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same points in every run
    const auto uniform = [&] { return (static_cast<double>(words()) + 0.5) * 0x1p-32; };
    std::vector<double> normals(plan_.moves().normals);
    std::vector<double> moves(view.rows);
    while (scattered_.size() < count) {
        if (history_ != nullptr) {
            const auto scenario =
                static_cast<std::uint64_t>(uniform() * static_cast<double>(view.scenarios));
            for (int row = 0; row < view.rows; ++row) moves[row] = view.past_move(row, scenario);
        }
        for (double& normal : normals) normal = normal_quantile(uniform());
        for (int band = 0; band < view.band_count; ++band) {
            view.move_band<double>(
                band, [&](std::uint32_t i) { return normals[i]; },
                [&](int row, double move) { moves[row] = move; });
        }
        const double stretch = stretches[scattered_.size() / 2 % stretches.size()];
        for (const double factor : {stretch, -stretch}) {
            std::vector<double>& point = scattered_.emplace_back(moves);
            for (int row = 0; row < view.rows; ++row) {
                const double mean = plan_.moves().row(row).mean;
                point[row] = mean + factor * (point[row] - mean);
            }
        }
    }
}

std::vector<std::vector<double>> ScenarioChanges::scattered(std::span<const int> rows) const {
    std::vector<std::vector<double>> points;
    const auto add = [&](auto move_in) {
        std::vector<double>& point = points.emplace_back();
        for (const int row : rows) point.push_back(move_in(row));
    };
    for (std::size_t k = 0; k < scattered_count(rows.size()); ++k)
        add([&](int row) { return scattered_[k][row]; });
    std::vector<std::ptrdiff_t> extremes;
    for (std::size_t i = 0; history_ != nullptr && i < rows.size(); ++i) {
        const std::span<const double> past = past_moves(rows[i]);
        const auto [least, most] = std::ranges::minmax_element(past);
        extremes.insert(extremes.end(), {least - past.begin(), most - past.begin()});
    }
    std::ranges::sort(extremes);
    extremes.erase(std::unique(extremes.begin(), extremes.end()), extremes.end());
    for (const std::ptrdiff_t scenario : extremes)
        add([&](int row) { return past_moves(row)[scenario]; });
    return points;
}

}  // namespace optmc
