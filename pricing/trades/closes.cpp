#include "pricing/trades/closes.hpp"

#include <cmath>

#include "pricing/market/forwards.hpp"
#include "pricing/require.hpp"

namespace optmc {

Closes::Closes(const Trade& trade, const MarketIndex& market, std::vector<const Underlying*> rows)
    : trade_(trade), market_(market), rows_(std::move(rows)) {}

int Closes::day_of(double time) const {
    if (const Elapsed* const elapsed = market_.elapsed()) time += elapsed->years;
    return static_cast<int>(std::round(time * trade_.market_years * 365));
}

const std::map<int, double>& Closes::by_day(std::size_t asset) const {
    const auto [known, is_new] = by_day_.try_emplace(asset);
    const Underlying* const row = rows_[asset];
    if (!is_new || row == nullptr) return known->second;
    for (const auto& [time, price] : row->fixings) {
        const auto refuse_fixing = [&, time = time, price = price](std::string_view allowed) {
            refuse("fixings",
                   fmt::format("{} for '{}' on {}", price, row->name, market_.date_at(time)),
                   allowed);
        };
        require(time >= -1000 && time <= same_time, "fixings", time, "times from -1000 years to 0");
        if (!(std::abs(price) <= 1e100) ||
            (price <= 0 && trade_.position.model != Model::bachelier))
            refuse_fixing("a price above 0");
        if (known->second.emplace(std::round(time * 365), price).first->second != price)
            refuse_fixing("one close a day");
    }
    return known->second;
}

std::optional<double> Closes::find(std::size_t asset, double time) const {
    const Elapsed* const elapsed = market_.elapsed();
    if (elapsed != nullptr && elapsed->holds(time))
        return elapsed->closes[asset][elapsed->day_of(time)];
    const std::map<int, double>& closes = by_day(asset);
    if (const auto found = closes.find(day_of(time)); found != closes.end()) return found->second;
    if (elapsed == nullptr || time < -elapsed->years - same_time) return std::nullopt;
    return elapsed->closes[asset][0];
}

double Closes::on(std::size_t asset, double time, std::string_view or_else) const {
    if (const std::optional<double> close = find(asset, time)) return *close;
    const std::string whose =
        rows_[asset] != nullptr ? fmt::format("'{}'", rows_[asset]->name) : "the underlying";
    throw InputError(
        {.code = "missing",
         .field = "fixings",
         .message = fmt::format("{} has no close on {}, which is in the trade's past: add it{}{}",
                                whose, market_.date_at(day_of(time) / 365.0),
                                or_else.empty() ? "" : ", or give ", or_else)});
}

std::vector<double> Closes::between(std::size_t asset, double from, double to) const {
    const std::map<int, double>& closes = by_day(asset);
    std::vector<double> prices;
    for (auto one = closes.upper_bound(day_of(from));
         one != closes.end() && one->first <= day_of(to); ++one)
        prices.push_back(one->second);
    return prices;
}

std::span<const double> Closes::elapsed_between(std::size_t asset, double from, double to) const {
    const Elapsed* const elapsed = market_.elapsed();
    if (elapsed == nullptr || to < std::max(from, -elapsed->years) - same_time) return {};
    const std::size_t first = elapsed->day_of(from);
    return std::span{elapsed->closes[asset]}.subspan(first, elapsed->day_of(to) + 1 - first);
}

std::optional<Diagnostic> Closes::gap_since(std::size_t asset, double time) const {
    if (market_.elapsed() != nullptr) return std::nullopt;
    constexpr int week = 7;
    const std::map<int, double>& closes = by_day(asset);
    int day = day_of(time);
    auto next = closes.upper_bound(day);
    while (next != closes.end() && next->first <= day + week) day = next++->first;
    if (day >= -week) return std::nullopt;
    return Diagnostic{.code = "fixings-gap",
                      .field = "fixings",
                      .message = fmt::format(
                          "'{}' is watched continuously, but has no close for over a week after "
                          "{}: a high or a low in that time is missed",
                          rows_[asset]->name, market_.date_at(day / 365.0))};
}

std::optional<Diagnostic> Closes::other_unit(std::size_t asset, double spot) const {
    const std::map<int, double>& closes = by_day(asset);
    if (closes.empty() || trade_.position.model == Model::bachelier) return std::nullopt;
    const auto [day, close] = *closes.rbegin();
    if (close <= 10 * spot && spot <= 10 * close) return std::nullopt;
    return Diagnostic{
        .code = "doubtful-unit",
        .field = "fixings",
        .message = fmt::format("'{}' closed at {} on {}, but its spot is {}: check "
                               "that they are in one unit",
                               rows_[asset]->name, close, market_.date_at(day / 365.0), spot)};
}

}  // namespace optmc
