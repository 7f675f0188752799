// The name by which users know each choice.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "optmc/position.hpp"
#include "optmc/risk.hpp"
#include "optmc/settings.hpp"
#include "optmc/trade.hpp"

namespace optmc {

// names<Choice>[i] is the name of the enumerator whose value is i.
template <class Choice>
inline constexpr std::array<std::string_view, 0> names{};

template <>
inline constexpr std::array<std::string_view, 2> names<OptionType>{"call", "put"};
template <>
inline constexpr std::array<std::string_view, 7> names<Model>{
    "black-scholes", "garman-kohlhagen", "black76", "bachelier", "heston", "merton", "local-vol"};
template <>
inline constexpr std::array<std::string_view, 19> names<Payoff>{
    "vanilla",        "digital",        "asian",          "asian-geometric", "barrier",
    "lookback",       "basket",         "best-of",        "worst-of",        "spread",
    "lookback-fixed", "average-strike", "double-barrier", "one-touch",       "autocallable",
    "cliquet",        "variance-swap",  "tarf",           "contract"};
template <>
inline constexpr std::array<std::string_view, 4> names<BarrierType>{"up-in", "up-out", "down-in",
                                                                    "down-out"};
template <>
inline constexpr std::array<std::string_view, 2> names<Monitoring>{"continuous", "discrete"};
template <>
inline constexpr std::array<std::string_view, 3> names<Exercise>{"european", "american",
                                                                 "bermudan"};
template <>
inline constexpr std::array<std::string_view, 2> names<PricingMethod>{"monte-carlo", "formula"};
template <>
inline constexpr std::array<std::string_view, 2> names<DividendModel>{"escrowed", "spot"};
template <>
inline constexpr std::array<std::string_view, 2> names<LinearType>{"forward", "future"};
template <>
inline constexpr std::array<std::string_view, 4> names<Generator>{"mt19937", "philox",
                                                                  "curand-mt19937", "sobol"};
template <>
inline constexpr std::array<std::string_view, 2> names<Precision>{"double", "single"};
template <>
inline constexpr std::array<std::string_view, 3> names<Backend>{"auto", "cpu", "cuda"};
template <>
inline constexpr std::array<std::string_view, 5> names<Isa>{"auto", "scalar", "avx2", "avx512",
                                                            "neon"};
template <>
inline constexpr std::array<std::string_view, 3> names<Revaluation>{"formula", "table",
                                                                    "simulation"};

template <class Choice>
constexpr std::string_view name_of(Choice choice) {
    return names<Choice>.at(static_cast<std::size_t>(choice));
}

}  // namespace optmc
