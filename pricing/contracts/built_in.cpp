// The built-in contracts. The build copies their texts here from the files of built_in/.
#include "pricing/contracts/built_in.hpp"

#include <map>
#include <string_view>
#include <utility>

#include "optmc/names.hpp"

namespace optmc {

const Contract& built_in_named(std::string_view name) {
    static const auto by_name = [] {
        const std::map<std::string_view, std::string_view> texts{
#include "built_in_contracts.inc"
        };
        std::map<std::string_view, Contract> checked;
        for (const auto& [own, text] : texts) {
            checked.try_emplace(own, std::string{text}, std::string{own});
        }
        return checked;
    }();
    return by_name.at(name);
}

std::optional<Contract> built_in_contract(Payoff payoff) {
    if (payoff == Payoff::contract) return std::nullopt;
    return built_in_named(name_of(payoff));
}

}  // namespace optmc
