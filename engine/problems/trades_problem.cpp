#include "engine/problems/trades_problem.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>

#include "engine/cpu/chunk.hpp"
#include "engine/cpu/exercise.hpp"
#include "engine/cpu/probe.hpp"
#include "engine/problems/books.hpp"
#include "engine/results/trade_valuation.hpp"
#include "engine/serial/checksum.hpp"
#include "engine/serial/market_records.hpp"
#include "pricing/position/prepare.hpp"
#include "pricing/require.hpp"
#include "pricing/trades/prepare.hpp"

namespace optmc {
namespace {

constexpr std::int64_t most_kept_cells = 1 << 22;

std::string terms_as_text(const Trade& trade) {
    std::string text;
    for (const auto& [name, values] : trade.terms) {
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, fmt::join(values, ";"));
    }
    return text;
}

bool has_tables(const MarketData& market) {
    return !market.curves.empty() ||
           std::ranges::any_of(market.underlyings, [](const Underlying& one) {
               return !one.cash_dividends.empty() || one.vols || !one.fixings.empty();
           });
}

// A flat equivalent's own fields tell the rest.
std::string beyond_as_text(const BeyondFlat& beyond) {
    if (const auto& linear = beyond.linear)
        return fmt::format("{} {}", linear->price, fmt::join(linear->greeks, " "));
    const auto [by_rho, by_delta, of_rho] = beyond.carry;
    return beyond.carry == CarryEffects{} ? "" : fmt::format("{} {} {}", by_rho, by_delta, of_rho);
}

// Rethrows an InputError with the trade's id.
template <class Step>
auto for_trade(const Trade& trade, Step step) {
    try {
        return step();
    } catch (const InputError& error) {
        Diagnostic named = error.diagnostic();
        named.id = trade.id;
        throw InputError(std::move(named));
    }
}

Shape checked_shape(const Shape& shape, const Settings& settings) {
    if (settings.generator == Generator::sobol) require_sobol_dimensions(shape);
    return shape;
}

}  // namespace

TradesProblem::TradesProblem(std::span<const Trade> trades, const MarketData& market,
                             const Settings& settings, const cpu::Stages& stages,
                             Arithmetic arithmetic, cpu::Threads threads, ProgramSource programs,
                             std::span<const MarketIndex> own_markets)
    : Problem({.items = trades.size(), .arithmetic = arithmetic}),
      trades_(trades),
      market_(market),
      index_(market),
      own_markets_(own_markets),
      settings_(settings),
      stages_(stages),
      estimation_(estimation_of(settings, arithmetic)),
      programs_(std::move(programs)) {
    require(trades.size() <= max_positions, "positions", trades.size(), "at most 10000000");
    shapes_.resize(trades.size());
    resolved_.resize(trades.size());
    places_.resize(trades.size());
    positions_.resize(trades.size());
    beyond_.resize(trades.size());
    std::atomic<std::int64_t> kept_cells = 0;
    check_each(trades.size(), threads, [&](std::size_t item) {
        for_trade(trades[item], [&] {
            Shape& shape = shapes_[item];
            const std::size_t assets = trades[item].underlyings.size();
            if (settings.sensitivities && assets > max_underlyings_with_greeks) {
                refuse("sensitivities", fmt::format("asking for them on {} underlyings", assets),
                       fmt::format("at most {}, as each pair has a correlation",
                                   max_underlyings_with_greeks));
            }
            if (std::optional<FlatEquivalent> flat = as_position(trades[item], market_of(item))) {
                places_[item] = item;
                positions_[item] = flat->position;
                beyond_[item] = std::move(flat->beyond);
                shape = checked_shape(shape_of(flat->position, estimation_), settings);
                return;
            }
            auto resolved =
                std::make_unique<const ResolvedTrade>(resolve(trades[item], market_of(item)));
            shape = checked_shape(shape_of(*resolved, estimation_), settings);
            if ((kept_cells += shape.cells + 4 * shape.steps + 256) <= most_kept_cells)
                resolved_[item] = std::move(resolved);
        });
    });
    std::size_t plain_count = 0;
    for (std::optional<std::size_t>& place : places_) {
        if (!place) continue;
        positions_[plain_count] = positions_[*place];
        place = plain_count++;
    }
    positions_.resize(plain_count);
    plain_.emplace(positions_, settings, arithmetic, threads, programs_);
    if (settings.method == PricingMethod::formula) find_formulas(threads);
}

