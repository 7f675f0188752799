// The loss of a whole book over a horizon: what Engine::risk takes and returns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "optmc/export.h"
#include "optmc/position.hpp"
#include "optmc/result.hpp"
#include "optmc/trade.hpp"

namespace optmc {

inline constexpr std::size_t max_underlyings = 5'000;
inline constexpr double trading_days_a_year = 252;
inline constexpr std::size_t max_risk_groups = 200;

// The factor or the history's column "ACME.vol" moves every vol of ACME by the same ratio.
inline constexpr std::string_view vol_suffix = ".vol";

struct Stock {
    double spot = required;
    double quantity = 1;
    double multiplier = 1;
};

// How an entry's money becomes the book's.
struct Conversion {
    double rate = 1;          // today
    std::string pair{};       // the underlying with which the rate moves; if empty, it stays
    bool is_inverse = false;  // whether the rate falls as that one rises
};

// Entries on one underlying have one spot. An option's `premium` plays no part.
struct BookEntry {
    std::string id{};
    std::string underlying{};
    std::variant<Position, Stock> terms{};
    // In place of `terms`. If it has `underlyings`, those move it, and `underlying` is not read.
    std::shared_ptr<const Trade> trade{};
    Conversion conversion{};
};

// Over h years the spot moves to spot exp((drift - vol^2 / 2) h + vol sqrt(h) Z).
struct Factor {
    std::string underlying{};
    double vol = required;
    double drift = 0;
};

// Their order changes no result, and nor do those that the book has no position on.
struct Factors {
    std::vector<Factor> factors{};
    std::vector<double> correlations{};  // row by row, in that order; may be empty for one factor
};

// Closing prices on consecutive trading days, with no gaps.
struct History {
    std::vector<std::string> underlyings{};
    std::vector<double> closes{};  // day by day, the oldest first; in a day, in that order
};

// The sample vols and correlations of the daily log returns. Drifts are 0: a few years of prices
// say almost nothing about them. Throws InputError for fewer than three days, or a bad price.
OPTMC_API Factors estimate_factors(const History& history);

struct RiskRequest {
    // Factors are simulated. A History is replayed: scenario i is the move from day i to day
    // i + horizon_days, and Settings::paths, seed and generator play no part.
    std::variant<Factors, History> moves{};
    std::uint32_t horizon_days = 1;  // trading days
    std::size_t worst = 10;          // scenarios to return, at most 1,000

    // Given each scenario's loss once, in order, some at a time; `first` counts from 0. Called on
    // rank 0 alone, on the calling thread, once the tails are known: a run that is stopped gives
    // only the earlier ones, or none.
    std::function<void(std::uint64_t first, std::span<const double> losses)> on_scenarios{};

    MarketData market{};  // of the entries that are trades
    // The paths behind each simulated value of a table. Unset, docs/risk.md has the rule.
    std::optional<std::uint64_t> table_paths{};
    // Each entry's group, from 0 to below max_risk_groups, if each is to have tails of its own.
    std::vector<std::uint32_t> groups{};
};

// How an entry is valued in a scenario.
enum class Revaluation {
    formula,
    table,       // in its spot and vol or, on several underlyings, a function fitted to its values
    simulation,  // in full, in every scenario
};

// The mean loss of each part of the book in a tail's scenarios. Each list adds up to `es`.
struct RiskTail : Tail {
    std::vector<double> contributions{};  // in the book's order
    // In the order of RiskResult::underlyings. A trade on several gives each an equal part.
    std::vector<double> underlying_contributions{};
};

struct Scenario {
    std::uint64_t number = 0;  // from 0
    double loss = 0;
    std::vector<double> moves{};  // new spot / spot - 1, in the order of RiskResult::underlyings
    std::vector<double> vol_moves{};  // the same for their vols; empty if none moves
    // The part of the loss that each underlying causes, by its price, its vols and the time that
    // passes. They add up to it.
    std::vector<double> losses{};
};

// A loss is the book's value today less its value at the horizon, not discounted.
struct RiskResult {
    double value = 0;                        // today
    std::vector<double> position_values{};   // in the book's order
    std::vector<std::string> underlyings{};  // the book's and its pairs', by name
    std::uint64_t paths = 0;                 // scenarios
    // Otherwise the run was stopped, and there are no contributions and no worst scenarios.
    bool complete = false;
    PayoffStatistics loss{};
    std::vector<RiskTail> tails{};  // in the order of Settings::confidence
    std::vector<Scenario> worst{};  // the worst first
    std::uint64_t digest = 0;       // hashes the paths, the loss's statistics, each var and es
    std::vector<std::string> warnings{};
    RunInfo run{};
    std::uint64_t full_digest = 0;          // hashes every figure above, in any order of rows
    std::vector<Diagnostic> diagnostics{};  // the warnings as data, in the same order

    std::vector<Revaluation> revaluations{};  // in the book's order
    // The most by which the loss in a worst scenario differs from a full revaluation's. It is 0 if
    // every entry has a formula, and there is none without worst scenarios.
    std::optional<double> table_error{};
    // The tails of each of RiskRequest::groups by itself; empty for one that a stopped run missed.
    std::vector<std::vector<Tail>> group_tails{};
};

// Throws InputError unless the position is valid and has a closed form at this horizon.
// Engine::risk takes the others too, by tables.
OPTMC_API void validate_for_risk(const Position& position, std::uint32_t horizon_days);

}  // namespace optmc
