// A position's result as JSON and as a row of CSV.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "io/fields/terms.hpp"
#include "io/output/json_writer.hpp"
#include "io/output/records.hpp"
#include "optmc/result.hpp"
#include "optmc/settings.hpp"

namespace optmc::io {

struct NamedGreek {
    std::string_view name;
    Greek Greeks::*member;
    std::string_view position_column;  // the position's Greek, in the desk's units,
    double divisor;                    // which are this many times smaller
};

inline constexpr std::array<NamedGreek, 5> named_greeks{{
    {"delta", &Greeks::delta, "position_delta", 1},
    {"gamma", &Greeks::gamma, "position_gamma", 1},
    {"vega", &Greeks::vega, "position_vega_per_point", 100},
    {"theta", &Greeks::theta, "position_theta_per_day", 365},
    {"rho", &Greeks::rho, "position_rho_per_bp", 10'000},
}};

// Not so for a position that a stopped batch never reached. A stock has figures with no paths.
inline bool has_figures(const Valuation& valuation) {
    return valuation.paths > 0 || valuation.complete;
}

double position_value(const Position& position, const Valuation& valuation);
double position_greek(const Position& position, const Greeks& greeks, const NamedGreek& named);

// 16 hexadecimal digits.
std::string format_digest(std::uint64_t digest);

// The keys from "price" to "warnings", as fields of the object that `json` is in.
void write_valuation(JsonWriter& json, const Valuation& valuation);

// "id" and "underlying", where they are not empty.
void write_labels(JsonWriter& json, const Holding& holding);

// The objects "input" (every resolved field, and the settings that change the numbers) and "run".
void write_input(JsonWriter& json, const Holding& holding, const Settings& settings);
void write_run(JsonWriter& json, const RunInfo& run);

// The whole result of `optmc price`.
std::string to_json(const Holding& holding, const Settings& settings, const Result& result);

// The columns depend on `settings` alone.
Record to_record(const Holding& holding, const Settings& settings, const Valuation& valuation);

}  // namespace optmc::io
