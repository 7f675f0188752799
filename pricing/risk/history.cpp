// Reads moves from a history of closing prices, to replay them or to estimate factors from them.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "pricing/float_mode.hpp"
#include "pricing/market/dot.hpp"
#include "pricing/market/named.hpp"
#include "pricing/require.hpp"
#include "pricing/risk/moves.hpp"

namespace optmc {
namespace {

constexpr double largest_growth = 1e6;

std::size_t days_of(const History& history, std::size_t fewest) {
    const std::size_t width = history.underlyings.size();
    require(width > 0 && history.closes.size() % width == 0, "history",
            fmt::format("a list of {} closes for {} underlyings", history.closes.size(), width),
            "one close for each underlying on each day");
    const std::size_t days = history.closes.size() / width;
    require(days >= fewest, "history", fmt::format("a history of {} day(s)", days),
            fmt::format("at least {}", fewest));
    return days;
}

}  // namespace

std::vector<double> log_returns(const History& history, std::size_t column, std::size_t span) {
    const std::size_t width = history.underlyings.size();
    const auto close = [&](std::size_t day) { return history.closes[day * width + column]; };
    std::vector<double> returns;
    for (std::size_t day = 0; day < history.closes.size() / width; ++day) {
        const auto refuse_it = [&](const char* allowed) {
            refuse("history",
                   fmt::format("a close of {} for '{}' on day {}", close(day),
                               history.underlyings[column], day + 1),
                   allowed);
        };
        if (!(close(day) > 0 && std::isfinite(close(day)))) refuse_it("a price above 0");
        if (day < span) continue;
        const double growth = close(day) / close(day - span);
        if (growth > largest_growth || growth < 1 / largest_growth) {
            refuse_it("prices that move by less than a factor of a million");
        }
        returns.push_back(ln(growth) + 0.0);
    }
    return returns;
}

Factors estimate_factors(const History& history) {
    const DefaultFloatMode mode;
    const std::size_t count = days_of(history, 3) - 1;
    const std::size_t size = places_of(history.underlyings, history.underlyings, "history").size();
    Factors factors{.correlations = std::vector<double>(size * size, 1)};
    // Each underlying's centred returns, scaled to length 1 unless they are all 0.
    std::vector<std::vector<double>> directions;
    for (std::size_t i = 0; i < size; ++i) {
        std::vector<double>& returns = directions.emplace_back(log_returns(history, i, 1));
        const double mean =
            std::accumulate(returns.begin(), returns.end(), 0.0) / static_cast<double>(count);
        for (double& value : returns) value -= mean;
        const double length = sqrt(dot(returns.data(), returns.data(), count));
        for (double& value : returns) value = length == 0 ? 0 : value / length;
        factors.factors.push_back(
            {.underlying = history.underlyings[i],
             .vol = length * sqrt(trading_days_a_year / static_cast<double>(count - 1))});
        for (std::size_t j = 0; j < i; ++j) {
            factors.correlations[i * size + j] = factors.correlations[j * size + i] =
                std::clamp(dot(returns.data(), directions[j].data(), count), -1.0, 1.0);
        }
    }
    return factors;
}

Moves moves_from(const History& history, const std::vector<std::string>& names,
                 std::uint32_t horizon_days) {
    const std::vector<std::size_t> columns = places_of(names, history.underlyings, "history");
    Moves moves;
    moves.scenarios = days_of(history, horizon_days + 1) - horizon_days;
    for (std::size_t name = 0; name < names.size(); ++name) {
        std::vector<double> past = log_returns(history, columns[name], horizon_days);
        for (double& move : past) move *= std::numbers::log2e;
        const double square =
            dot(past.data(), past.data(), past.size()) / static_cast<double>(past.size());
        moves.underlyings.push_back(
            {.name = name, .deviation = sqrt(square), .highest = std::ranges::max(past)});
        moves.history.insert(moves.history.end(), past.begin(), past.end());
    }
    return moves;
}

}  // namespace optmc
