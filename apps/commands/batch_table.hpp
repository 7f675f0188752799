// The table that `optmc batch` shows.
#pragma once

#include "io/output/priced_book.hpp"
#include "io/text/text.hpp"

namespace optmc::apps {

// The positions, their Greeks if asked for, and the totals by underlying and for the book.
void write_batch_table(const io::PricedBook& priced, const io::Sink& sink);

}  // namespace optmc::apps
