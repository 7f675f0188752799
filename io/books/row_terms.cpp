// Reads one row of a book, and checks that its cells agree with each other.
#include "io/books/row_terms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/infer/occ.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

[[noreturn]] void refuse_cell(Role role, std::string_view text, std::string_view advice,
                              Code code = codes::not_allowed) {
    throw input_error(code, {.field = role},
                      fmt::format("{} is not allowed: {}", in_quotes(text), advice));
}

[[noreturn]] void refuse_contradiction(Role role, std::string_view text, const std::string& other) {
    refuse_cell(role, text, "it contradicts " + other, codes::conflict);
}

}  // namespace

RowReader::RowReader(const Sheet& sheet) : sheet_(&sheet) {
    const auto place = [&](Role role) { return Place{role, sheet.columns().find(role)}; };
    id_ = place(role_of(Field::id));
    underlying_ = place(role_of(Field::underlying));
    symbol_ = place(symbol_role);
    type_ = place(role_of(Field::type));
    exercise_ = place(role_of(Field::exercise));
    asset_class_ = place(asset_class_role);
    side_ = place(side_role);
    strike_ = place(role_of(Field::strike));
    multiplier_ = place(role_of(Field::multiplier));
    constexpr TermSet symbol_terms = term_set({Field::strike, Field::expiry, Field::multiplier});
    const TermSet possible =
        sheet.terms() | term_set({Field::type}) | (symbol_.column ? symbol_terms : TermSet{});
    for (const Field field : term_fields) {
        if (possible[index_of(field)]) fields_.push_back(field);
    }
}

std::string_view RowReader::raw(std::size_t row, Place place) const {
    return place.column ? sheet_->table().cell(row, *place.column).text : std::string_view{};
}

std::optional<std::string_view> RowReader::text(std::size_t row, Place place) const {
    return place.column ? text_of(raw(row, place), place.role) : std::nullopt;
}

std::string_view RowReader::underlying(std::size_t row) const {
    if (!underlying_.column && !symbol_.column) return {};
    const std::string_view name = raw(row, underlying_);
    if (!is_missing(name) && underlying_.column != symbol_.column) return trim(name);
    const std::string_view symbol = raw(row, symbol_);
    if (const auto contract = sheet_->contracts().read(symbol)) return contract->root;
    constexpr std::size_t longest_ticker = 12;
    return is_missing(symbol) || trim(symbol).size() > longest_ticker ? "" : trim(symbol);
}

bool RowReader::is_stock(std::size_t row) const {
    return instrument_of(raw(row, type_)) == Instrument::stock ||
           instrument_of(raw(row, asset_class_)) == Instrument::stock;
}

// Gives stock, call or put if the row's type or asset class says which.
std::optional<Instrument> RowReader::instrument(std::size_t row, bool has_symbol) const {
    const auto type = text(row, type_);
    const auto asset_class = text(row, asset_class_);
    const auto by_type = type ? instrument_of(*type) : std::nullopt;
    const auto by_class = asset_class ? instrument_of(*asset_class) : std::nullopt;
    if (type && !by_type && linear_type_of(*type)) {
        if (has_symbol)
            refuse_contradiction(type_.role, *type,
                                 "the option symbol " + in_quotes(raw(row, symbol_)));
        return std::nullopt;
    }
    if (type && !by_type) refuse_cell(type_.role, *type, "use call, put, stock, forward or future");
    if (asset_class && !by_class && !by_type && !has_symbol) {
        refuse_cell(asset_class_.role, *asset_class,
                    "only options and stock are priced, and a forward or a future that the column "
                    "type names");
    }
    if (by_type && by_class && (by_type == Instrument::stock) != (by_class == Instrument::stock)) {
        refuse_contradiction(type_.role, type.value_or(""), in_quotes(asset_class.value_or("")));
    }
    const auto found = by_type ? by_type : by_class;
    if (found == Instrument::stock && has_symbol) {
        refuse_contradiction(type ? type_.role : asset_class_.role,
                             type.value_or(asset_class.value_or("")),
                             "the option symbol " + in_quotes(raw(row, symbol_)));
    }
    return found == Instrument::option ? std::nullopt : found;
}

