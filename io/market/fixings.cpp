// Reads past closes, from a table in any layout that a history may have.
#include <fmt/format.h>

#include "io/market/tables.hpp"
#include "io/series/dated_values.hpp"
#include "io/text/text.hpp"

namespace optmc::io {

FixingsByName read_fixings(std::span<const std::string> held, const Market& market,
                           StatedConventions stated, Diagnostics& diagnostics) {
    constexpr std::string_view close = "a closing price";
    const Role role = role_of(Field::fixings);
    if (!market.today) {
        market.fixings->refuse(codes::missing,
                               message("its dates are counted from the valuation date, which never "
                                       "defaults to today: give {}",
                                       mention(Field::valuation_date)),
                               role);
    }
    stated.binding = false;  // the flags describe the book
    const DatedValues values = read_dated_values(*market.fixings,
                                                 {.names = held,
                                                  .column = market.fixings_column,
                                                  .conventions = stated,
                                                  .field = role,
                                                  .allowed = close,
                                                  .use = SeriesUse::fixings},
                                                 diagnostics);
    FixingsByName fixings;
    for (std::size_t name = 0; name < values.names.size(); ++name) {
        std::vector<Fixing>& closes = fixings[market.key_of_name(values.names[name])];
        for (std::size_t day = 0; day < values.dates.size(); ++day) {
            const DatedValues::Cell& cell = values.at(day, name);
            // Exports write 0 where they have no close. A trade that needs that day is refused.
            if (cell.is_gap() || cell.value == 0 || values.dates[day] > *market.today) continue;
            if (cell.percent) {
                throw input_error(codes::not_allowed, {values.file, cell.line, role},
                                  fmt::format("column {}: a percentage is not allowed: use {}",
                                              in_quotes(values.labels[name]), close));
            }
            closes.push_back({years_between(*market.today, values.dates[day], DayCount::actual_365),
                              cell.value});
        }
    }
    return fixings;
}

}  // namespace optmc::io
