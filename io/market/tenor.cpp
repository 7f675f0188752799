// Reads tenors, and finds their dates.
#include "io/market/tenor.hpp"

#include <algorithm>
#include <cmath>

#include "io/tables/cells.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {

Date Tenor::after(Date today) const {
    const double whole = std::floor(months);
    return add_days(add_months(today, static_cast<int>(whole)),
                    static_cast<int>(std::round(days + 30 * (months - whole))));
}

std::optional<Tenor> scan_tenor(std::string_view text) {
    constexpr std::string_view figures = "0123456789.";
    if (is_among(key_of(text), "on overnight")) return Tenor{.days = 1};
    Tenor tenor;
    text = trim(text);
    do {
        const std::size_t digits = std::min(text.find_first_not_of(figures), text.size());
        const std::size_t end = std::min(text.find_first_of(figures, digits), text.size());
        const auto count = parse_number(text.substr(0, digits));
        const std::string unit = key_of(text.substr(digits, end - digits));
        if (!count) return std::nullopt;
        if (is_among(unit, "d day days")) {
            tenor.days += *count;
        } else if (is_among(unit, "w wk wks week weeks")) {
            tenor.days += 7 * *count;
        } else if (is_among(unit, "m mo mos mth month months")) {
            tenor.months += *count;
        } else if (is_among(unit, "y yr yrs year years")) {
            tenor.months += 12 * *count;
        } else {
            return std::nullopt;
        }
        text.remove_prefix(end);
    } while (!text.empty());
    const bool is_near = tenor.months / 12 + tenor.days / 365 < most_market_years;
    return is_near ? std::optional{tenor} : std::nullopt;
}

}  // namespace optmc::io
