// A whole option in one cell: an OCC symbol, or a broker's name such as ACME 19MAR27 130 C.
#pragma once

#include <optional>
#include <string_view>

#include "io/infer/spelt_date.hpp"
#include "optmc/position.hpp"

namespace optmc::io {

struct ContractName {
    enum class Style {
        occ,     // a multiplier of 100 is part of the standard
        broker,  // probably a listed US option too
        crypto,  // BTC-19MAR27-50000-C: European, and on one unit
    };

    std::string_view root{};
    SpeltDate expiry{};  // empty if an OCC symbol's digits are not a valid date
    OptionType type = OptionType::call;
    double strike = 0;
    std::optional<double> multiplier{};  // if the name states it
    Style style = Style::broker;
};

std::optional<ContractName> parse_occ_contract(std::string_view text);

// Takes an OCC symbol, or a ticker with a full date, a strike and call or put in any usual order.
// Gives nothing if a word is left over, since that word might change the contract.
std::optional<ContractName> parse_contract_name(std::string_view text);

}  // namespace optmc::io
