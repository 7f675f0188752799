// Parses the items of a list.
#include "io/fields/lists.hpp"

#include <fmt/format.h>

#include "io/fields/fields.hpp"
#include "io/tables/cells.hpp"
#include "io/text/diagnostics.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// A larger number may be a date, as 20270618 and a spreadsheet's 46556 are.
constexpr double most_listed_years = 1000;

std::optional<double> number_item(std::string_view item, std::optional<CellStyle> style) {
    if (!style) {
        const bool percent = strip_percent(item);
        return parse_number(item, percent ? -2 : 0);
    }
    const auto spelt = scan_number(item);
    return spelt ? spelt->value(style->mark, spelt->percent ? -2 : style->shift) : std::nullopt;
}

std::optional<Time> time_item(std::string_view item, std::optional<CellStyle> style) {
    if (item.ends_with('%')) return std::nullopt;
    if (const auto years = number_item(item, style); years && *years <= most_listed_years) {
        return *years;
    }
    const auto date = style ? scan_date(item).value(style->order) : parse_date(item);
    return date ? std::optional<Time>{*date} : std::nullopt;
}

std::optional<std::string> name_item(std::string_view item, std::optional<CellStyle> /*style*/) {
    if (is_missing(item) || is_spreadsheet_error(item)) return std::nullopt;
    return std::string{item};
}

Message item_advice(std::string_view name, std::string_view item, std::optional<CellStyle> style,
                    Field like) {
    const auto spelt = style ? scan_number(item) : std::nullopt;
    if (style && spelt && is_number(item) && !spelt->fits(style->mark)) {
        return message("this file has decimal {}s (see {}), and ; between the items of a list",
                       name_of(style->mark), mention(Field::decimal));
    }
    if (style && like == Field::dates && is_date(item)) {
        return message("this column has the {} first (see {})",
                       style->order == DateOrder::dmy ? "day" : "month",
                       mention(Field::date_order));
    }
    return "use " + allowed(name == info(Field::start).name ? Field::start : like);
}

// `like` is a field whose list has such items.
template <class Item>
std::vector<Item> parse_items(std::string_view name, const ListText& list, Field like,
                              std::optional<Item> (*parse)(std::string_view,
                                                           std::optional<CellStyle>)) {
    const std::vector<std::string_view> texts = list_items(list.text);
    std::vector<Item> items;
    for (const std::string_view text : texts) {
        if (auto item = parse(text, list.style)) {
            items.push_back(std::move(*item));
            continue;
        }
        const std::string place =
            texts.size() > 1 ? fmt::format(" as item {} of the list", items.size() + 1) : "";
        throw input_error(codes::not_allowed, {.field = name},
                          message("{} is not allowed{}: {}", in_quotes(text), place,
                                  item_advice(name, text, list.style, like)));
    }
    return items;
}

}  // namespace

std::vector<double> parse_numbers(std::string_view name, const ListText& list) {
    return parse_items(name, list, Field::weights, number_item);
}

std::vector<Time> parse_times(std::string_view name, const ListText& list) {
    return parse_items(name, list, Field::dates, time_item);
}

std::vector<std::string> parse_names(std::string_view name, const ListText& list) {
    return parse_items(name, list, Field::underlyings, name_item);
}

}  // namespace optmc::io
