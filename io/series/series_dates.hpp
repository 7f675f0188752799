// Reads the dates of a dated table's series.
#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/infer/conventions.hpp"
#include "io/series/series.hpp"
#include "io/tables/grid.hpp"

namespace optmc::io {

using Day = std::chrono::sys_days;

class SeriesDates {
public:
    // Reads each column that dates one of `series`. Throws InputError for a cell that is no date.
    SeriesDates(const Table& table, std::span<const std::size_t> rows,
                std::span<const Series> series, const StatedConventions& stated,
                Diagnostics& diagnostics);

    // Gives the trading day of each of the series' rows, or nothing where its date is missing.
    // `shift` comes from zone_shift.
    [[nodiscard]] std::vector<std::optional<Day>> of(const Series& series, int shift) const;

    // A time shown in another zone may fall on the day before or after its own market's, as
    // midnight in Tokyo is 15:00 UTC. Gives the days to add: 1 if the series' times fall on Sundays
    // and never on Fridays, -1 if on Saturdays and never on Mondays, and otherwise 0.
    [[nodiscard]] int zone_shift(const Series& series) const;

private:
    struct Stamp {
        Day day;
        bool has_time;
    };

    const Table* table_;
    std::map<std::size_t, std::vector<std::optional<Stamp>>> columns_;  // each by the table's row
};

}  // namespace optmc::io
