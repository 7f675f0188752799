#include "engine/problems/trades_problem.hpp"

#include <fmt/ranges.h>

#include "engine/cpu/chunk.hpp"
#include "engine/cpu/probe.hpp"
#include "engine/problems/books.hpp"
#include "engine/results/trade_valuation.hpp"
#include "engine/serial/bytes.hpp"
#include "engine/serial/checksum.hpp"
#include "pricing/position/prepare.hpp"
#include "pricing/require.hpp"
#include "pricing/trades/prepare.hpp"

namespace optmc {
namespace {

std::string market_bytes(const MarketData& market) {
    ByteWriter writer{
        to_bytes(market.correlations.underlyings, market.correlations.values, market.correlation)};
    for (const Underlying& one : market.underlyings) {
        writer.write(one.name, one.spot, one.vol, one.dividend, one.foreign_rate, one.v0, one.kappa,
                     one.theta, one.xi, one.rho, one.jump_intensity, one.jump_mean, one.jump_vol);
    }
    return std::move(writer.bytes);
}

std::string terms_as_text(const Trade& trade) {
    std::string text;
    for (const auto& [name, values] : trade.terms) {
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, fmt::join(values, ";"));
    }
    return text;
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
                             Arithmetic arithmetic, cpu::Threads threads)
    : Problem({.items = trades.size(), .arithmetic = arithmetic}),
      trades_(trades),
      market_(market),
      index_(market),
      stages_(stages),
      estimation_(estimation_of(settings, arithmetic)) {
    require(trades.size() <= max_positions, "positions", trades.size(), "at most 10000000");
    shapes_.resize(trades.size());
    places_.resize(trades.size());
    check_each(trades.size(), threads, [&](std::size_t item) {
        for_trade(trades[item], [&] {
            const std::optional<Position> position = as_position(trades[item], index_);
            if (position) places_[item] = 0;
            shapes_[item] =
                checked_shape(position ? shape_of(*position, estimation_)
                                       : shape_of(resolve(trades[item], index_), estimation_),
                              settings);
        });
    });
    for (std::size_t item = 0; item < trades.size(); ++item) {
        if (!places_[item]) continue;
        places_[item] = positions_.size();
        positions_.push_back(as_position(trades[item], index_).value());
    }
    plain_.emplace(positions_, settings, arithmetic, threads);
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
    add("substeps",
        [](const Trade& trade) { return trade.substeps ? fmt::to_string(*trade.substeps) : ""; });
    const std::string market = checksum_of(market_bytes(market_));
    add("the market", [&](const Trade& trade) { return trade.underlyings.empty() ? "" : market; });
    return identity;
}

Prepared TradesProblem::prepare(std::size_t item) const {
    if (const std::optional<std::size_t> place = places_[item]) return plain().prepare(*place);
    const auto probe = [&](const PathProgram& path) { return cpu::probe_outcomes(stages_, path); };
    return for_trade(trades_[item], [&] {
        return optmc::prepare(resolve(trades_[item], index_), estimation_, programs_.source(),
                              probe);
    });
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
    return plain().needs(correction, settings);
}

bool TradesProblem::is_certain(std::size_t item) const {
    const std::optional<std::size_t> place = places_[item];
    return place && plain().is_certain(*place);
}

Valuation TradesProblem::certain_result(const Job& job, std::size_t item,
                                        std::uint64_t paths) const {
    return plain().certain_result(job, places_[item].value(), paths);
}

void TradesProblem::refuse_faults(std::size_t item, const Evidence& evidence) const {
    for_trade(trades_[item], [&] { refuse_contract_faults(evidence); });
}

void TradesProblem::annotate(std::size_t item, const Evidence& evidence, Valuation& result) const {
    const std::optional<std::size_t> place = places_[item];
    place ? plain().annotate(*place, evidence, result) : complete_trade(evidence, result);
}

Paths paths_of(const Trade& trade, const MarketData& market, const Settings& settings,
               const cpu::Stages& stages, std::uint64_t count) {
    const ResolvedTrade resolved = resolve(trade, MarketIndex(market));
    Estimation estimation = estimation_of(settings, newest_arithmetic);
    estimation.greeks = false;
    const Shape shape = checked_shape(shape_of(resolved, estimation), settings);
    Paths paths{.underlyings = resolved.assets.size()};
    for (const TimelineDate& date : resolved.timeline) paths.times.push_back(date.time);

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
