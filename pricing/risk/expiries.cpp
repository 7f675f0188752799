#include "pricing/risk/expiries.hpp"
#include "pricing/market/named.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

namespace optmc {
namespace {

// A bound on a scenario's normals and on its moves, so that a group of scenarios fits in memory.
constexpr std::size_t most_rows = 250'000;

// Each time costs a draw of the moves. A day has at most two expiries, and a trading day is 1.45
// days.
std::size_t most_times_in(const Moves& moves, std::uint32_t horizon_days) {
    return std::min<std::size_t>(250 + 3 * horizon_days, most_rows / moves.underlyings.size());
}

template <class Value, class Order = std::less<>>
std::vector<Value> distinct(std::vector<Value> values, Order order = {}) {
    std::ranges::sort(values, order);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
}

// The distinct times of the expiries, the latest first.
std::vector<double> times_of(std::span<const Expiry> expiries) {
    std::vector<double> times;
    for (const Expiry& expiry : expiries) {
        if (expiry.share < 1) times.push_back(expiry.share);
    }
    return distinct(std::move(times), std::greater{});
}

// Puts each expiry off to the end of its part of the horizon, unless it has only just begun that
// part, as a maturity typed to a few digits may have.
void round_up(std::vector<Expiry>& expiries, double parts) {
    for (Expiry& expiry : expiries) {
        expiry.share = std::max(std::ceil(expiry.share * parts - 0.01), 1.0) / parts;
    }
}

// Gives each expiry its row, and returns the new rows' expiries in order.
std::vector<Expiry> number_rows(const Moves& moves, std::vector<Expiry> expiries,
                                std::uint32_t horizon_days, ExpiryRows& found) {
    const std::size_t most_times = most_times_in(moves, horizon_days);
    if (times_of(expiries).size() >= most_times) {
        round_up(expiries, static_cast<double>(most_times));
        found.grain = 1 / static_cast<double>(most_times);
    }
    std::vector<Expiry> added = distinct(expiries);
    std::erase_if(added, [](const Expiry& expiry) { return expiry.share >= 1; });
    for (const Expiry& expiry : expiries) {
        const auto place = std::lower_bound(added.begin(), added.end(), expiry) - added.begin();
        found.rows.push_back(expiry.share >= 1
                                 ? expiry.underlying
                                 : static_cast<int>(std::ssize(moves.underlyings) + place));
    }
    return added;
}

}  // namespace

// Given a Brownian motion at time b, its value at a < b has mean a / b of that, and variance
// a (b - a) / b. Every band takes the same normals at the same time, which correlates them.
ExpiryRows add_expiries(Moves& moves, std::span<const Expiry> expiries,
                        std::uint32_t horizon_days) {
    ExpiryRows found;
    const std::vector<Expiry> added =
        number_rows(moves, {expiries.begin(), expiries.end()}, horizon_days, found);
    const std::vector<double> times = times_of(added);
    const auto step_at = [&](double time) {
        return static_cast<std::uint32_t>(std::ranges::lower_bound(times, time, std::greater{}) -
                                          times.begin());
    };
    std::uint32_t normals_a_step = 0;
    for (const Expiry& expiry : added) {
        Band& band = moves.bands[expiry.underlying / band_size];
        band.steps = std::max(band.steps, step_at(expiry.share) + 1);
        normals_a_step = std::max(normals_a_step, band.normals);
    }
    for (Band& band : moves.bands) {
        band.first_step = static_cast<std::uint32_t>(moves.bridge.size());
        for (std::uint32_t k = 0; k < band.steps; ++k) {
            const double later = k == 0 ? 1 : times[k - 1];
            BridgeStep step{.shrink = times[k] / later,
                            .spread = sqrt(times[k] / later * (later - times[k])),
                            .first_normal = moves.normals + k * normals_a_step,
                            .rows = {}};
            step.rows.fill(-1);
            moves.bridge.push_back(step);
        }
    }
    moves.normals += static_cast<int>(times.size() * normals_a_step);

    for (const auto& [underlying, share] : added) {
        const Band& band = moves.bands[underlying / band_size];
        moves.bridge[band.first_step + step_at(share)].rows[underlying % band_size] =
            static_cast<int>(moves.rows());
        const Moves::Row& whole = moves.underlyings[underlying];
        const double mean = whole.mean * share;
        const double deviation = whole.deviation * sqrt(share);
        moves.later_rows.push_back({whole.name, mean, deviation, mean + 8 * deviation});
    }
    return found;
}

ExpiryRows add_expiries(Moves& moves, std::span<const Expiry> expiries, const History& history,
                        const std::vector<std::string>& names, std::uint32_t horizon_days) {
    std::vector<Expiry> closes(expiries.begin(), expiries.end());
    round_up(closes, horizon_days);
    const std::vector<std::size_t> columns = places_of(names, history.underlyings, "history");
    ExpiryRows found;
    for (const auto& [underlying, share] :
         number_rows(moves, std::move(closes), horizon_days, found)) {
        Moves::Row row = moves.underlyings[underlying];
        const auto days = static_cast<std::size_t>(std::ceil(share * horizon_days - 1e-9));
        std::vector<double> past = log_returns(history, columns[row.name], days);
        past.resize(moves.scenarios);
        for (double& move : past) move *= std::numbers::log2e;
        row.deviation *= sqrt(share);
        row.highest = std::ranges::max(past);
        moves.later_rows.push_back(row);
        moves.history.insert(moves.history.end(), past.begin(), past.end());
    }
    return found;
}

}  // namespace optmc
