// Takes a row's contract from its file, else from its payoff, else from the flags.
#include "io/books/row_contracts.hpp"

#include <algorithm>

#include "io/infer/words.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

const NamedColumn* named_column(Field field, const BookOptions& options) {
    const auto named = std::ranges::find(options.columns, role_of(field), &NamedColumn::role);
    return named == options.columns.end() ? nullptr : &*named;
}

std::optional<std::size_t> column_of_payoffs(const Table& table, const BookOptions& options) {
    if (named_column(Field::payoff, options) != nullptr) {
        return own_column(table, Field::payoff, options);
    }
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        const auto meaning = meaning_of_header(table.headers[column]);
        if (meaning && meaning->role == role_of(Field::payoff)) return column;
    }
    return std::nullopt;
}

std::optional<Payoff> payoff_named(std::string_view text) {
    const std::string_view name = our_name(Field::payoff, text);
    for (std::size_t index = 0; index < names<Payoff>.size(); ++index) {
        if (same_name(trim(name), names<Payoff>.at(index))) return static_cast<Payoff>(index);
    }
    return std::nullopt;
}

}  // namespace

std::optional<std::size_t> own_column(const Table& table, Field field, const BookOptions& options) {
    if (const NamedColumn* const named = named_column(field, options)) {
        return find_header(table.headers, named->header);
    }
    std::optional<std::size_t> found;
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        if (key_before_unit(table.headers[column]) == key_of(role_of(field))) {
            found = found.value_or(column);
        }
    }
    return found;
}

RowContracts::RowContracts(const Table& table, const BookOptions& options)
    : table_(&table),
      options_(&options),
      files_(own_column(table, Field::contract, options)),
      all_are_files_(named_column(Field::contract, options) != nullptr),
      payoffs_(column_of_payoffs(table, options)) {
    if (!files_ && !payoffs_ && !options.trade.contract && !is_contract(payoff_of(options.terms))) {
        return;
    }
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (table.is_faulty(row)) continue;
        if (payoffs_ && table.has_value(row, *payoffs_)) {
            const std::string_view text = table.cell(row, *payoffs_).text;
            if (!payoff_by_text_.contains(text)) payoff_by_text_[text] = payoff_named(text);
        }
        const Payoff payoff = payoff_of_row(row).value_or(Payoff::vanilla);
        if (!names_file(row) && !is_contract(payoff)) continue;
        const std::size_t index =
            names_file(row) ? add_file(table.cell(row, files_.value()).text) : add_payoff(payoff);
        by_row_.resize(row);
        by_row_.push_back(static_cast<std::uint32_t>(index + 1));
    }
}

std::optional<std::size_t> RowContracts::of_row(std::size_t row) const {
    if (row >= by_row_.size() || by_row_[row] == 0) return std::nullopt;
    return by_row_[row] - 1;
}

std::optional<Payoff> RowContracts::payoff_of_row(std::size_t row) const {
    if (payoffs_ && table_->has_value(row, *payoffs_)) {
        return payoff_by_text_.at(table_->cell(row, *payoffs_).text);
    }
    const bool is_by_text = options_->trade.contract && !options_->terms.has(Field::payoff);
    return is_by_text ? Payoff::contract : payoff_of(options_->terms);
}

bool RowContracts::names_file(std::size_t row) const {
    constexpr std::string_view ending = ".contract";
    if (!files_ || !table_->has_value(row, *files_)) return false;
    if (all_are_files_ || table_->number(row, *files_)) return all_are_files_;
    const std::string_view cell = trim(table_->cell(row, *files_).text);
    return cell.size() >= ending.size() &&
           same_name(cell.substr(cell.size() - ending.size()), ending);
}

std::size_t RowContracts::add_file(std::string_view cell) {
    const std::string path = (options_->folder / trim(cell)).string();
    const auto [known, is_new] = by_path_.emplace(path, contracts_.size());
    if (!is_new) return known->second;
    BookContract& added = contracts_.emplace_back(BookContract{.path = path});
    try {
        added.contract = read_contract(path);
    } catch (const InputError& error) {
        added.fault = error.diagnostic();
    }
    return known->second;
}

std::size_t RowContracts::add_payoff(Payoff payoff) {
    const auto [known, is_new] = by_payoff_.emplace(payoff, contracts_.size());
    if (!is_new) return known->second;
    const bool is_the_flags =
        options_->terms.get<Payoff>(Field::payoff).value_or(Payoff::contract) == payoff;
    contracts_.push_back({payoff, is_the_flags ? options_->trade.contract : built_in_of(payoff)});
    return known->second;
}

}  // namespace optmc::io