void RowReader::apply_symbol(std::size_t row, const ContractName& symbol, Terms& terms) const {
    const auto contradict = [&](Field field, std::string_view says) {
        const Role role = role_of(field);
        refuse_contradiction(
            role, raw(row, {role, sheet_->columns().find(role)}),
            fmt::format("the symbol {}, which says {}", in_quotes(raw(row, symbol_)), says));
    };
    const auto expiry = symbol.expiry.value(sheet_->contracts().date_order());
    if (!expiry) {
        refuse_cell(symbol_role, raw(row, symbol_), "its date is no day of the calendar");
    }
    if (terms.get<OptionType>(Field::type).value_or(symbol.type) != symbol.type) {
        contradict(Field::type, name_of(symbol.type));
    }
    if (terms.get<double>(Field::strike).value_or(symbol.strike) != symbol.strike) {
        contradict(Field::strike, fmt::to_string(symbol.strike));
    }
    if (terms.get<Date>(Field::expiry).value_or(*expiry) != *expiry) {
        contradict(Field::expiry, format_date(*expiry));
    }
    if (underlying_.column && !is_root_of(symbol.root, underlying(row))) {
        contradict(Field::underlying, in_quotes(symbol.root));
    }
    terms.set(Field::type, choice_of(symbol.type));
    terms.set(Field::strike, symbol.strike);
    terms.set(Field::expiry, *expiry);
    apply_multiplier(row, symbol, terms);
}

void RowReader::apply_multiplier(std::size_t row, const ContractName& symbol, Terms& terms) const {
    if (!terms.has(Field::multiplier) && symbol.multiplier) {
        terms.set(Field::multiplier, *symbol.multiplier);
    }
    // Downloaded chains call every contract REGULAR.
    if (is_adjusted(symbol.root) &&
        (!terms.has(Field::multiplier) || key_of(raw(row, multiplier_)) == "regular")) {
        refuse(codes::missing, Field::multiplier,
               fmt::format("missing: the root {} marks an adjusted contract, which may not deliver "
                           "100 shares, so give this row its own multiplier",
                           in_quotes(symbol.root)));
    }
    if (!terms.has(Field::multiplier) && symbol.style == ContractName::Style::occ) {
        terms.set(Field::multiplier, occ_multiplier);
    }
}

// Brokers' statements show a sale either as "Sell, 10" or as "Sell, -10".
void RowReader::apply_side(std::size_t row, RowTerms& found) const {
    const auto side = text(row, side_);
    const int sign = side ? sign_of_side(*side).value_or(0) : 0;
    const double quantity = found.terms.get<double>(Field::quantity).value_or(1);
    if (sign == 0 && (side || quantity > 0)) {
        refuse_cell(side_role, raw(row, side_),
                    "use buy, sell, long or short, or a code such as BTO or SLD");
    }
    if (sign == 1 && quantity < 0) {
        refuse_contradiction(side_role, raw(row, side_), fmt::format("the quantity {}", quantity));
    }
    found.is_sold = sign == -1;
}

// Either cell may give both, as "American Call" does.
void RowReader::check_type_and_exercise(std::size_t row, const Terms& terms) const {
    const std::string_view type = trim(raw(row, type_));
    const std::string_view exercise = trim(raw(row, exercise_));
    if (std::max(type.size(), exercise.size()) < std::string_view{"americanput"}.size()) return;
    const std::string_view style = our_name(Field::exercise, type);
    const auto kind = instrument_of(exercise);
    const auto given = terms.get<Exercise>(Field::exercise);
    if ((style != type && (!given || style != name_of(*given))) ||
        (kind && terms.has(Field::type) && kind != instrument_of(type))) {
        refuse_contradiction(exercise_.role, exercise, "the type " + in_quotes(type));
    }
}

RowTerms RowReader::read(std::size_t row, std::vector<Diagnostic>& errors) const {
    const auto symbol =
        symbol_.column ? sheet_->contracts().read(text(row, symbol_).value_or("")) : std::nullopt;
    const auto kind = instrument(row, symbol.has_value());
    const bool is_stock = kind == Instrument::stock;
    const std::size_t earlier_errors = errors.size();
    RowTerms found{
        .terms = sheet_->read(row, is_stock ? stock_terms : ~term_set({Field::type}), errors),
        .is_stock = is_stock,
        .is_listed = symbol && symbol->style != ContractName::Style::crypto,
        .has_strike = is_stock && raw(row, strike_).find_first_of("123456789") != std::string::npos,
    };
    for (const Place label : {id_, underlying_}) {
        if (label.column) static_cast<void>(text(row, label));  // throws for #N/A
    }
    if (!kind && type_.column) found.linear_type = linear_type_of(raw(row, type_));
    if ((kind && !is_stock) || found.linear_type) {
        const OptionType type = kind == Instrument::put ? OptionType::put : OptionType::call;
        found.terms.set(Field::type, choice_of(type));
    }
    if (errors.size() > earlier_errors) return found;
    if (sheet_->terms()[index_of(Field::quantity)] && !found.terms.has(Field::quantity)) {
        refuse(codes::missing, Field::quantity,
               fmt::format("missing: give {}", allowed(Field::quantity)));
    }
    if (exercise_.column && type_.column && !is_stock) check_type_and_exercise(row, found.terms);
    if (side_.column) apply_side(row, found);
    if (symbol) apply_symbol(row, *symbol, found.terms);
    return found;
}

}  // namespace optmc::io
