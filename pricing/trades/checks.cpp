#include "pricing/trades/checks.hpp"

#include <cmath>
#include <set>

#include "optmc/names.hpp"
#include "pricing/market/forwards.hpp"
#include "pricing/require.hpp"
#include "pricing/trades/market_index.hpp"

namespace optmc {
namespace {

void check_underlyings(const Trade& trade) {
    const std::size_t count = trade.underlyings.size();
    const Payoff payoff = trade.position.payoff;
    const auto require_count = [&](bool holds, std::string_view allowed) {
        if (!holds) refuse("underlyings", fmt::format("a list of {}", count), allowed);
    };
    require_count(count <= max_trade_underlyings, "at most 1000 underlyings");
    require_count(payoff != Payoff::spread || count == 2, "two underlyings for a spread");
    if (count == 0) return;
    require_count(
        count == 1 || trade.contract || is_contract(payoff),
        fmt::format("one for the payoff {}, or a payoff such as basket", name_of(payoff)));
    require_count(trade.underlying.empty(), "either it or one underlying");
    std::set<std::string_view> seen;
    for (const std::string& name : trade.underlyings) {
        if (!seen.insert(name).second)
            refuse("underlyings", fmt::format("'{}' twice", name), "each underlying once");
    }
    refuse_own_market_fields(trade.position);
}

void refuse_if_unused(bool is_unused, const char* field, std::string_view users) {
    if (!is_unused) return;
    throw InputError({.code = "unused",
                      .field = field,
                      .message = fmt::format("is used only by {}: leave it out", users)});
}

void check_summary(const Trade& trade) {
    const Payoff payoff = trade.contract ? Payoff::contract : trade.position.payoff;
    const bool averages = has_average(payoff);
    const char* const averagers = "asian, asian-geometric and average-strike";
    refuse_if_unused(trade.knocked && payoff != Payoff::barrier, "knocked", "a barrier");
    refuse_if_unused(trade.fixings_done && !averages, "fixings_done", averagers);
    refuse_if_unused(trade.average_so_far && !averages, "average_so_far", averagers);
    refuse_if_unused(!trade.extreme.empty() && payoff < Payoff::barrier, "extreme",
                     "a payoff that watches the lowest or the highest price");
    if (trade.average_so_far && !trade.fixings_done)
        refuse_missing("fixings_done", "the number of prices in average_so_far");
    const std::uint32_t done = trade.fixings_done.value_or(0);
    require(done <= max_steps, "fixings_done", done, "a whole number from 0 to 100000");
    if (done > 0) {
        if (!trade.average_so_far)
            refuse_missing("average_so_far", "the average of the prices that have been fixed");
        const double average = trade.average_so_far.value_or(0);
        require(
            std::abs(average) <= 1e100 && (average > 0 || trade.position.model == Model::bachelier),
            "average_so_far", average, "a price above 0");
    }
    if (has_summary(trade) && trade.start > 0.0) {
        refuse("start", "a future start beside the trade's past", "one of the two");
    }
}

}  // namespace

bool has_average(Payoff payoff) {
    return payoff == Payoff::asian || payoff == Payoff::asian_geometric ||
           payoff == Payoff::average_strike;
}

bool has_summary(const Trade& trade) {
    return trade.knocked || !trade.extreme.empty() || trade.fixings_done;
}

void check_members(const Trade& trade) {
    check_underlyings(trade);
    check_summary(trade);
    require(trade.rebate >= 0 && trade.rebate <= 1e100, "rebate", trade.rebate,
            "an amount of 0 or more");
    refuse_if_unused(trade.rebate != 0 && trade.position.payoff != Payoff::barrier &&
                         !is_contract(trade.position.payoff) && !trade.contract,
                     "rebate", "a barrier");
    if (const std::optional<double> start = trade.start) {
        require(*start >= -1000 && (*start <= 0 || !(*start > trade.position.maturity - same_time)),
                "start", fmt::format("a day {:.6g} years from today", *start),
                "one before the expiry");
    }
}

}  // namespace optmc
