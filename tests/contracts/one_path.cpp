#include "tests/contracts/one_path.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "pricing/program/evaluate.hpp"
#include "pricing/program/simplify.hpp"

namespace optmc::test {

OnePath yearly(const std::vector<double>& prices) {
    OnePath path;
    for (const double price : prices) {
        path.dates.push_back({static_cast<double>(path.dates.size() + 1), {"dates"}, {price}});
    }
    path.dates.back().due.insert("expiry");
    return path;
}

OnePath of_assets(const std::vector<Amounts>& prices) {
    OnePath path = yearly(Amounts(prices.size()));
    path.inputs.initial = path.today = Amounts(prices[0].size(), 100);
    for (std::size_t date = 0; date < prices.size(); ++date) path.dates[date].spot = prices[date];
    return path;
}

OnePath given(OnePath path, std::map<std::string, Amounts> terms, double sign) {
    path.inputs.terms = std::move(terms);
    path.inputs.sign = sign;
    return path;
}

OnePath path_of(const Trade& trade, const MarketData& market) {
    const Position& position = trade.position;
    OnePath path{.today = {}};
    for (const Underlying& asset : market.underlyings) path.today.push_back(asset.spot);
    path.inputs.initial = trade.initial.empty() ? path.today : trade.initial;
    path.inputs.sign = position.type == OptionType::call ? 1 : -1;
    path.inputs.terms = trade.terms;
    path.inputs.terms["strike"] = {position.strike};
    path.inputs.terms["weights"] = trade.weights;

    std::map<long long, PathDate> dates;  // by a time that is rounded, so that equal ones meet
    const auto add = [&](const std::string& schedule, double time) {
        PathDate& date = dates[std::llround(time * 1e7 + 0.123)];
        date.time = time;
        date.due.insert(schedule);
    };
    for (const double time : trade.dates) add("dates", time);
    for (std::uint32_t step = 1; step <= position.steps.value_or(0); ++step) {
        add("dates", position.maturity * step / position.steps.value_or(1));
    }
    for (const ContractTerm& term : trade.contract.value().terms()) {
        if (!term.is_schedule) continue;
        for (const double time : trade.terms.at(term.name)) add(term.name, time);
    }
    add("expiry", position.maturity);
    for (const auto& entry : dates) path.dates.push_back(entry.second);
    return path;
}

std::vector<BlockRun> block_runs(const Contract& contract, const OnePath& path) {
    const std::vector<BlockOutline> blocks = blocks_of(contract);
    std::vector<BlockRun> next(blocks.size(), {0, 0, 1, path.today, path.today});
    std::vector<BlockRun> runs;
    for (std::size_t date = 0; date < path.dates.size(); ++date) {
        const auto& [time, due, spot] = path.dates[date];
        for (std::size_t block = 0; block < blocks.size(); ++block) {
            BlockRun& run = next[block];
            for (std::size_t i = 0; due.contains("dates") && i < spot.size(); ++i) {
                run.low[i] = std::min(run.low[i], spot[i]);
                run.high[i] = std::max(run.high[i], spot[i]);
            }
            if (!due.contains(blocks[block].schedule)) continue;
            runs.push_back({date, block, run.count++, run.low, run.high});
            run.low = run.high = spot;
        }
    }
    return runs;
}

double PathOutcome::total() const {
    return std::accumulate(paid.begin(), paid.end(), 0.0);
}

// Channel 0 is the fault. Each date then has one for its payments and one for stopping.
Recording recorded(const Contract& contract, const OnePath& path, int most_unrolled) {
    Recorder recorder(most_unrolled);
    const auto drawn = [&]() -> std::function<Traced(int)> {
        const Array prices(recorder, static_cast<int>(path.today.size()));
        recorder.for_each(prices.size(), [&](int asset) { prices.set(asset, recorder.draw()); });
        return [prices](int asset) { return prices.get(asset); };
    };
    ContractTracer tracer(contract, path.inputs, recorder, {drawn(), {}, {}});
    const std::vector<BlockOutline> blocks = blocks_of(contract);
    std::vector<int> counts(blocks.size());
    recorder.repeat(path.dates.size(), [&](std::size_t row) {
        const PathDate& date = path.dates[row];
        for (std::size_t block = 0; block < blocks.size(); ++block) {
            const bool runs = date.due.contains(blocks[block].schedule);
            recorder.when(runs, [&] {
                const auto [paid, stopped] = tracer.run(
                    block, {drawn(), drawn(), drawn(), date.time, runs ? ++counts[block] : 0});
                const int channel = 1 + 2 * static_cast<int>(row);
                if (blocks[block].pays) recorder.accumulate(channel, paid);
                if (blocks[block].stops) recorder.accumulate(channel + 1, stopped);
            });
        }
        return 1;
    });
    recorder.output(0, tracer.fault());
    return recorder.finish();
}

PathOutcome traced_outcome(const Contract& contract, const OnePath& path, int most_unrolled) {
    std::vector<double> draws = path.inputs.initial;
    for (const BlockRun& run : block_runs(contract, path)) {
        for (const auto* prices : {&path.dates[run.date].spot, &run.low, &run.high}) {
            draws.insert(draws.end(), prices->begin(), prices->end());
        }
    }
    const int dates = static_cast<int>(path.dates.size());
    const std::vector<double> channels =
        evaluate(path_program(recorded(contract, path, most_unrolled)), 1 + 2 * dates,
                 [&](std::size_t draw) { return draws.at(draw); });
    PathOutcome outcome;
    if (channels[0] != 0) {
        outcome.fault_line = fault_at(contract, static_cast<int>(channels[0]) - 1, "").line;
    }
    for (int date = 0; date < dates; ++date) {
        outcome.paid.push_back(channels[1 + 2 * date]);
        if (channels[2 + 2 * date] != 0) outcome.stopped_on = date;
    }
    return outcome;
}

}  // namespace optmc::test
