// Reads the cells of one column as values of one field, and checks their unit.
#include "io/books/term_column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/infer/column_values.hpp"
#include "io/infer/occ.hpp"
#include "io/infer/words.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

std::optional<int> shift_of(HeaderUnit header, std::optional<Unit> flag) {
    switch (header) {
        case HeaderUnit::percent: return -2;
        case HeaderUnit::basis_points: return -4;
        case HeaderUnit::fraction: return 0;
        default: return flag ? std::optional{flag == Unit::percent ? -2 : 0} : std::nullopt;
    }
}

// Few stocks yield more, and many pay more than this in cash.
constexpr double highest_likely_yield = 0.08;

// Under "Dividend", but not under "Dividend Yield", a bare number may be cash for each share.
bool may_hold_cash(Field field, std::string_view header) {
    const std::string key = key_of(header);
    return field == Field::dividend && key.find("yield") == std::string::npos &&
           key.find("yld") == std::string::npos;
}

// The rows whose values share one doubt, and the first of those values.
struct DoubtfulRows {
    Occurrences rows;
    Annual first{};

    Occurrences& with(Annual value) {
        if (!rows) first = value;
        return rows;
    }
};

// What a column of doubtful size might be instead.
Message other_reading(Role role, bool may_be_volume, bool may_be_cash) {
    if (may_be_volume)
        return message("; if the column is volume, give {}", column_setting(role, ""));
    return may_be_cash ? "; it may be cash, which is not priced: give a year's cash over the spot"
                       : "";
}

bool has_percent_sign(const Table& table, std::size_t row, std::size_t column) {
    return !table.number(row, column) &&
           table.cell(row, column).text.find('%') != std::string_view::npos;
}

}  // namespace

std::string column_label(const Table& table, std::size_t column, Role role) {
    const std::string& header = table.headers[column];
    return header == role ? fmt::format("column {}", in_quotes(header))
                          : fmt::format("column {} ({})", in_quotes(header), role);
}

std::optional<std::string_view> text_of(std::string_view cell, Role role) {
    if (is_missing(cell)) return std::nullopt;
    if (is_spreadsheet_error(cell)) {
        throw input_error(
            codes::not_allowed, {.field = role},
            in_quotes(cell) +
                (cell.starts_with(unsaved_value)
                     ? " is a formula that was never calculated: open the workbook and save it"
                     : " is a spreadsheet's error: mend its formula, or put in a value"));
    }
    return trim(cell);
}

TermColumn::TermColumn(const Table& table, Field field, std::size_t column, const Known& known,
                       Diagnostics& diagnostics)
    : table_(&table),
      field_(field),
      domain_(&info(field).domain),
      column_(column),
      ids_(known.ids) {
    const HeaderUnit unit = unit_of_header(table.headers[column]);
    if (domain_->kind == Kind::date) {
        order_ = known.conventions.date_order(column, known.date_order);
    } else if (domain_->kind != Kind::choice) {
        mark_ = known.conventions.decimal_mark(column);
    }
    if (domain_->kind == Kind::annual) shift_ = shift_of(unit, known.unit);
    if (domain_->kind == Kind::annual && field != Field::vol) {
        check_units([](std::size_t /*row*/) { return Model::black_scholes; }, diagnostics);
    }
    if (field == Field::maturity && unit != HeaderUnit::years) check_years(diagnostics);
}

// A percentage is read from its decimal text, because 4.1 / 100 is not the double nearest to 0.041.
std::optional<Annual> TermColumn::annual(std::size_t row) const {
    if (const auto held = table_->number(row, column_); held && shift_.value_or(0) == 0) {
        return Annual{.fraction = *held, .unit_stated = shift_.has_value()};
    }
    const TableCell cell = table_->cell(row, column_);
    const auto spelt = scan_number(cell.text);
    if (!spelt || spelt->currency) {  // a dividend in dollars is not a yield
        return std::nullopt;
    }
    const auto fraction =
        spelt->value(mark_of(cell, mark_), spelt->percent ? -2 : shift_.value_or(0));
    if (!fraction) return std::nullopt;
    return Annual{*fraction, spelt->percent || shift_, spelt->percent || shift_ == -2};
}

std::optional<double> TermColumn::number(std::size_t row) const {
    if (const auto held = table_->number(row, column_)) return held;
    const TableCell cell = table_->cell(row, column_);
    const auto spelt = scan_number(cell.text);
    if (!spelt && field_ == Field::multiplier && key_of(cell.text) == "regular") {
        return occ_multiplier;
    }
    if (!spelt || spelt->percent ||
        (spelt->currency && !unit_fits(role_of(field_), HeaderUnit::currency))) {
        return std::nullopt;
    }
    return spelt->value(mark_of(cell, mark_));
}

Value TermColumn::read(std::size_t row) const {
    const auto held = table_->number(row, column_);
    if (held && shift_.value_or(0) == 0 && *held >= domain_->least && *held <= domain_->most) {
        if (domain_->kind == Kind::number) return *held;
        if (domain_->kind == Kind::annual) return Annual{*held, shift_.has_value()};
    }
    if (!held && !text_of(table_->cell(row, column_).text, role_of(field_))) return {};
    const auto text = [&] { return trim(table_->cell(row, column_).text); };
    const auto checked = [&](const auto& found) {
        if (!found || !in_range(*domain_, *found)) refuse_cell(text());
        return Value{*found};
    };
    switch (domain_->kind) {
        case Kind::annual: return checked(annual(row));
        case Kind::number: return checked(number(row));
        case Kind::date: return checked(scan_date(text()).value(order_));
        case Kind::choice:
            return parse_value(field_, field_ == Field::exercise
                                           ? exercise_name(table_->headers[column_], text())
                                           : our_name(field_, text()));
        default: {
            const auto count = number(row);
            return count ? number_value(field_, *count) : parse_value(field_, text());
        }
    }
}

