// From the typed terms of a position, as far as they were given, to a Position.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "io/fields/fields.hpp"
#include "io/fields/values.hpp"
#include "io/text/dates.hpp"
#include "optmc/position.hpp"
#include "optmc/trade.hpp"

namespace optmc::io {

// The terms are the fields of a position but for its labels, `id` and `underlying`.
inline constexpr std::size_t term_count = index_of(Field::id);

inline constexpr auto term_fields = [] {
    std::array<Field, term_count> fields{};
    for (std::size_t index = 0; index < term_count; ++index) {
        fields.at(index) = static_cast<Field>(index);
    }
    return fields;
}();

// Indexed by index_of(field).
using TermSet = std::bitset<term_count>;

constexpr TermSet term_set(std::initializer_list<Field> fields) {
    unsigned long long bits = 0;
    for (const Field field : fields) {
        bits |= 1ULL << index_of(field);
    }
    return bits;
}

// A flat array that never allocates, so that one can be filled for each row of a large book.
class Terms {
public:
    // `value` is of the field's kind and in its range, as parse_value gives it.
    void set(Field field, const Value& value) {
        values_.at(index_of(field)) = value;
        given_[index_of(field)] = !std::holds_alternative<std::monostate>(value);
    }
    void erase(Field field) { set(field, {}); }

    [[nodiscard]] bool has(Field field) const {
        return !std::holds_alternative<std::monostate>(values_.at(index_of(field)));
    }

    [[nodiscard]] TermSet given() const { return given_; }
    const Value& operator[](Field field) const { return values_.at(index_of(field)); }

    template <class Type>
    [[nodiscard]] std::optional<Type> get(Field field) const {
        return value_as<Type>(values_.at(index_of(field)));
    }

    // Takes from `fallback` each term that is missing here. Maturity, days and expiry count as one.
    void fill_from(const Terms& fallback);

private:
    std::array<Value, term_count> values_{};
    TermSet given_;
};

// The one given, or the default.
Model model_of(const Terms& terms);
Payoff payoff_of(const Terms& terms);
Exercise exercise_of(const Terms& terms);

// Turns a monitoring such as `daily` into `discrete`, and returns that frequency.
std::optional<Frequency> take_monitoring_frequency(Terms& terms);

// Whether a position's model and payoff have a use for a term.
constexpr bool is_used(Field term, const Position& position) {
    return position_fields.at(index_of(term)).is_used_by(position);
}

// The three ways to say when an option expires.
inline constexpr std::array maturity_fields{Field::maturity, Field::days, Field::expiry};
inline constexpr TermSet maturity_terms = term_set({Field::maturity, Field::days, Field::expiry});

// Throws InputError if there are two of them.
void refuse_second_maturity(const Terms& terms);

// The terms that a position takes, and those that it cannot do without.
struct TermNeeds {
    TermSet usable{};
    TermSet required{};
};

// Requires those of `usable` that have no default, and `steps` if the payoff has dates.
TermNeeds needs_of(const Terms& terms, TermSet usable);

// Throws InputError for a required term that is missing, for two of maturity, days and expiry, and
// for an expiry in the past. Terms that the position has no use for are passed over: unused_terms
// lists them. Units are for check_unit, and the library's own limits for validate.
Position to_position(const Terms& terms);
Position to_position(const Terms& terms, TermNeeds needs);

// Those that the position would use if it had them, and those that it has and does not use.
TermSet usable_terms(const Terms& terms);
TermSet unused_terms(const Terms& terms);

// Why a term among unused_terms(terms) is there: "it goes only with an expiry date".
std::string why_unused(Field field, const Terms& terms);

// The dates that a maturity was worked out from.
struct Dates {
    Date valuation_date;
    Date expiry;
    DayCount day_count = DayCount::actual_365;
};

// A trade, and the calendar dates that its times in years were worked out from.
struct DatedTrade : Trade {
    std::map<double, Date> calendar{};  // of its dates, schedules and expiry, if they were dates
    std::optional<Date> today{};
    std::vector<Field> tables{};       // those of the market that it uses, but for the correlations
    std::vector<Diagnostic> doubts{};  // about terms that the engine does not see
};

// A position, with what is reported about it but plays no part in its price.
struct Holding {
    Position position{};
    std::string id{};
    std::string underlying{};
    std::optional<double> days{};
    std::optional<Dates> dates{};
    std::shared_ptr<const DatedTrade> trade{};   // null for a plain position
    std::shared_ptr<const MarketData> market{};  // null if it and its book are plain
    std::string currency{};                      // of its price; empty if it is not known

    // What the engine takes, for a plain position too.
    [[nodiscard]] Trade as_trade() const { return trade ? Trade{*trade} : Trade{position}; }
    [[nodiscard]] std::vector<Diagnostic> doubts() const {
        return trade ? trade->doubts : std::vector<Diagnostic>{};
    }
    // By the holder's right or the issuer's.
    [[nodiscard]] bool may_end_early() const {
        return position.exercise != Exercise::european ||
               (trade && trade->contract && trade->contract->uses_exercise());
    }
    [[nodiscard]] MarketData market_data() const { return market ? *market : MarketData{}; }
};

// As to_position; the labels are left empty.
Holding to_holding(const Terms& terms);
Holding to_holding(const Terms& terms, TermNeeds needs);

}  // namespace optmc::io
