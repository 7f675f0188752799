// Decides which rows read each column of lists or terms, and how its cells are spelt.
#include "io/books/trade_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "io/books/sheet.hpp"
#include "io/books/trade_headers.hpp"
#include "io/books/unread_columns.hpp"
#include "io/infer/column_values.hpp"
#include "io/infer/words.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// Columns that would change a trade's price, with what to say of a value in one.
constexpr auto refused_columns = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"correlation", "give the correlations for the whole book, in a file or as one flag"},
    {"terms", "give each term a column, or a key, of its own"},
});

// The name that the header misspells, or holds among other words, as "Basket Weighting" does.
std::optional<std::string_view> term_like(const std::string& header,
                                          std::span<const std::string_view> names) {
    constexpr std::size_t shortest_stem = 5;
    if (const auto near = closest(header, names)) return near;
    for (const std::string_view name : names) {
        const std::string stem =
            key_of(name.ends_with('s') ? name.substr(0, name.size() - 1) : name);
        if (stem.size() >= shortest_stem && key_of(header).find(stem) != std::string::npos)
            return name;
    }
    return std::nullopt;
}

std::vector<std::size_t> label_columns(const Table& table) {
    std::vector<std::size_t> labels;
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        const auto meaning = meaning_of_header(table.headers[column]);
        if (meaning && is_among(meaning->role, "id underlying symbol")) labels.push_back(column);
    }
    return labels;
}

// The other columns have no roles yet, so this takes each that could become `exercise`.
std::vector<std::size_t> exercise_columns(const Table& table, const BookOptions& options) {
    const Role role = role_of(Field::exercise);
    std::vector<std::size_t> columns;
    if (std::ranges::count(options.columns, role, &NamedColumn::role) > 0) {
        if (const auto named = own_column(table, Field::exercise, options))
            columns.push_back(*named);
        return columns;
    }
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        const auto meaning = meaning_of_header(table.headers[column]);
        if ((meaning && meaning->role == role) || holds_early_exercise(table, column))
            columns.push_back(column);
    }
    return columns;
}

}  // namespace

TradeColumns::TradeColumns(const Table& table, const Market& market, const BookOptions& options)
    : table_(&table),
      market_(&market),
      options_(&options),
      contracts_(table, options),
      underlyings_(own_column(table, Field::underlyings, options)),
      dates_(own_column(table, Field::dates, options)),
      empty_(contracts_.all().empty()) {
    find_uses();
    const auto is_a_list = [](const Use& use) { return use.readers <= Readers::dated; };
    const bool flags_have_dates = options.trade.find(Field::dates) != nullptr;
    if (empty_ && !flags_have_dates && std::ranges::none_of(field_uses_, is_a_list)) return;
    exercises_ = exercise_columns(table, options);
    for (std::size_t row = 0; row < table.rows(); ++row) {
        for (const Use* use : uses_in(row)) {
            Use& first = taken_.try_emplace(use->column, *use).first->second;
            first.has_dates = first.has_dates || use->has_dates;
            empty_ = empty_ && !table.has_value(row, use->column);
        }
    }
    if (empty_) taken_.clear();
    const Conventions conventions =
        Conventions{table, options.conventions, label_columns(table)}.of_lists();
    for (const auto& [column, use] : taken_) styles_[column] = style_of(use, conventions);
}

void TradeColumns::find_uses() {
    const auto add = [&](std::string_view name, std::optional<std::size_t> column, Readers readers,
                         std::string_view refusal = {}) {
        const bool has_dates = name == role_of(Field::dates) || name == role_of(Field::start);
        if (column)
            field_uses_.push_back({std::string{name}, *column, has_dates, readers, refusal});
    };
    for (const auto& [field, readers] :
         {std::pair{Field::underlyings, Readers::all}, std::pair{Field::substeps, Readers::all},
          std::pair{Field::dates, Readers::dated}, std::pair{Field::initial, Readers::contracts}}) {
        add(role_of(field), own_column(*table_, field, *options_), readers);
    }
    for (const Field field : detail_fields) {
        add(role_of(field), column_of_detail(*table_, field, *options_),
            field == Field::dividend_model ? Readers::all : Readers::dated);
    }
    for (const auto& [name, refusal] : refused_columns) {
        add(name, find_header(table_->headers, name), Readers::paths, refusal);
    }
    for (const BookContract& known : contracts_.all()) {
        term_uses_.push_back(known.contract ? uses_of(*known.contract) : std::vector<Use>{});
    }
}

