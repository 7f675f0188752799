// Runs a contract on one path of given prices, in two ways that share only the parser.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "optmc/trade.hpp"
#include "pricing/contracts/tracer.hpp"

namespace optmc::test {

using Amounts = std::vector<double>;

struct PathDate {
    double time = 0;
    std::set<std::string> due{};  // the schedules that have this date
    std::vector<double> spot{};   // by asset
};

struct OnePath {
    ContractInputs inputs{.terms = {}, .initial = {100}, .largest_payment = 1e100};
    std::vector<double> today{100};
    std::vector<PathDate> dates{};
};

// A path of one asset with a date each year, the last of which is the expiry.
OnePath yearly(const std::vector<double>& prices);

// The same for several assets, which each start at 100. The prices are by date, then by asset.
OnePath of_assets(const std::vector<Amounts>& prices);

OnePath given(OnePath path, std::map<std::string, Amounts> terms, double sign = 1);

// The trade's terms and dates. The prices on the dates are left empty.
OnePath path_of(const Trade& trade, const MarketData& market);

// One run of a block, with the extremes as they are under discrete monitoring.
struct BlockRun {
    std::size_t date;
    std::size_t block;
    int count;
    std::vector<double> low;
    std::vector<double> high;
};

std::vector<BlockRun> block_runs(const Contract& contract, const OnePath& path);

struct PathOutcome {
    std::vector<double> paid{};  // by date
    int stopped_on = -1;
    std::size_t fault_line = 0;

    [[nodiscard]] double total() const;
};

// The program has one loop over the dates, which draws the prices.
Recording recorded(const Contract& contract, const OnePath& path, int most_unrolled = 4);
PathOutcome traced_outcome(const Contract& contract, const OnePath& path, int most_unrolled = 4);

// Walks the tree with plain numbers, real branches and the standard library's functions.
PathOutcome naive_outcome(const Contract& contract, const OnePath& path);

}  // namespace optmc::test
