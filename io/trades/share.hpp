// Sends trades and their market from rank 0 to the other ranks.
#pragma once

#include <vector>

#include "optmc/ranks.hpp"
#include "optmc/trade.hpp"

namespace optmc::io {

// Every rank must call this. The text of a contract is sent once, however many trades have it.
void share(Ranks& ranks, std::vector<Trade>& trades, MarketData& market);

}  // namespace optmc::io
