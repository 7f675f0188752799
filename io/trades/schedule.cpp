// Generates schedules on a calendar of weekends and holidays, and counts the years to dates.
#include "io/trades/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace optmc::io {
namespace {

bool is_business_day(Date date, std::span<const Date> holidays) {
    constexpr unsigned friday = 5;
    return std::chrono::weekday{date}.iso_encoding() <= friday &&
           !std::ranges::binary_search(holidays, date);
}

Date modified_following(Date date, std::span<const Date> holidays) {
    const auto first_open = [&](int step) {
        Date day = date;
        while (!is_business_day(day, holidays)) day = add_days(day, step);
        return day;
    };
    const Date following = first_open(1);
    return following.month() == date.month() ? following : first_open(-1);
}

// Each date is counted from the start, so that a short month does not move the later ones.
Date after_periods(Date start, Frequency frequency, int periods) {
    switch (frequency) {
        case Frequency::daily: return add_days(start, periods);
        case Frequency::weekly: return add_days(start, 7 * periods);
        case Frequency::monthly: return add_months(start, periods);
        case Frequency::quarterly: return add_months(start, 3 * periods);
        case Frequency::semiannual: return add_months(start, 6 * periods);
        default: return add_months(start, 12 * periods);
    }
}

}  // namespace

std::vector<Date> schedule_of(Frequency frequency, Date start, Date expiry,
                              std::span<const Date> holidays) {
    const bool is_daily = frequency == Frequency::daily;
    std::vector<Date> dates;
    for (int period = 1; after_periods(start, frequency, period) < expiry; ++period) {
        const Date due = after_periods(start, frequency, period);
        if (is_daily && !is_business_day(due, holidays)) continue;
        const Date date = modified_following(due, holidays);
        if (date > (dates.empty() ? start : dates.back()) && date < expiry) dates.push_back(date);
    }
    if (!is_daily || dates.empty() || is_business_day(expiry, holidays)) dates.push_back(expiry);
    return dates;
}

TradeClock::TradeClock(const Terms& terms, double maturity, bool agrees_with_market)
    : today_(terms.get<Date>(Field::valuation_date)),
      expiry_(terms.get<Date>(Field::expiry)),
      maturity_(maturity),
      day_count_(terms.get<DayCount>(Field::day_count).value_or(DayCount::actual_365)),
      earliest_(HUGE_VAL) {
    if (!agrees_with_market || day_count_ == DayCount::actual_365) return;
    if (today_ && expiry_ && maturity > 0) {
        market_years_ = years_between(*today_, *expiry_, DayCount::actual_365) / maturity;
    }
    day_count_ = DayCount::actual_365;
}

Date TradeClock::today_for(std::string_view name) const {
    if (today_) return *today_;
    refuse(
        codes::missing, Field::valuation_date,
        fmt::format("missing: give {} (the {} are counted from it, and it never defaults to today)",
                    allowed(Field::valuation_date),
                    name == "dates" ? "dates" : fmt::format("dates of {}", name)));
}

double TradeClock::years(std::string_view name, Time time) {
    const Date* const date = std::get_if<Date>(&time);
    const double count = date == nullptr ? std::get<double>(time)
                         : *date == expiry_
                             ? maturity_
                             : years_between(today_for(name), *date, day_count_) / market_years_;
    if (date != nullptr) calendar_.emplace(count, *date);
    earliest_ = std::min(earliest_, count);
    return count;
}

std::vector<double> TradeClock::years_of(std::string_view name, const ListText& list) {
    std::vector<double> counts;
    for (const Time& time : parse_times(name, list)) counts.push_back(years(name, time));
    return counts;
}

std::optional<Date> TradeClock::date_at(std::string_view name, Time time) const {
    if (const Date* const date = std::get_if<Date>(&time)) return *date;
    const Date today = today_for(name);
    const double days = std::get<double>(time) * market_years_ * 365;
    if (std::abs(days - std::round(days)) > 1e-9 || std::abs(days) > 365'000) return std::nullopt;
    return add_days(today, static_cast<int>(std::round(days)));
}

}  // namespace optmc::io
