// The built-in contracts. The build copies their texts here from the files of built_in/.
#include <map>
#include <string_view>
#include <utility>

#include "optmc/contract.hpp"
#include "optmc/names.hpp"

namespace optmc {

std::optional<Contract> built_in_contract(Payoff payoff) {
    static const auto by_name = [] {
        const std::map<std::string_view, std::string_view> texts{
#include "built_in_contracts.inc"
        };
        std::map<std::string_view, Contract> checked;
        for (const auto& [name, text] : texts) {
            checked.try_emplace(name, std::string{text}, std::string{name});
        }
        return checked;
    }();
    if (payoff == Payoff::contract) return std::nullopt;
    return by_name.at(name_of(payoff));
}

}  // namespace optmc
