// What a trade has beyond a position's terms, as it was typed.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/fields/inputs.hpp"
#include "io/fields/lists.hpp"
#include "optmc/contract.hpp"

namespace optmc::io {

// The fields that are kept in TradeTerms::lists.
inline constexpr std::array listed_fields{Field::underlyings, Field::weights, Field::initial,
                                          Field::dates, Field::substeps};

// These are kept there too, but a contract that has a term of the same name takes them as that.
inline constexpr std::array detail_fields{
    Field::start,   Field::frequency,    Field::rebate,         Field::knocked,
    Field::extreme, Field::fixings_done, Field::average_so_far, Field::dividend_model};

struct TradeTerms {
    std::optional<Contract> contract{};  // of a file or a text, or the payoff's built-in one

    // The listed fields and the contract's terms, by name. They stay text until the contract is
    // known, since only it says whether 20270618 is a number or a date.
    std::map<std::string, ListText, std::less<>> lists{};
    std::optional<Frequency> monitored{};  // the frequency that `monitoring` gave

    // One of detail_fields. It is null if that is not given, or is the contract's term.
    [[nodiscard]] const ListText* detail(Field field) const;

    [[nodiscard]] const ListText* find(std::string_view name) const;
    [[nodiscard]] const ListText* find(Field field) const { return find(info(field).name); }
};

// Reads `contract`, `term` and the listed fields. A `contract` with a newline is the text itself,
// and any other is the name of its file. Throws InputError.
TradeTerms read_trade_terms(const Inputs& inputs);

// The value of one of the lists that has a single number, count, choice or toggle. Throws
// InputError.
Value single_value(Field field, const ListText& list);

// Throws InputError unless the text is of the kind that this listed or detail field takes.
void check_field_text(Field field, const ListText& list);

// Reads and checks a contract's file. Throws InputError.
Contract read_contract(const std::string& path);

// The contract that prices this payoff. The payoffs that have code of their own give nothing.
std::optional<Contract> built_in_of(Payoff payoff);

// Null unless the contract has this term.
const ContractTerm* term_of(const Contract& contract, std::string_view name);

// Throws InputError if `flags` has a term that none of the contracts has, or a value that is not of
// its term's kind.
void check_term_flags(const TradeTerms& flags, std::span<const Contract> contracts);

// The terms of all the built-in contracts, but for those that are fields.
const std::vector<std::string>& built_in_terms();

// The term of a built-in contract that `name` spells, as --lower-barrier does. It gives nothing for
// the name of a field, or unless `fields` has `term`.
std::optional<std::string> built_in_term(std::string_view name, std::span<const Field> fields);

}  // namespace optmc::io
