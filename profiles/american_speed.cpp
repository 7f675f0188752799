// Times the formulas of early exercise on one core, for american_speed.py.
//
// Usage: american_speed FILE. A line of the file has an option struck at 100: its sign, spot, rate,
// yield, vol and days; its Bermudan dates, or 0 for an American; whether to find its Greeks; and a
// quarterly dividend with the day of the first, under the model `spot`.
// Prints the least processor time of three runs, in seconds, and then each price.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <stdexcept>

#include "pricing/trades/formula.hpp"

namespace {

using namespace optmc;

struct Job {
    Trade trade;
    bool with_greeks = false;
};

std::vector<Job> read_jobs(std::ifstream file, MarketData& market) {
    std::vector<Job> jobs;
    for (int sign = 0; file >> sign;) {
        Job& job = jobs.emplace_back();
        Position& position = job.trade.position;
        int days = 0;
        std::uint32_t dates = 0;
        double dividend = 0;
        int day = 0;
        file >> position.spot >> position.rate >> position.dividend >> position.vol >> days >>
            dates >> job.with_greeks >> dividend >> day;
        position.type = sign > 0 ? OptionType::call : OptionType::put;
        position.strike = 100;
        position.maturity = days / 365.0;
        position.exercise = dates > 0 ? Exercise::bermudan : Exercise::american;
        if (dates > 0) position.steps = dates;
        if (dividend == 0) continue;
        Underlying& stock = market.underlyings.emplace_back();
        stock.name = job.trade.underlying = std::to_string(jobs.size());
        job.trade.dividend_model = DividendModel::spot;
        for (; day < days; day += 91) stock.cash_dividends.push_back({day / 365.0, dividend});
    }
    return jobs;
}

}  // namespace

int main(int count, char** words) try {
    if (count != 2) throw std::runtime_error("usage: american_speed FILE");
    MarketData data;
    const std::vector<Job> jobs = read_jobs(std::ifstream(words[1]), data);
    const MarketIndex market(data);
    std::vector<double> prices;
    double least = 1e300;
    for (int run = 0; run < 3; ++run) {
        prices.clear();
        const std::clock_t start = std::clock();
        for (const auto& [trade, with_greeks] : jobs) {
            const std::optional<FormulaFigures> figures = formula_of(trade, market, with_greeks);
            if (!figures || figures->greeks.has_value() != with_greeks)
                throw std::runtime_error("an option has no formula");
            prices.push_back(figures->price);
        }
        least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
    fmt::print("{}\n{}\n", least, fmt::join(prices, "\n"));
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
