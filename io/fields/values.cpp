// Parses and checks the value of one field.
#include "io/fields/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

template <class Type>
Value or_nothing(const std::optional<Type>& value) {
    return value ? Value{*value} : Value{};
}

std::optional<Annual> parse_annual(std::string_view text, std::optional<Unit> unit) {
    const bool percent = strip_percent(text) || unit == Unit::percent;
    const auto fraction = parse_number(text, percent ? -2 : 0);
    return fraction ? std::optional{Annual{*fraction, percent || unit, percent}} : std::nullopt;
}

std::optional<Choice> parse_choice(std::string_view text, std::span<const std::string_view> names) {
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (same_name(trim(text), names[index])) return Choice{index};
    }
    return std::nullopt;
}

Value parse_kind(const Domain& domain, std::string_view text, std::optional<Unit> unit) {
    switch (domain.kind) {
        case Kind::number: return or_nothing(parse_number(text));
        case Kind::annual: return or_nothing(parse_annual(text, unit));
        case Kind::count: return or_nothing(parse_count(text));
        case Kind::date: return or_nothing(parse_date(text));
        case Kind::choice: return or_nothing(parse_choice(text, domain.choices));
        case Kind::toggle: return or_nothing(parse_toggle(text));
        default: return {};
    }
}

// Gives nothing if the number is not of this kind.
Value number_as(Kind kind, double number, std::optional<Unit> unit) {
    if (!std::isfinite(number)) return {};
    number += 0.0;  // turns -0 into 0, as parse_number does
    if (kind == Kind::number) return number;
    if (kind == Kind::annual) {
        const bool percent = unit == Unit::percent;
        return Annual{percent ? move_point(number, -2) : number, unit.has_value(), percent};
    }
    if (kind == Kind::count && number >= 0 && number <= 0x1p53 && number == std::floor(number)) {
        return static_cast<std::uint64_t>(number);
    }
    return {};
}

std::optional<double> size_of(const Value& value) {
    if (const auto* number = std::get_if<double>(&value)) return *number;
    if (const auto* annual = std::get_if<Annual>(&value)) return annual->fraction;
    if (const auto* count = std::get_if<std::uint64_t>(&value)) return static_cast<double>(*count);
    return std::nullopt;
}

// Explains a common mistake, for which the list of allowed values would not show the cause.
[[noreturn]] void refuse_text(Field field, std::string_view text) {
    const Kind kind = info(field).domain.kind;
    if ((kind == Kind::number || kind == Kind::annual) &&
        text.find(',') != std::string_view::npos) {
        refuse(field, fmt::format("{} is not allowed: a comma can be read two ways, so use a point "
                                  "for decimals and no thousands marks",
                                  in_quotes(text)));
    }
    refuse_value(field, text);
}

bool is_vol(Field field) {
    return field == Field::vol || field == Field::factor_vol;
}

}  // namespace

std::optional<bool> parse_toggle(std::string_view text) {
    constexpr std::array<std::string_view, 8> no_then_yes{"false", "true", "no", "yes",
                                                          "off",   "on",   "0",  "1"};
    const auto word = parse_choice(text, no_then_yes);
    return word ? std::optional{word->index % 2 == 1} : std::nullopt;
}

double number_in(const Value& value) {
    if (const auto* choice = std::get_if<Choice>(&value)) return static_cast<double>(choice->index);
    if (const auto* on = std::get_if<bool>(&value)) return *on ? 1 : 0;
    return size_of(value).value();
}

bool in_range(const Domain& domain, const Value& value) {
    const auto size = size_of(value);
    return !size || (*size >= domain.least && *size <= domain.most);
}

Value parse_value(Field field, std::string_view text, std::optional<Unit> unit) {
    const Domain& domain = info(field).domain;
    const Value value = parse_kind(domain, text, unit);
    if (std::holds_alternative<std::monostate>(value) || !in_range(domain, value)) {
        refuse_text(field, text);
    }
    return value;
}

Value number_value(Field field, double number, std::optional<Unit> unit) {
    const Domain& domain = info(field).domain;
    const Value value = number_as(domain.kind, number, unit);
    const bool fits = !std::holds_alternative<std::monostate>(value) && in_range(domain, value);
    return fits ? value : parse_value(field, fmt::to_string(number), unit);
}

void refuse(Code code, Field field, Message problem) {
    throw input_error(code, {.field = info(field).name}, std::move(problem));
}

Field unit_setting(Field field) {
    return is_vol(field) ? Field::vol_unit : Field::rate_unit;
}

UnitDoubt unit_doubt(Field field, Annual value, Model model) {
    const double size = std::abs(value.fraction);
    if (model == Model::bachelier) {
        return value.is_percent && size != 0 ? UnitDoubt::warning : UnitDoubt::none;
    }
    if (value.unit_stated || size <= (is_vol(field) ? 2 : 0.25)) return UnitDoubt::none;
    return (is_vol(field) ? size > 5 : size >= 1) ? UnitDoubt::error : UnitDoubt::warning;
}

Message unit_advice(Field field, Annual value, Model model) {
    if (model == Model::bachelier) {
        return fmt::format(
            "{0} is read as {1} in units of the price, as bachelier's vol is absolute: for {0} of "
            "the spot, give that amount",
            as_percent(value.fraction), value.fraction);
    }
    return message(
        "{0} means {1} a year: for {0} percent write {0}% or {2}, or give {3} percent; if {1} is "
        "right, write {1} or give {3} fraction",
        value.fraction, as_percent(value.fraction), move_point(value.fraction, -2),
        mention(unit_setting(field)));
}

void check_unit(Field field, Annual value, Diagnostics& diagnostics, Model model) {
    const UnitDoubt doubt = unit_doubt(field, value, model);
    if (doubt == UnitDoubt::error) {
        refuse(codes::doubtful_unit, field, unit_advice(field, value, model));
    }
    if (const std::string_view name = info(field).name; doubt == UnitDoubt::warning) {
        diagnostics.warn(codes::doubtful_unit, {.field = name},
                         message("{} {}", name, unit_advice(field, value, model)));
    }
}

std::vector<double> parse_confidence(std::string_view text) {
    std::vector<double> levels;
    if (same_name(trim(text), "none")) return levels;
    const auto pieces = split(text, ',');
    if (pieces.size() > max_confidence_levels) {
        refuse(codes::over_limit, Field::confidence,
               fmt::format("{} has {} levels: use at most {}", in_quotes(text), pieces.size(),
                           max_confidence_levels));
    }
    for (const std::string_view piece : pieces) {
        const auto level = parse_annual(piece, std::nullopt);
        if (!level || level->fraction <= 0 || level->fraction >= 1) {
            refuse_value(Field::confidence, text);
        }
        if (std::ranges::find(levels, level->fraction) != levels.end()) {
            refuse(codes::repeated, Field::confidence,
                   fmt::format("{} has {} twice: give each level once", in_quotes(text),
                               as_percent(level->fraction)));
        }
        levels.push_back(level->fraction);
    }
    return levels;
}

std::vector<int> parse_gpus(std::string_view text) {
    std::vector<int> gpus;
    if (same_name(trim(text), "all")) return gpus;
    for (const std::string_view piece : split(text, ',')) {
        const auto number = parse_count(piece);
        if (!number || *number > std::numeric_limits<int>::max()) refuse_value(Field::gpus, text);
        gpus.push_back(static_cast<int>(*number));
    }
    return gpus;
}

}  // namespace optmc::io