// A term with the name of a position's field takes that field's value, wherever it comes from.
std::vector<TradeColumns::Use> TradeColumns::uses_of(const Contract& contract) const {
    std::vector<Use> uses;
    for (const ContractTerm& term : contract.terms()) {
        if (is_position_field(term.name) && role_of(find_field(term.name).value()) == term.name) {
            continue;
        }
        const auto column = term.name == role_of(Field::weights)
                                ? own_column(*table_, Field::weights, *options_)
                                : column_of_term(*table_, contract, term.name);
        if (column) uses.push_back({term.name, *column, term.is_schedule});
    }
    return uses;
}

bool TradeColumns::may_end_early(std::size_t row) const {
    bool is_stated = false;
    for (const std::size_t column : exercises_) {
        const std::string_view name =
            exercise_name(table_->headers[column], trim(table_->cell(row, column).text));
        if (is_among(name, "american bermudan")) return true;
        is_stated = is_stated || name == name_of(Exercise::european);
    }
    return !is_stated && (market_->terms[index_of(Field::exercise)] ||
                          exercise_of(options_->terms) != Exercise::european);
}

bool TradeColumns::may_have_dates(std::size_t row) const {
    const Payoff payoff = contracts_.payoff_of_row(row).value_or(Payoff::vanilla);
    return contracts_.of_row(row) || market_->terms[index_of(Field::payoff)] ||
           (payoff != Payoff::vanilla && payoff != Payoff::digital) || may_end_early(row);
}

bool TradeColumns::reads(std::size_t row, const Use& use) const {
    if (use.readers == Readers::all || contracts_.of_row(row)) return true;
    if (use.readers == Readers::contracts || !may_have_dates(row)) return false;
    return use.readers == Readers::dated || (dates_ && table_->has_value(row, *dates_)) ||
           options_->trade.find(Field::dates) != nullptr;
}

std::vector<const TradeColumns::Use*> TradeColumns::uses_in(std::size_t row) const {
    std::vector<const Use*> uses;
    if (table_->is_faulty(row)) return uses;
    if (const auto contract = contracts_.of_row(row)) {
        for (const Use& use : term_uses_[*contract]) uses.push_back(&use);
    }
    for (const Use& use : field_uses_) {
        if (reads(row, use) && std::ranges::count(uses, use.column, &Use::column) == 0) {
            uses.push_back(&use);
        }
    }
    return uses;
}

bool TradeColumns::takes(std::size_t row, std::size_t column) const {
    return std::ranges::count(uses_in(row), column, &Use::column) > 0;
}

// True if the header is an alias of a field, which the other rows' cells then give.
bool TradeColumns::has_another_use(std::size_t column) const {
    const auto meaning = meaning_of_header(table_->headers[column]);
    return meaning && meaning->strength != Strength::hint;
}

CellStyle TradeColumns::style_of(const Use& use, const Conventions& conventions) const {
    if (use.column == underlyings_ || !use.refusal.empty()) return {};
    CellStyle style{.mark = conventions.decimal_mark(use.column)};
    if (use.has_dates) style.order = conventions.date_order(use.column);
    const std::string& header = table_->headers[use.column];
    if (header.find_first_of("([%") == std::string::npos) return style;
    const HeaderUnit unit = unit_of_header(header);
    style.shift = unit == HeaderUnit::percent ? -2 : unit == HeaderUnit::basis_points ? -4 : 0;
    if (unit == HeaderUnit::unknown || unit == HeaderUnit::short_year_first ||
        (use.has_dates && (style.shift != 0 || unit == HeaderUnit::days))) {
        table_->refuse(
            codes::doubtful_unit,
            fmt::format("column {} looks like {}, but in a unit that is not read: convert "
                        "it if need be, and head it {}",
                        in_quotes(header), use.name, use.name),
            use.name);
    }
    return style;
}

Table TradeColumns::rest() const {
    enum class Part { none, readers, whole };
    std::vector<Part> parts(table_->headers.size());
    for (const auto& [column, use] : taken_) {
        parts[column] = has_another_use(column) ? Part::readers : Part::whole;
    }
    for (const auto& [role, header] : options_->columns) {
        const auto column = find_header(table_->headers, header);
        if (column && is_position_field(role)) parts[*column] = Part::none;
    }
    const auto files = contracts_.file_column();
    Table rest = table_->without([&](std::size_t row, std::size_t column) {
        if (column >= parts.size()) return false;
        return parts[column] == Part::whole ||
               (parts[column] == Part::readers && takes(row, column)) ||
               (column == files && contracts_.names_file(row));
    });
    for (std::size_t column = 0; column < parts.size(); ++column) {
        const bool is_taken = parts[column] != Part::none || column == files;
        if (is_taken && !has_values(rest, column)) rest.headers[column].clear();
    }
    return rest;
}

