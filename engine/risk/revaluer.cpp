#include "engine/risk/revaluer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "engine/results/run_info.hpp"
#include "engine/run/exchange.hpp"
#include "pricing/trades/formula.hpp"
#include "rng/sobol.hpp"

namespace optmc {
namespace {

constexpr std::size_t most_at_once = 1 << 14;
constexpr std::size_t most_surfaces_at_once = 512;  // each has a fit of its own
constexpr double work_of_formula = 2000;
constexpr double seconds_between_reports = 0.2;

[[noreturn]] void rethrow_for_change(const InputError& error, const Revaluer::Wanted& wanted) {
    const AssetChange& first = wanted.change.assets[0];
    Diagnostic placed = error.diagnostic();
    placed.id = wanted.trade->trade().id;
    placed.message.text += fmt::format(
        " (position '{}', revalued with its spot times {:.3g} and its vol times {:.3g})", placed.id,
        first.growth, first.vol_ratio);
    throw InputError(std::move(placed));
}

}  // namespace

struct Revaluer::Waiting {
    std::size_t index = 0;
    std::unique_ptr<const ChangedTrade> changed{};
    std::optional<double> least{};                            // what exercise on the way would give
    std::tuple<std::uint64_t, std::uint64_t, bool> effort{};  // paths, training paths, fits Sobol
    double work = 0;
    const HeldTrade* warned_of = nullptr;
};

Revaluer::Revaluer(const Settings& settings, Ranks& ranks, cpu::Threads threads,
                   PriceOnMarkets price)
    : settings_(settings), ranks_(ranks), threads_(threads), price_(std::move(price)) {}

double Revaluer::work_of(const HeldTrade& trade, bool by_formula, std::uint64_t paths) {
    return by_formula ? work_of_formula
                      : static_cast<double>(trade.draws()) * static_cast<double>(paths);
}

void Revaluer::expect(double work) {
    expected_work_ = work;
    work_done_ = 0;
    clock_ = {};
    reported_at_ = -seconds_between_reports;
}

std::vector<Diagnostic> Revaluer::warnings() const {
    std::vector<Diagnostic> all = of_trades_.warnings();
    all.insert(all.end(), of_runs_.begin(), of_runs_.end());
    return all;
}

void Revaluer::keep_warnings(const HeldTrade& trade, const Valuation& priced) {
    const std::string& id = trade.trade().id;
    for (const Diagnostic& warning : priced.diagnostics) {
        if (std::ranges::count(trade.warnings(), warning.code, &Diagnostic::code) == 0)
            of_trades_.add(warning, id, fmt::format("in a simulation of position '{}' today", id));
    }
}

bool Revaluer::goes_on(const Progress& of_simulation) {
    const double now = clock_.seconds();
    if (!settings_.on_progress || now < reported_at_ + seconds_between_reports) return true;
    reported_at_ = now;
    const double done =
        std::min((work_done_ + work_in_hand_ * of_simulation.share_done) / expected_work_, 0.999);
    return settings_.on_progress({.share_done = done,
                                  .seconds = now,
                                  .paths_per_second = of_simulation.paths_per_second,
                                  .seconds_left = done > 0 ? now * (1 - done) / done : 0});
}

std::vector<Revalued> Revaluer::values(std::size_t count,
                                       const std::function<Wanted(std::size_t)>& wanted,
                                       Generator generator, std::uint64_t seed) {
    std::vector<Revalued> values(count);
    const auto begin = [&](std::size_t index, Waiting& waiting) {
        const Wanted own = wanted(index);
        try {
            ChangedTrade changed = own.trade->after(own.change);
            Revalued& found = values[index];
            found = {.value = changed.paid, .has_least_vol = changed.has_least_vol};
            if (changed.is_over) return;
            const std::optional<double> least = own.trade->exercise_value(own.change);
            if (const auto formula = own.by_formula
                                         ? formula_of(changed.trade, changed.index(), false)
                                         : std::nullopt) {
                found.value += std::max(formula->price, least.value_or(formula->price));
                return;
            }
            // Steps that depend on the market may be a few more than today's.
            waiting = {
                index,
                std::make_unique<const ChangedTrade>(std::move(changed)),
                least,
                {own.paths, own.training_paths, 2 * own.trade->draws() <= sobol_max_dimensions},
                work_of(*own.trade, false, own.paths),
                own.keeps_warnings ? own.trade : nullptr};
        } catch (const InputError& error) {
            rethrow_for_change(error, own);
        }
    };
    for (std::size_t first = 0; first < count;) {
        std::vector<Waiting> waiting;
        bool stops = false;
        all_or_none(ranks_, [&] { stops = !goes_on(); });
        if (on_any_rank(ranks_, stops)) throw RevaluationStopped();
        all_or_none(ranks_, [&] {
            const auto has_surface = [](const Waiting& one) {
                return std::ranges::any_of(
                    one.changed->market.underlyings,
                    [](const Underlying& row) { return row.vols.has_value(); });
            };
            for (const std::size_t end = std::min(count, first + most_at_once);
                 first < end && std::ranges::none_of(waiting, has_surface);) {
                std::vector<Waiting> some(std::min(end - first, most_surfaces_at_once));
                threads_.for_each_slow(some.size(),
                                       [&](std::size_t i) { begin(first + i, some[i]); });
                first += some.size();
                work_done_ += work_of_formula * static_cast<double>(some.size());
                for (Waiting& one : some) {
                    if (one.changed) waiting.push_back(std::move(one));
                }
            }
        });
        simulate(waiting, {.seed = seed, .generator = generator}, values);
    }
    return values;
}

void Revaluer::simulate(std::vector<Waiting>& waiting, Settings settings,
                        std::vector<Revalued>& values) {
    const Generator preferred = settings.generator;
    settings.confidence.clear();
    settings.backend = settings_.backend;
    settings.threads = settings_.threads;
    settings.isa = settings_.isa;
    settings.gpus = settings_.gpus;
    settings.block_size = settings_.block_size;
    settings.grid_size = settings_.grid_size;
    settings.verify = settings_.verify;
    settings.on_progress = [&](const Progress& own) { return goes_on(own); };

    std::ranges::stable_sort(waiting, {}, &Waiting::effort);
    for (auto first = waiting.begin(); first != waiting.end();) {
        const std::span alike(
            first, std::ranges::upper_bound(waiting, first->effort, {}, &Waiting::effort));
        const auto [paths, training_paths, fits_sobol] = first->effort;
        settings.paths = paths;
        settings.training_paths = training_paths;
        settings.generator =
            preferred == Generator::sobol && !fits_sobol ? Generator::mt19937 : preferred;
        std::vector<Trade> trades;
        std::vector<MarketIndex> markets;
        all_or_none(ranks_, [&] {
            for (const Waiting& one : alike) {
                trades.push_back(one.changed->trade);
                markets.push_back(one.changed->index());
                work_in_hand_ += one.work;
            }
        });
        const BatchResult result = price_(trades, markets, settings);
        if (result.run.ending != Ending::finished) throw RevaluationStopped();
        runs_ = runs_ ? added(*runs_, result.run) : result.run;
        for (const Diagnostic& warning : result.diagnostics) {
            if (std::ranges::count(of_runs_, warning.code, &Diagnostic::code) == 0)
                of_runs_.push_back(warning);
        }
        work_done_ += std::exchange(work_in_hand_, 0);
        for (const Valuation& priced : result.positions) {
            Revalued& found = values[first->index];
            found.value += std::max(priced.price, first->least.value_or(priced.price));
            found.std_error = priced.std_error.value_or(0);
            if (first->warned_of != nullptr) keep_warnings(*first->warned_of, priced);
            ++first;
        }
    }
}

}  // namespace optmc
