// Lists of numbers, times and names, with ; between their items, from a flag or a cell.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "io/infer/spelt_date.hpp"
#include "io/infer/spelt_number.hpp"

namespace optmc::io {

// How a column spells its numbers and dates.
struct CellStyle {
    DecimalMark mark = DecimalMark::point;
    DateOrder order = DateOrder::dmy;
    int shift = 0;  // the power of ten of the header's unit, for a number with no %
};

// A list as it was typed. It may have only one item.
struct ListText {
    std::string text{};
    std::optional<CellStyle> style{};  // none for a flag, whose spelling is strict
    bool is_term = false;              // it came from the flag `term`, so it is for contracts alone
};

// Years from today, or a date.
using Time = std::variant<double, Date>;

// Each throws InputError for the field or term `name`, if an item is missing or not of its kind.
std::vector<double> parse_numbers(std::string_view name, const ListText& list);
std::vector<Time> parse_times(std::string_view name, const ListText& list);
std::vector<std::string> parse_names(std::string_view name, const ListText& list);

}  // namespace optmc::io