void TradeColumns::report(Diagnostics& diagnostics) const {
    if (empty_) return;
    std::vector<std::string> read;
    const auto files = contracts_.file_column();
    const auto has_file = [](const BookContract& known) { return !known.path.empty(); };
    if (files && std::ranges::any_of(contracts_.all(), has_file)) {
        read.push_back(in_quotes(table_->headers[*files]) + " as contract");
    }
    std::map<std::size_t, Occurrences> unused;
    for (const auto& [column, use] : taken_) {
        read.push_back(fmt::format("{} as {}", in_quotes(table_->headers[column]), use.name));
        if (!has_another_use(column)) unused[column] = {};
    }
    for (std::size_t row = 0; row < table_->rows(); ++row) {
        const auto contract = contracts_.of_row(row);
        if (contract && !contracts_.all()[*contract].contract) continue;
        const std::vector<const Use*> uses = uses_in(row);
        for (auto& [column, rows] : unused) {
            if (table_->has_value(row, column) &&
                std::ranges::count(uses, column, &Use::column) == 0 &&
                is_something(table_->cell(row, column).text)) {
                rows.add(table_->line(row));
            }
        }
    }
    for (const auto& [column, rows] : unused) {
        const std::string& name = taken_.at(column).name;
        diagnostics.warn_at(rows, codes::unused, table_->about(name),
                            column_label(*table_, column, name) + ": not used by the row's payoff");
    }
    if (!read.empty()) {
        diagnostics.note(codes::read_as, table_->about(),
                         fmt::format("for trades, read {}", fmt::join(read, ", ")));
    }
    warn_of_lookalikes(diagnostics);
}

// A term that has a default would take it in silence, beside a misspelt or misplaced column.
void TradeColumns::warn_of_lookalikes(Diagnostics& diagnostics) const {
    constexpr std::size_t shortest_name = 4;
    std::set<std::string_view> terms;
    for (const BookContract& known : contracts_.all()) {
        if (!known.contract) continue;
        terms.insert(role_of(Field::initial));
        for (const ContractTerm& term : known.contract->terms()) {
            if (!is_position_field(term.name)) terms.insert(term.name);
        }
    }
    const std::vector<std::string_view> names(terms.begin(), terms.end());
    for (std::size_t column = 0; column < table_->headers.size(); ++column) {
        const std::string& header = table_->headers[column];
        if (taken_.contains(column) || header.size() < shortest_name || meaning_of_header(header)) {
            continue;
        }
        if (const auto meant = term_like(header, names); meant && has_values(*table_, column)) {
            diagnostics.warn(codes::ignored_column, table_->about(*meant),
                             fmt::format("column {} is ignored: if it is {}, head it so",
                                         in_quotes(header), *meant));
        }
    }
    if (!market_->sheet) return;
    for (const std::string_view name : names) {
        if (!find_header(market_->sheet->unread_columns(), name)) continue;
        diagnostics.warn(codes::ignored_column, market_->table->about(name),
                         fmt::format("the column for {} is ignored: a contract takes it only from "
                                     "the book or a flag",
                                     name));
    }
}

std::string_view TradeColumns::underlyings(std::size_t row) const {
    if (empty_ || !underlyings_ || !table_->has_value(row, *underlyings_)) return {};
    return table_->cell(row, *underlyings_).text;
}

TradeTerms TradeColumns::read(std::size_t row) const {
    TradeTerms own;
    if (empty_) return own;
    for (const Use* use : uses_in(row)) {
        const TableCell cell = table_->cell(row, use->column);
        const auto text = text_of(cell.text, use->name);
        if (!text) continue;
        if (!use->refusal.empty()) {
            if (!is_something(*text)) continue;
            throw input_error(codes::not_allowed, {.field = use->name},
                              fmt::format("{} is not allowed: {}", in_quotes(*text), use->refusal));
        }
        CellStyle style = styles_.at(use->column);
        style.mark = mark_of(cell, style.mark);
        own.lists[use->name] = {std::string{*text}, style};
    }
    return own;
}

}  // namespace optmc::io