void TermColumn::refuse_cell(std::string_view text) const {
    const auto refuse_with = [&](const Message& advice) {
        refuse(codes::not_allowed, field_,
               message("{} is not allowed: {}", in_quotes(text), advice));
    };
    if (domain_->kind == Kind::date && is_date(text)) {
        refuse_with(message("this column has the {} first (see {})",
                            order_ == DateOrder::dmy ? "day" : "month",
                            mention(Field::date_order)));
    } else if (domain_->kind == Kind::date) {
        refuse_with("use a day of the calendar, such as 2027-03-19, 19 Mar 2027 or 3/19/2027");
    }
    if (const auto spelt = scan_number(text); spelt && is_number(text) && !spelt->fits(mark_)) {
        refuse_with(message("this column has decimal {}s (see {})", name_of(mark_),
                            mention(Field::decimal)));
    }
    refuse_value(field_, text);
}

void TermColumn::add_row(Occurrences& rows, std::size_t row) const {
    const bool is_named = ids_ && rows.count() < Occurrences::most_listed;
    rows.add(table_->line(row), is_named ? table_->cell(row, *ids_).text : "");
}

void TermColumn::check_units(const ModelOfRow& model_of_row, Diagnostics& diagnostics) const {
    const Role role = role_of(field_);
    const bool is_volume_like = may_be_volume(*table_, column_);
    const bool is_cash_like = !shift_ && may_hold_cash(field_, table_->headers[column_]);
    const Message or_else = other_reading(role, is_volume_like, is_cash_like);
    const double highest_likely = is_cash_like ? highest_likely_yield : HUGE_VAL;
    DoubtfulRows doubtful;
    DoubtfulRows absolute;  // under Bachelier
    Occurrences bare;       // with no percent sign
    bool any_sign = false;
    double largest_bare = 0;
    for (std::size_t row = 0; row < table_->rows(); ++row) {
        const auto value = table_->has_value(row, column_) ? annual(row) : std::nullopt;
        const auto model = value ? model_of_row(row) : std::nullopt;
        if (!value || !model) continue;
        if (model == Model::bachelier) {
            const bool is_plain = unit_doubt(field_, *value, Model::bachelier) == UnitDoubt::none;
            if (!is_plain) add_row(absolute.with(*value), row);
            continue;
        }
        const bool has_sign = has_percent_sign(*table_, row, column_);
        any_sign |= has_sign;
        if (has_sign || value->fraction == 0) continue;
        add_row(bare, row);
        largest_bare = std::max(largest_bare, std::abs(value->fraction));
        const UnitDoubt level = unit_doubt(field_, *value);
        if (level == UnitDoubt::error) {
            table_->refuse_line(codes::doubtful_unit, table_->line(row),
                                message("{}: {}{}", column_label(*table_, column_, role),
                                        unit_advice(field_, *value), or_else),
                                role);
        }
        if (level == UnitDoubt::warning || value->fraction > highest_likely) {
            add_row(doubtful.with(*value), row);
        }
    }
    warn_of_unit(absolute.rows,
                 message("{} {}", role, unit_advice(field_, absolute.first, Model::bachelier)),
                 diagnostics);
    if (doubtful.rows) {
        warn_of_unit(doubtful.rows,
                     message("{} {}{}", role, unit_advice(field_, doubtful.first), or_else),
                     diagnostics);
    } else if (!shift_ && any_sign) {
        warn_of_unit(bare, "read as fractions, having no % sign, though other cells have one",
                     diagnostics);
    } else if (!shift_ && is_volume_like) {
        warn_of_unit(bare, message("whole numbers, read as 100% or more a year{}", or_else),
                     diagnostics);
    } else if (shift_ == -2 && field_ == Field::vol && largest_bare <= 0.01) {
        warn_of_unit(bare, "read as percentages, which makes every vol 1% or less", diagnostics);
    }
}

// A maturity of 30 or more is more likely to be in days than in years.
void TermColumn::check_years(Diagnostics& diagnostics) const {
    Occurrences long_dated;
    for (std::size_t row = 0; row < table_->rows(); ++row) {
        if (!table_->has_value(row, column_)) continue;
        if (number(row) >= 30) add_row(long_dated, row);
    }
    warn_of_unit(long_dated,
                 message("read as 30 years or more: if these are days, give {}",
                         column_setting(role_of(Field::days), in_quotes(table_->headers[column_]))),
                 diagnostics);
}

void TermColumn::warn_of_unit(const Occurrences& where, const Message& text,
                              Diagnostics& diagnostics) const {
    const Role role = role_of(field_);
    diagnostics.warn_at(where, codes::doubtful_unit, table_->about(role),
                        message("{}: {}", column_label(*table_, column_, role), text));
}

}  // namespace optmc::io
