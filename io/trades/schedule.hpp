// A trade's dates: those that a frequency gives, and the years until each.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "io/fields/lists.hpp"
#include "io/fields/terms.hpp"

namespace optmc::io {

// The dates after `start`, up to `expiry`. Daily ones are the weekdays that are no holidays. The
// others are calendar periods after `start`, rolled by modified following, and then `expiry`.
// There is always one, and `holidays` must rise.
std::vector<Date> schedule_of(Frequency frequency, Date start, Date expiry,
                              std::span<const Date> holidays);

// Turns a trade's dates into its years. Its functions throw InputError if they lack the valuation
// date.
class TradeClock {
public:
    // The market counts act/365f. A trade with another day count that must agree with it on every
    // date has one stretch of time for all of them, which its expiry sets.
    TradeClock(const Terms& terms, double maturity, bool agrees_with_market);

    // `name` is the field or the term that has the time.
    double years(std::string_view name, Time time);
    std::vector<double> years_of(std::string_view name, const ListText& list);

    // The day that is so many years away. It gives nothing unless that is a whole number of days.
    [[nodiscard]] std::optional<Date> date_at(std::string_view name, Time time) const;

    [[nodiscard]] double market_years() const { return market_years_; }
    [[nodiscard]] double earliest() const { return earliest_; }  // infinite if it read no time
    [[nodiscard]] const std::map<double, Date>& calendar() const { return calendar_; }

private:
    [[nodiscard]] Date today_for(std::string_view name) const;

    std::optional<Date> today_;
    std::optional<Date> expiry_;
    double maturity_;
    DayCount day_count_;
    double market_years_ = 1;
    double earliest_;
    std::map<double, Date> calendar_;
};

}  // namespace optmc::io
