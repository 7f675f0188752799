// Reads a market file.
#include "io/market/market.hpp"

#include <fmt/format.h>

#include <utility>

#include "io/books/sheet.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

void add_row(const Sheet& sheet, std::size_t row, std::size_t names, Market& market,
             std::vector<Diagnostic>& errors) {
    const Table& table = sheet.table();
    if (table.is_faulty(row)) {
        throw InputError("", table.fault(row));
    }
    Terms terms = sheet.read(row, TermSet{}.set(), errors);
    keep_one_maturity(terms);
    const auto name = text_of(table.cell(row, names), role_of(Field::underlying));
    if (!name) {
        refuse(Field::underlying, "missing: give each row the name of its underlying");
    }
    if (!market.underlyings.emplace(*name, terms).second) {
        refuse(Field::underlying,
               fmt::format("{} is repeated: use one row for each underlying", in_quotes(*name)));
    }
}

}  // namespace

Market read_market(Source source, const BookOptions& options, Diagnostics& diagnostics) {
    const auto knows = [&](auto header) { return is_known_header(header, options.columns); };
    return read_market(read_table(std::move(source), knows, diagnostics), options, diagnostics);
}

Market read_market(Table rows, const BookOptions& options, Diagnostics& diagnostics) {
    Market market;
    market.table = std::make_shared<Table>(std::move(rows));
    const Table& table = *market.table;
    if (table.rows() > max_underlyings) {
        table.refuse(fmt::format("{} rows are over the limit of {} underlyings",
                                 with_commas(table.rows()), with_commas(max_underlyings)));
    }
    const ColumnContext context{.named = options.columns, .is_market = true};
    market.sheet = std::make_shared<Sheet>(table, context, options, diagnostics);
    const Sheet& sheet = *market.sheet;
    const auto names = sheet.columns().find(Field::underlying);
    if (!names) {
        table.refuse("no column is underlying: add one, or give --column underlying=HEADER");
    }

    market.name = table.name;
    market.terms = sheet.terms();
    market.headers = table.headers;
    std::vector<Diagnostic> errors;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        try {
            add_row(sheet, row, *names, market, errors);
        } catch (const InputError& error) {
            errors.push_back(sheet.error_in(row, error));
        }
    }
    std::vector<std::string> messages;
    messages.reserve(errors.size());
    for (const Diagnostic& error : errors) {
        messages.push_back(worded(error, Spelling::flags));
    }
    if (!messages.empty()) {
        throw InputError("", fmt::to_string(fmt::join(messages, "; ")));
    }
    return market;
}

}  // namespace optmc::io
