// Matches a table's columns to fields, and reads a row's terms from them.
#include "io/books/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>
#include <iterator>

#include "io/books/side_column.hpp"
#include "io/books/unread_columns.hpp"
#include "io/infer/occ.hpp"
#include "io/market/currencies.hpp"
#include "io/text/in_order.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// Finds the first ambiguous expiry date whose row has an OCC symbol, and returns the order of day
// and month under which the two agree.
std::optional<DateOrder> order_by_symbols(const Table& table, const Columns& columns) {
    const auto symbols = columns.find(symbol_role);
    const auto expiries = columns.find(Field::expiry);
    for (std::size_t row = 0; symbols && expiries && row < table.rows(); ++row) {
        const auto [day_first, month_first] = scan_date(table.cell(row, *expiries).text);
        const auto symbol =
            day_first == month_first ? std::nullopt : parse_occ(table.cell(row, *symbols).text);
        if (symbol && symbol->expiry &&
            (symbol->expiry == day_first || symbol->expiry == month_first)) {
            return symbol->expiry == day_first ? DateOrder::dmy : DateOrder::mdy;
        }
    }
    return std::nullopt;
}

// In JSON, a term outside the list of positions may be meant for every row. Ignoring it would
// change the prices, so it is refused.
void check_outer_keys(const Table& table, const BookOptions& options, Diagnostics& diagnostics) {
    for (const std::string& key : table.outer_keys) {
        const auto meaning = meaning_of_header(key);
        const auto field = meaning && meaning->strength == Strength::sure
                               ? find_field(meaning->role)
                               : std::nullopt;
        if (field && index_of(*field) < term_count && !options.terms.has(*field)) {
            table.refuse(
                codes::ambiguous,
                message("the key {} is outside the list: put it in each object, or give {}",
                        in_quotes(key), mention(*field)),
                role_of(*field));
        }
    }
    if (!table.outer_keys.empty()) {
        diagnostics.warn(codes::unused, table.about(),
                         "keys outside the list are ignored: " + quoted_list(table.outer_keys));
    }
}

}  // namespace

Sheet::Sheet(const Table& table, const ColumnContext& context, const BookOptions& options,
             Diagnostics& diagnostics)
    : table_(&table), columns_(table, context) {
    if (!context.is_market) {
        if (!context.rules_out(side_role)) find_side_column(table, columns_, diagnostics);
        contracts_ = ContractColumn{table, options, columns_};
    }
    if (const auto column =
            context.reads_currency ? currency_column(table, options) : std::nullopt) {
        columns_.assign(role_of(Field::currency), *column);
    }
    unread_ = report_columns(table, columns_, context, diagnostics);
    if (columns_.empty() && !context.has_trades) {
        table.refuse(codes::missing,
                     message("no header names a field: use a header row such as "
                             "type,strike,expiry,vol, with commas, semicolons or tabs, or give {}",
                             column_setting("FIELD", "HEADER")));
    }
    check_outer_keys(table, options, diagnostics);
    std::vector<std::size_t> labels;
    for (const Role role : {role_of(Field::id), role_of(Field::underlying), symbol_role}) {
        if (const auto column = columns_.find(role)) labels.push_back(*column);
    }
    // The flags describe the book. A market file often comes from another system, so its own
    // spelling takes precedence there.
    StatedConventions stated = options.conventions;
    stated.binding = !context.is_market;
    const Conventions conventions{table, stated, labels};
    const auto date_order = order_by_symbols(table, columns_);
    const auto ids = context.is_market ? std::nullopt : columns_.find(Field::id);

    // Each column's conventions take a pass over all the rows, so a long table's go side by side.
    std::deque<Diagnostics> found;
    std::vector<std::future<TermColumn>> made;
    for (const Field field : term_fields) {
        const auto column = columns_.find(field);
        if (!column) continue;
        const auto unit = field == Field::vol ? options.vol_unit : options.rate_unit;
        made.push_back(std::async(
            launch_for(table.rows(), options.threads),
            [&, field, column, unit, &own = found.emplace_back()] {
                return TermColumn{table, field, *column, {conventions, unit, date_order, ids}, own};
            }));
        terms_.set(index_of(field));
    }
    for (std::size_t i = 0; i < made.size(); ++i) {
        made[i].wait();
        std::ranges::move(found[i].notes, std::back_inserter(diagnostics.notes));
        std::ranges::move(found[i].warnings, std::back_inserter(diagnostics.warnings));
        term_columns_.push_back(made[i].get());
    }
}

void Sheet::check_vols(const ModelOfRow& model_of_row, Diagnostics& diagnostics) const {
    for (const TermColumn& column : term_columns_) {
        if (column.field() == Field::vol) column.check_units(model_of_row, diagnostics);
    }
}

Terms Sheet::read(std::size_t row, TermSet wanted, std::vector<Diagnostic>& errors) const {
    Terms terms;
    for (const TermColumn& column : term_columns_) {
        try {
            if (wanted[index_of(column.field())]) terms.set(column.field(), column.read(row));
        } catch (const InputError& error) {
            errors.push_back(error_in(row, error));
        }
    }
    return terms;
}

Diagnostic Sheet::error_in(std::size_t row, const InputError& error) const {
    Diagnostic fault = error.diagnostic();
    fault.file = table_->name;
    fault.line = table_->line(row);
    if (!fault.field.empty()) fault.message = message("{}: {}", label(fault.field), fault.message);
    return fault;
}

std::string Sheet::label(Role role) const {
    const auto column = columns_.find(role);
    return column ? column_label(*table_, *column, role) : std::string{role};
}

std::vector<double> keep_one_maturity(Terms& terms) {
    std::vector<double> beaten;
    if (const auto years = terms.get<double>(Field::maturity);
        years && (terms.has(Field::days) || terms.has(Field::expiry))) {
        beaten.push_back(*years * 365);
        terms.erase(Field::maturity);
    }
    if (const auto days = terms.get<double>(Field::days); days && terms.has(Field::expiry)) {
        beaten.push_back(*days);
        terms.erase(Field::days);
    }
    return beaten;
}

}  // namespace optmc::io
