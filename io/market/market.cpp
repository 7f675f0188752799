// Reads a market file.
#include "io/market/market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/books/sheet.hpp"
#include "io/market/currencies.hpp"
#include "io/tables/csv_lines.hpp"
#include "io/text/figures.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

void add_row(const Sheet& sheet, std::size_t row, std::size_t names,
             std::optional<std::size_t> currencies, Market& market,
             std::vector<Diagnostic>& errors) {
    const Table& table = sheet.table();
    if (table.is_faulty(row)) table.refuse_faulty(row);
    Terms terms = sheet.read(row, TermSet{}.set(), errors);
    keep_one_maturity(terms);
    const auto name = text_of(table.cell(row, names).text, role_of(Field::underlying));
    if (!name) {
        refuse(codes::missing, Field::underlying,
               "missing: give each row the name of its underlying");
    }
    if (!market.underlyings.emplace(*name, terms).second) {
        refuse(codes::repeated, Field::underlying,
               fmt::format("{} is repeated: use one row for each underlying", in_quotes(*name)));
    }
    market.spellings.emplace(lower_case(*name), *name);
    if (currencies && table.has_value(row, *currencies)) {
        market.currencies.emplace(*name, trim(table.cell(row, *currencies).text));
    }
}

// One error has room for one place, so the next rows' places go into its message.
InputError join_errors(std::span<const Diagnostic> errors) {
    Diagnostic all = errors.front();
    const std::size_t listed = std::min(errors.size(), Occurrences::most_listed);
    for (const Diagnostic& error : errors.first(listed).subspan(1)) {
        append(all.message, message("; {}", with_place(error)));
    }
    if (listed < errors.size())
        append(all.message, "; and " + counted(errors.size() - listed, "more fault"));
    return InputError{std::move(all)};
}

}  // namespace

const std::vector<CashDividend>* Market::dividends_of(std::string_view underlying) const {
    const auto number = number_in(dividend_names, underlying);
    return number && !dividends[*number].empty() ? &dividends[*number] : nullptr;
}

const VolSurface* Market::surface_of(std::string_view underlying) const {
    const auto number = number_in(surface_names, underlying);
    if (!number) return nullptr;
    const std::optional<VolSurface>& surface = surfaces[*number];
    return surface ? &*surface : nullptr;
}

std::optional<std::size_t> Market::number_in(const TableNames& listed,
                                             std::string_view underlying) const {
    if (listed.names.empty()) return std::nullopt;
    if (listed.names.size() == 1 && (listed.names[0].empty() || underlying.empty())) return 0;
    const auto found = listed.by_key.find(key_of_name(underlying));
    return found == listed.by_key.end() ? std::nullopt : std::optional{found->second};
}

std::string Market::key_of_name(std::string_view underlying) const {
    std::string lower = lower_case(underlying);
    return spellings.count(lower) > 1 ? std::string{underlying} : lower;
}

const Terms* Market::find(std::string_view underlying) const {
    const auto found = underlyings.find(spelling_of(underlying));
    return found == underlyings.end() ? nullptr : &found->second;
}

std::string_view Market::spelling_of(std::string_view underlying) const {
    if (underlyings.contains(underlying)) return underlying;
    const std::string lower = lower_case(underlying);
    return spellings.count(lower) == 1 ? spellings.find(lower)->second : underlying;
}

std::string Market::near_name(std::string_view underlying) const {
    for (const auto& row : underlyings) {
        if (row.first != underlying && same_name(row.first, underlying)) {
            return fmt::format(" (it has {})", in_quotes(row.first));
        }
    }
    return {};
}

Fallback Market::fallback_of(std::string_view underlying, const Terms& flags) const {
    Fallback fallback;
    if (const Terms* const row = find(underlying)) fallback = {*row, row->given()};
    fallback.terms.fill_from(flags);
    return fallback;
}

Market read_market(Source source, const BookOptions& options, Diagnostics& diagnostics) {
    const auto knows = [&](auto header) { return is_known_header(header, options.columns); };
    Table table = read_table(std::move(source), knows, diagnostics);
    if (table.rows() > 0 && table.is_faulty(table.rows() - 1)) {
        drop_final_totals(table, {}, diagnostics);
    }
    return read_market(std::move(table), options, diagnostics);
}

Market read_market(Table rows, const BookOptions& options, Diagnostics& diagnostics) {
    Market market;
    market.table = std::make_shared<Table>(std::move(rows));
    const Table& table = *market.table;
    table.limit_underlyings();
    const ColumnContext context{.named = options.columns,
                                .is_market = true,
                                .reads_currency = options.report_currency || options.has_curves};
    market.sheet = std::make_shared<Sheet>(table, context, options, diagnostics);
    const Sheet& sheet = *market.sheet;
    const auto names = sheet.columns().find(Field::underlying);
    if (!names) {
        const Role role = role_of(Field::underlying);
        table.refuse(
            codes::missing,
            message("no column is underlying: add one, or give {}", column_setting(role, "HEADER")),
            role);
    }

    market.name = table.name;
    market.terms = sheet.terms();
    const auto currencies = currency_column(table, options);
    std::vector<Diagnostic> errors;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        try {
            add_row(sheet, row, *names, currencies, market, errors);
        } catch (const InputError& error) {
            errors.push_back(sheet.error_in(row, error));
        }
    }
    if (!errors.empty()) throw join_errors(errors);
    return market;
}

}  // namespace optmc::io
