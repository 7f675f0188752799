// The paths are cut into batches with seeds of their own. A batch values every trade in every
// scenario on the same paths, so the spread of a figure over the batches gives its error.
#include "engine/risk/stress.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "engine/problems/job.hpp"
#include "engine/results/warnings.hpp"
#include "pricing/require.hpp"
#include "pricing/risk/exposure.hpp"
#include "pricing/risk/shocks.hpp"

namespace optmc {
namespace {

constexpr std::size_t batches = 32;
constexpr std::uint64_t fewest_stress_paths = batches * 128;
constexpr std::uint64_t fewest_training_paths = 4096;       // each batch fits a policy of its own
constexpr double most_losses = 2e8;                         // positions times scenarios
constexpr std::uint64_t seed_step = 0x9e37'79b9'7f4a'7c15;  // so that near seeds share no batch

// A total's value in each batch, and the part that is the same in all.
struct BatchSums {
    double exact = 0;
    std::vector<double> by_batch{};

    void add(std::optional<std::size_t> batch, double amount) {
        if (batch) by_batch.resize(batches);
        (batch ? by_batch[*batch] : exact) += amount;
    }

    [[nodiscard]] StressFigure figure() const {
        const double mean = std::accumulate(by_batch.begin(), by_batch.end(), 0.0) / batches;
        double squares = 0;
        for (const double sum : by_batch) squares += (sum - mean) * (sum - mean);
        return {exact + mean, sqrt(squares / (batches - 1) / batches)};
    }
};

void validate_stress(std::span<const BookEntry> book, const StressRequest& request,
                     const Settings& settings) {
    refuse_settings_of_prices(settings, "stress");
    require(!settings.upper_bound, "upper_bound", "a dual bound for stress", "batch");
    require(settings.checkpoint.empty(), "checkpoint", "a checkpoint for stress", "none");
    require(!settings.time_limit, "time_limit", "a time limit for stress", "none");
    require(settings.precision == Precision::float64, "precision", "single for stress", "double");
    require(settings.generator != Generator::curand_mt19937, "generator",
            "curand-mt19937 for stress", "mt19937, philox or sobol");
    require(settings.paths.value_or(default_paths) >= fewest_stress_paths, "paths",
            settings.paths.value_or(0), "4096 or more, as they are cut into batches");
    const std::size_t count = request.scenarios.size();
    require(!book.empty() && book.size() <= max_positions, "book",
            fmt::format("a book of {} positions", book.size()), "1 to 10000000");
    require(count >= 1 && count <= max_stress_scenarios &&
                static_cast<double>(count * book.size()) <= most_losses,
            "shocks", fmt::format("a list of {} scenarios for {} positions", count, book.size()),
            "1 to 10000 scenarios, and at most 200000000 positions times scenarios");
    require(request.groups.empty() || (request.groups.size() == book.size() &&
                                       std::ranges::max(request.groups) < book.size()),
            "groups", fmt::format("a list of {}", request.groups.size()),
            "one number for each entry of the book, from 0 on");
}

class Stress {
public:
    Stress(std::span<const BookEntry> book, const StressRequest& request, const Settings& settings,
           cpu::Threads threads)
        : book_(book),
          request_(request),
          settings_(settings),
          names_(book),
          market_(request.market),
          trades_(book.size()),
          units_(book.size()),
          losses_(request.scenarios.size()) {
        for (const StressScenario& scenario : request.scenarios)
            shocks_.emplace_back(scenario, names_);
        result_.position_values.resize(book.size());
        result_.revaluations.resize(book.size());
        threads.for_each_slow(book.size(),
                              [&](std::size_t i) { for_entry(book, i, [&] { study(i); }); });
        const std::size_t groups =
            request.groups.empty() ? 0 : std::ranges::max(request.groups) + 1;
        group_losses_.assign(shocks_.size(), std::vector<BatchSums>(groups));
        result_.scenarios.assign(shocks_.size(),
                                 {.position_losses = std::vector<double>(book.size())});
    }

    void run(Revaluer& revaluer) {
        std::vector<std::size_t> exact;
        std::vector<std::size_t> simulated;
        for (std::size_t i = 0; i < book_.size(); ++i) {
            if (trades_[i]) {
                (result_.revaluations[i] == Revaluation::formula ? exact : simulated).push_back(i);
                continue;
            }
            const double spot = std::get<Stock>(book_[i].terms).spot;
            add(i, std::nullopt, [&](std::size_t k) {
                return k == 0 ? spot : spot * shocks_[k - 1].change_of(book_[i]).assets[0].growth;
            });
        }
        double work = 1;
        for (const std::size_t i : exact) work += Revaluer::work_of(*trades_[i], true, 0);
        for (const std::size_t i : simulated)
            work += Revaluer::work_of(*trades_[i], false, batches * batch_paths());
        revaluer.expect(work * static_cast<double>(shocks_.size() + 2));
        revalue(revaluer, exact, std::nullopt);
        find_warnings(revaluer, simulated);
        for (std::size_t batch = 0; !simulated.empty() && batch < batches; ++batch) {
            revalue(revaluer, simulated, batch);
            result_.paths += batch_paths();
        }
    }

