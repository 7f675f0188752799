// Reads a contract, its terms and a trade's lists from the named inputs.
#include "io/fields/trade_terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "io/infer/words.hpp"
#include "io/text/encoding.hpp"
#include "io/text/small_file.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

bool is_listed_field(std::string_view name) {
    return std::ranges::any_of(listed_fields,
                               [&](Field field) { return info(field).name == name; });
}

void add_term_flag(std::string_view line, const Inputs& inputs, TradeTerms& trade) {
    const std::size_t equals = line.find('=');
    const std::string_view name = trim(line.substr(0, equals));
    if (equals == std::string_view::npos || name.empty()) refuse_value(Field::term, line);
    const bool is_given_as_field = (name == "strike" && inputs.has(Field::strike)) ||
                                   (name == "barrier" && inputs.has(Field::barrier));
    const ListText value{.text = std::string{trim(line.substr(equals + 1))}, .is_term = true};
    if (is_given_as_field || !trade.lists.emplace(name, value).second) {
        refuse(codes::repeated, Field::term,
               fmt::format("{} is given twice: give it once", in_quotes(name)));
    }
}

// A flag's fault is found here once, and not in each row of a book that takes it.
void check_listed_fields(const TradeTerms& trade) {
    for (const Field field : listed_fields) {
        if (const ListText* const list = trade.find(field)) check_field_text(field, *list);
    }
}

void refuse_both(Field first, Field second, bool are_given) {
    if (!are_given) return;
    refuse(codes::conflict, second,
           message("cannot be given with {}: use one of them", mention(first)));
}

[[noreturn]] void refuse_undeclared(std::string_view name, std::span<const Contract> contracts) {
    std::vector<std::string> known;
    for (const Contract& contract : contracts) {
        for (const ContractTerm& term : contract.terms()) {
            if (std::ranges::count(known, term.name) == 0) known.push_back(term.name);
        }
    }
    const auto meant = closest(name, std::vector<std::string_view>(known.begin(), known.end()));
    const std::string advice = meant           ? fmt::format("did you mean {}?", *meant)
                               : known.empty() ? "leave it out"
                                               : "use one of " + quoted_list(known);
    refuse(codes::unused, Field::term,
           fmt::format("{} is not a term of {} contract here: {}", in_quotes(name),
                       contracts.size() == 1 ? "the" : "any", advice));
}

}  // namespace

const ListText* TradeTerms::find(std::string_view name) const {
    const auto found = lists.find(name);
    return found == lists.end() ? nullptr : &found->second;
}

const ListText* TradeTerms::detail(Field field) const {
    const ListText* const list = find(field);
    const bool is_term = contract && term_of(*contract, info(field).name) != nullptr;
    return list == nullptr || list->is_term || is_term ? nullptr : list;
}

Value single_value(Field field, const ListText& list) {
    const Kind kind = info(field).domain.kind;
    if (!list.style) return parse_value(field, list.text);
    // pandas writes a column of 0 and 1 so, if it has gaps.
    if (kind == Kind::toggle && (list.text == "0.0" || list.text == "1.0"))
        return list.text == "1.0";
    if (kind == Kind::choice || kind == Kind::toggle)
        return parse_value(field, our_name(field, list.text));
    const auto spelt = scan_number(list.text);
    const auto number = spelt && !spelt->percent && list.style->shift == 0
                            ? spelt->value(list.style->mark)
                            : std::nullopt;
    if (!number) refuse_value(field, list.text);
    return number_value(field, *number);
}

void check_field_text(Field field, const ListText& list) {
    const std::string_view name = info(field).name;
    if (field == Field::underlyings) {
        parse_names(name, list);
    } else if (field == Field::dates || field == Field::start) {
        if (parse_times(name, list).size() > 1 && field == Field::start)
            refuse_value(field, list.text);
    } else if (info(field).domain.kind == Kind::list) {
        parse_numbers(name, list);
    } else {
        single_value(field, list);
    }
}

TradeTerms read_trade_terms(const Inputs& inputs) {
    TradeTerms trade;
    const auto add = [&](Field field) {
        if (auto text = inputs.text(field)) trade.lists[std::string{info(field).name}] = {*text};
    };
    std::ranges::for_each(listed_fields, add);
    std::ranges::for_each(detail_fields, add);
    if (const auto lines = inputs.text(Field::term)) {
        for (const std::string_view line : split(*lines, '\n')) add_term_flag(line, inputs, trade);
    }
    check_listed_fields(trade);
    const auto payoff = inputs.get<Payoff>(Field::payoff).value_or(Payoff::contract);
    refuse_both(Field::payoff, Field::contract,
                inputs.has(Field::contract) && payoff != Payoff::contract);
    refuse_both(Field::steps, Field::dates,
                inputs.has(Field::steps) && trade.find(Field::dates) != nullptr);
    refuse_both(Field::underlying, Field::underlyings,
                inputs.has(Field::underlying) && trade.find(Field::underlyings) != nullptr);
    if (const auto given = read_file_name(inputs, Field::contract)) {
        const bool is_text = given->find('\n') != std::string::npos;
        trade.contract = is_text ? Contract{*given} : read_contract(*given);
    } else {
        trade.contract = built_in_of(payoff);
    }
    return trade;
}

Contract read_contract(const std::string& path) {
    if (path.find('\0') != std::string::npos) refuse_value(Field::contract, path);
    std::string bytes =
        read_small_file(path, info(Field::contract).name, "a text file that holds a contract");
    return Contract{to_utf8(std::move(bytes)), path == "-" ? "standard input" : printable(path)};
}

std::optional<Contract> built_in_of(Payoff payoff) {
    return is_contract(payoff) ? built_in_contract(payoff) : std::nullopt;
}

const ContractTerm* term_of(const Contract& contract, std::string_view name) {
    const auto found = std::ranges::find(contract.terms(), name, &ContractTerm::name);
    return found == contract.terms().end() ? nullptr : &*found;
}

void check_term_flags(const TradeTerms& flags, std::span<const Contract> contracts) {
    for (const auto& [name, list] : flags.lists) {
        bool is_declared = is_listed_field(name);
        for (const Contract& contract : contracts) {
            const ContractTerm* const term = term_of(contract, name);
            if (term == nullptr) continue;
            is_declared = true;
            if (term->is_schedule) {
                parse_times(name, list);
            } else {
                parse_numbers(name, list);
            }
        }
        if (is_declared) continue;
        if (list.is_term) refuse_undeclared(name, contracts);
        check_field_text(find_field(name).value(), list);
    }
}

const std::vector<std::string>& built_in_terms() {
    static const std::vector<std::string> all = [] {
        std::vector<std::string> found;
        for (std::size_t payoff = 0; payoff < names<Payoff>.size(); ++payoff) {
            const auto contract = built_in_of(static_cast<Payoff>(payoff));
            if (!contract) continue;
            for (const ContractTerm& term : contract->terms()) {
                if (find_field(term.name) || std::ranges::count(found, term.name) > 0) continue;
                found.push_back(term.name);
            }
        }
        return found;
    }();
    return all;
}

std::optional<std::string> built_in_term(std::string_view name, std::span<const Field> fields) {
    name.remove_prefix(name.starts_with("--") ? 2 : 0);
    if (name.empty() || find_field(name) || std::ranges::count(fields, Field::term) == 0) {
        return std::nullopt;
    }
    for (const std::string& term : built_in_terms()) {
        if (same_name(term, name)) return term;
    }
    return std::nullopt;
}

}  // namespace optmc::io
