// Reads one position or trade from the named inputs.
#pragma once

#include "io/fields/inputs.hpp"
#include "io/market/market.hpp"

namespace optmc::io {

// What a holding is wanted for. For its paths it needs no payoff, type or strike, and without a
// maturity it ends on its last date. For its implied vol it needs no vol, and gets stand_in_vol.
enum class Purpose { price, paths, implied_vol };

// Each term comes from the market's curve or surface, else from its file, else from its input.
// Throws InputError for an input that the holding would not use. It is not yet validated.
Holding read_holding(const Inputs& inputs, Diagnostics& diagnostics, const Market& market = {},
                     Purpose purpose = Purpose::price);

}  // namespace optmc::io