    StressResult finish(const Revaluer& revaluer) {
        result_.value = value_.figure();
        for (std::size_t k = 0; k < losses_.size(); ++k) {
            result_.scenarios[k].loss = losses_[k].figure();
            for (const BatchSums& group : group_losses_[k])
                result_.scenarios[k].group_losses.push_back(group.figure());
        }
        add_warnings(result_, warnings_of(book_, [&](std::size_t i) { return trades_[i].get(); }));
        add_warnings(result_, revaluer.warnings());
        add_warning(result_, least_vol_);
        return std::move(result_);
    }

private:
    void study(std::size_t entry) {
        units_[entry] = units_of(book_[entry]);
        if (!book_[entry].trade && std::holds_alternative<Stock>(book_[entry].terms)) return;
        trades_[entry] = std::make_unique<const HeldTrade>(trade_of(book_[entry]), market_);
        if (!trades_[entry]->keeps_formula(0))
            result_.revaluations[entry] = Revaluation::simulation;
    }

    [[nodiscard]] std::uint64_t batch_paths() const {
        return (settings_.paths.value_or(default_paths) + batches - 1) / batches;
    }

    [[nodiscard]] std::uint64_t training_paths() const {
        return settings_.training_paths.value_or(
            std::max(batch_paths() / 2, fewest_training_paths));
    }

    // One batch would warn of too few paths where all of them together have enough.
    void find_warnings(Revaluer& revaluer, std::span<const std::size_t> entries) const {
        const auto today = [&](std::size_t index) -> Revaluer::Wanted {
            const HeldTrade& trade = *trades_[entries[index]];
            return {.trade = &trade,
                    .change = trade.unmoved(0),
                    .paths = batch_paths() * batches,
                    .training_paths = training_paths(),
                    .keeps_warnings = true};
        };
        revaluer.values(entries.size(), today, settings_.generator, settings_.seed);
    }

    // value_in(0) is a unit's value today, and value_in(k) that in scenario k - 1.
    template <class ValueIn>
    void add(std::size_t entry, std::optional<std::size_t> batch, ValueIn value_in) {
        const double weight = batch ? 1.0 / batches : 1;
        const double today = units_[entry] * value_in(0);
        value_.add(batch, today);
        result_.position_values[entry] += weight * today;
        for (std::size_t k = 0; k < shocks_.size(); ++k) {
            const double loss =
                today - units_[entry] * value_in(k + 1) * shocks_[k].exchange_growth(book_[entry]);
            losses_[k].add(batch, loss);
            result_.scenarios[k].position_losses[entry] += weight * loss;
            if (!request_.groups.empty()) group_losses_[k][request_.groups[entry]].add(batch, loss);
        }
    }

    void revalue(Revaluer& revaluer, std::span<const std::size_t> entries,
                 std::optional<std::size_t> batch) {
        constexpr std::size_t most_values = 1 << 18;
        const std::size_t each = shocks_.size() + 1;
        while (!entries.empty()) {
            const auto some = entries.first(std::min(entries.size(), most_values / each));
            entries = entries.subspan(some.size());
            const auto wanted = [&](std::size_t index) -> Revaluer::Wanted {
                const std::size_t entry = some[index / each];
                const std::size_t k = index % each;
                return {.trade = trades_[entry].get(),
                        .change = k == 0 ? trades_[entry]->unmoved(0)
                                         : shocks_[k - 1].change_of(book_[entry]),
                        .by_formula = !batch,
                        .paths = batch ? batch_paths() : batch_paths() * batches,
                        .training_paths = training_paths()};
            };
            const std::vector<Revalued> values =
                revaluer.values(some.size() * each, wanted, settings_.generator,
                                settings_.seed + seed_step * batch.value_or(0));
            for (std::size_t i = 0; i < some.size(); ++i)
                add(some[i], batch, [&](std::size_t k) { return values[i * each + k].value; });
            const auto floored = std::ranges::find_if(values, &Revalued::has_least_vol);
            if (floored == values.end() || least_vol_) continue;
            const std::size_t index = floored - values.begin();
            least_vol_ = {.code = "assumed",
                          .field = "vol_shocks",
                          .id = book_[some[index / each]].id,
                          .message = fmt::format("a shock would take a vol below 0, so it stops at "
                                                 "0.01% (first for {}, in the scenario '{}')",
                                                 label_of(book_, some[index / each]),
                                                 request_.scenarios[index % each - 1].name)};
        }
    }

    std::span<const BookEntry> book_;
    const StressRequest& request_;
    const Settings& settings_;
    BookNames names_;
    MarketIndex market_;
    std::vector<Shocks> shocks_;
    std::vector<std::unique_ptr<const HeldTrade>> trades_;  // null for a stock
    std::vector<double> units_;
    BatchSums value_;
    std::vector<BatchSums> losses_;  // by scenario
    std::vector<std::vector<BatchSums>> group_losses_;
    std::optional<Diagnostic> least_vol_;
    StressResult result_;
};

}  // namespace

StressResult run_stress(std::span<const BookEntry> book, const StressRequest& request,
                        const Settings& settings, Revaluer& revaluer) {
    std::optional<Stress> stress;
    all_or_none(revaluer.ranks(), [&] {
        validate_stress(book, request, settings);
        stress.emplace(book, request, settings, revaluer.threads());
    });
    stress.value().run(revaluer);
    return stress.value().finish(revaluer);
}

}  // namespace optmc
