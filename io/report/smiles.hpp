// The part of a report that draws each fitted surface against its quotes.
#pragma once

#include <span>

#include "io/report/page.hpp"
#include "pricing/trades/terms_used.hpp"

namespace optmc::io {

// Adds a panel for each of the first few underlyings whose surfaces these trades use.
void add_smiles(Page& page, std::span<const TermsUsed> trades);

}  // namespace optmc::io