// A trade whose Greeks are wanted and have no formula is simulated.
void TradesProblem::find_formulas(cpu::Threads threads) {
    formulas_.resize(trades_.size());
    threads.for_each(trades_.size(), [&](std::size_t item) {
        std::optional<FormulaFigures> found =
            formula_of(trades_[item], market_of(item), settings_.greeks);
        if (found && (found->greeks || !settings_.greeks)) formulas_[item] = std::move(found);
    });
}

const FormulaFigures* TradesProblem::formula(std::size_t item) const {
    if (formulas_.empty()) return nullptr;
    const std::optional<FormulaFigures>& found = formulas_[item];
    return found ? &*found : nullptr;
}

// A book of trades that are only positions has the identity of those positions.
Identity TradesProblem::identity() const {
    Identity identity = identity_of(trades_.size(), [&](std::size_t item) -> const Position& {
        const std::optional<std::size_t> place = places_[item];
        return place ? positions_[*place] : trades_[item].position;
    });
    const auto add = [&](std::string_view name,
                         const std::function<std::string(const Trade&)>& text_of) {
        add_trait(identity, name, trades_.size(), "",
                  [&](std::size_t item) { return places_[item] ? "" : text_of(trades_[item]); });
    };
    const auto add_list = [&](std::string_view name, auto list) {
        add(name, [&](const Trade& trade) { return fmt::to_string(fmt::join(trade.*list, ";")); });
    };
    const auto checksum_of = [](const std::string& bytes) {
        return fmt::format("one with checksum {:016x}", checksum(bytes));
    };
    add("contract", [&](const Trade& trade) {
        return trade.contract ? checksum_of(trade.contract->text()) : "";
    });
    add("term", terms_as_text);
    add_list("underlyings", &Trade::underlyings);
    add_list("weights", &Trade::weights);
    add_list("initial", &Trade::initial);
    add_list("dates", &Trade::dates);
    const auto add_optional = [&](std::string_view name, auto member) {
        add(name, [&](const Trade& trade) {
            return trade.*member ? fmt::to_string(*(trade.*member)) : "";
        });
    };
    add_optional("substeps", &Trade::substeps);
    add_optional("start", &Trade::start);
    add_optional("knocked", &Trade::knocked);
    add_list("extreme", &Trade::extreme);
    add_optional("fixings_done", &Trade::fixings_done);
    add_optional("average_so_far", &Trade::average_so_far);
    add("rebate",
        [](const Trade& trade) { return trade.rebate != 0 ? fmt::to_string(trade.rebate) : ""; });
    add("underlying", &Trade::underlying);
    add("currency", [](const Trade& trade) { return trade.foreign_currency + trade.currency; });
    add("dividend_model", [](const Trade& trade) {
        return trade.dividend_model == DividendModel::spot ? "spot" : "";
    });
    add("day_count", [](const Trade& trade) {
        return trade.market_years != 1 ? fmt::to_string(trade.market_years) : "";
    });
    add_trait(identity, "the curves and dividends", trades_.size(), "",
              [&](std::size_t item) { return beyond_as_text(beyond_[item]); });
    MarketData market = market_;
    ByteWriter terms;
    ByteWriter tables;
    transfer_terms(terms, market);
    transfer_tables(tables, market, false);
    const std::string of_terms = checksum_of(terms.bytes);
    const std::string of_tables = has_tables(market) ? checksum_of(tables.bytes) : "";
    add("the market",
        [&](const Trade& trade) { return trade.underlyings.empty() ? "" : of_terms; });
    add("the market's tables",
        [&](const Trade& /*trade*/) -> const std::string& { return of_tables; });
    return identity;
}

Prepared TradesProblem::prepare(std::size_t item) const {
    const std::optional<std::size_t> place = places_[item];
    return place ? plain().prepare(*place) : prepare(item, {});
}

Prepared TradesProblem::prepare_trained(std::size_t item, const Trainer& trainer) const {
    const auto run = [&](const TrainingProgram& program, const Regression& regression) {
        const SidePaths paths(program.path, program.draws, regression.groups, settings_.seed,
                              SideStream::training);
        const TrainingTask task{paths, regression, trainer.threads};
        return trainer.run ? trainer.run(task) : cpu::run_training(stages_, task);
    };
    return prepare(item, {.paths = settings_.training_paths, .run = run});
}

