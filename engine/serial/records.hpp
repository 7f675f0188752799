// Serialises results and tallies. Checkpoints hold these bytes, so a change needs a new format.
#pragma once

#include "engine/serial/bytes.hpp"
#include "engine/stats/tallies.hpp"
#include "optmc/result.hpp"

namespace optmc {

template <>
inline constexpr bool stored_as_is<Bracket> = true;
template <>
inline constexpr bool stored_as_is<Moments> = true;
template <>
inline constexpr bool stored_as_is<TailCounts> = true;

template <class Archive>
void fields(Archive& archive, Tallies& tallies) {
    transfer(archive, tallies.channels, tallies.levels, tallies.paths, tallies.min, tallies.max,
             tallies.moments, tallies.tails, tallies.kept);
}

template <class Archive>
void fields(Archive& archive, Interval& interval) {
    transfer(archive, interval.low, interval.high);
}

template <class Archive>
void fields(Archive& archive, Tail& tail) {
    transfer(archive, tail.confidence, tail.var, tail.var_interval, tail.es, tail.es_std_error);
}

template <class Archive>
void fields(Archive& archive, Greek& greek) {
    transfer(archive, greek.value, greek.std_error, greek.closed_form);
}

template <class Archive>
void fields(Archive& archive, Greeks& greeks) {
    transfer(archive, greeks.delta, greeks.gamma, greeks.vega, greeks.theta, greeks.rho);
}

template <class Archive>
void fields(Archive& archive, UnderlyingGreeks& greeks) {
    transfer(archive, greeks.underlying, greeks.delta, greeks.vega, greeks.gamma);
}

template <>
inline constexpr bool stored_as_is<CashFlow> = true;
template <>
inline constexpr bool stored_as_is<ExerciseDate> = true;
template <>
inline constexpr bool stored_as_is<Message::Mention> = true;

template <class Archive>
void fields(Archive& archive, Diagnostic& diagnostic) {
    transfer(archive, diagnostic.severity, diagnostic.code, diagnostic.field, diagnostic.file,
             diagnostic.line, diagnostic.id, diagnostic.message.text, diagnostic.message.mentions);
}

// Returns whether the item has finished, in which case more of its record follows.
template <class Archive>
bool transfer_figures(Archive& archive, Valuation& v) {
    transfer(archive, v.paths, v.complete);
    if (v.paths == 0) return false;
    transfer(archive, v.price, v.std_error, v.price_interval, v.closed_form, v.z_score,
             v.payoff.min, v.payoff.max, v.payoff.mean, v.payoff.stdev, v.loss.min, v.loss.max,
             v.loss.mean, v.tails, v.greeks, v.digest);
    return true;
}

// The full digest comes with them.
template <class Archive>
void transfer_warnings(Archive& archive, Valuation& v) {
    transfer(archive, v.full_digest, v.diagnostics);
    if constexpr (std::is_same_v<Archive, ByteReader>) {
        v.warnings.clear();
        for (const Diagnostic& warning : v.diagnostics) v.warnings.push_back(warning.message.text);
    }
}

template <class Archive>
void transfer_contract_figures(Archive& archive, Valuation& v) {
    transfer(archive, v.cash_flows);
    if (v.greeks) transfer(archive, v.greeks->by_underlying);
}

template <class Archive>
void fields(Archive& archive, EarlyExercise& e) {
    transfer(archive, e.rights, e.probability, e.mean_time, e.upper_bound, e.upper_std_error,
             e.lower_bound, e.lower_std_error, e.training_paths, e.dates);
}

template <class Archive>
void fields(Archive& archive, Sensitivity& s) {
    transfer(archive, s.input, s.underlying, s.other, s.currency, s.maturity, s.strike, s.value,
             s.std_error, s.error_parts);
}

template <class Archive>
void fields(Archive& archive, Valuation& v) {
    if (!transfer_figures(archive, v)) return;
    transfer_warnings(archive, v);
    transfer_contract_figures(archive, v);
    transfer(archive, v.exercise, v.method, v.sensitivities);
}

}  // namespace optmc
