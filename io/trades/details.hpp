// A trade's start, frequency, rebate, past and dividend model: the detail_fields.
#pragma once

#include "io/trades/schedule.hpp"
#include "io/trades/to_trade.hpp"

namespace optmc::io {

// Empty if a trade with these terms has a use for the field, and else why it has none: "it goes
// only with a barrier". `has_own_steps` is true if `steps` comes before the field.
std::string_view why_unused_detail(Field field, const Terms& terms, const TradeTerms& trade,
                                   const Market& market, bool has_own_steps);

// Takes a frequency out of the terms' monitoring, and returns it if the payoff has a monitoring.
std::optional<Frequency> monitored_frequency(Terms& terms, const std::optional<Contract>& contract);

// From the field, or from the monitoring. Throws InputError if they differ.
std::optional<Frequency> frequency_of(const TradeTerms& trade);

// Gives the trade its details, and the dates of its frequency. A detail that says nothing, such as
// a rebate of 0, is left out. Call it once the clock has read the trade's other dates.
void add_details(const TradeSources& sources, TradeClock& clock, DatedTrade& trade);

}  // namespace optmc::io