Prepared TradesProblem::prepare(std::size_t item, const Training& training) const {
    const auto probe = [&](const PathProgram& path) { return cpu::probe_outcomes(stages_, path); };
    return for_trade(trades_[item], [&] {
        return optmc::prepare(resolved(item), estimation_, programs_, probe, training);
    });
}

ResolvedTrade TradesProblem::resolved(std::size_t item) const {
    return resolved_[item] ? *resolved_[item] : resolve(trades_[item], market_of(item));
}

// Bumped Greeks take more walks.
bool TradesProblem::takes_greeks_in_reverse(std::size_t item) const {
    return settings_.greeks && !places_[item] && shapes_[item].walks == 1;
}

double TradesProblem::path_cost(const Shape& shape, std::uint64_t count, double drawing) const {
    return book_path_cost(shape, count, drawing);
}

double TradesProblem::deviation(std::size_t item) const {
    if (const std::optional<std::size_t> place = places_[item]) return plain().deviation(*place);
    const Prepared prepared = prepare(item);
    return prepared.spread * prepared.unit;
}

bool TradesProblem::needs(Correction correction, const Settings& settings) const {
    if (correction != Correction::reverse_greeks) return plain().needs(correction, settings);
    const Estimation newest = estimation_of(settings, newest_arithmetic);
    for (std::size_t item = 0; settings.greeks && item < trades_.size(); ++item) {
        if (!places_[item] && optmc::takes_greeks_in_reverse(resolved(item), newest)) return true;
    }
    return false;
}

bool TradesProblem::is_certain(std::size_t item) const {
    const std::optional<std::size_t> place = places_[item];
    return formula(item) != nullptr || (place && plain().is_certain(*place));
}

Valuation TradesProblem::certain_result(const Job& job, std::size_t item,
                                        std::uint64_t paths) const {
    if (const FormulaFigures* const figures = formula(item))
        return formula_valuation(job, trades_[item].position, *figures, paths);
    const std::size_t place = places_[item].value();
    const BeyondFlat& beyond = beyond_[item];
    if (beyond.linear) return linear_valuation(job, positions_[place], *beyond.linear, paths);
    Valuation result = plain().certain_result(job, place, paths);
    complete_flat_trade(beyond, result);
    return result;
}

void TradesProblem::refuse_faults(std::size_t item, const Evidence& evidence) const {
    for_trade(trades_[item], [&] { refuse_contract_faults(evidence); });
}

void TradesProblem::annotate(std::size_t item, const Evidence& evidence, Valuation& result) const {
    const std::optional<std::size_t> place = places_[item];
    if (!place) {
        const bool may_have_formula = trades_[item].position.exercise != Exercise::european;
        return complete_trade(evidence,
                              may_have_formula
                                  ? formula_of(trades_[item], market_of(item), settings_.greeks)
                                  : std::nullopt,
                              result);
    }
    plain().annotate(*place, evidence, result);
    complete_flat_trade(beyond_[item], result);
}

Paths paths_of(const Trade& trade, const MarketData& market, const Settings& settings,
               const cpu::Stages& stages, std::uint64_t count) {
    const ResolvedTrade resolved = resolve(trade, MarketIndex(market));
    Estimation estimation = estimation_of(settings, newest_arithmetic);
    estimation.greeks = false;
    const Shape shape = checked_shape(shape_of(resolved, estimation), settings);
    Paths paths{.underlyings = resolved.assets.size()};
    for (const TimelineDate& date : resolved.timeline) {
        if (date.is_own()) paths.times.push_back(date.time);
    }

    const Programmed recipe{.estimation = {.antithetic = settings.antithetic},
                            .totals = static_cast<int>(paths.times.size() * paths.underlyings)};
    const PathProgram path = path_program(record_prices(resolved, recipe.first_total()));
    const Subject subject{.recipe = recipe, .path = &path, .grid = {}};
    std::vector<SobolDimension> sobol;
    if (settings.generator == Generator::sobol) {
        sobol = sobol_dimensions(shape.steps, shape.normals, settings.seed,
                                 uneven_steps_in(resolved.timeline));
    }
    paths.prices = cpu::accumulated_by_path(
        stages, {.subjects = {&subject, 1},
                 .sobol = sobol,
                 .streams = {.generator = settings.generator, .seed = settings.seed},
                 .precision = settings.precision,
                 .layout = {.draws = shape.draws(), .paths = count},
                 .step_normals = shape.normals});
    return paths;
}

}  // namespace optmc
