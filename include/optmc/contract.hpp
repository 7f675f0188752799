// A payoff written as text. docs/contracts.md teaches the language.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "optmc/export.h"
#include "optmc/position.hpp"

namespace optmc {

struct Script;

// A value that a contract takes from its trade.
struct ContractTerm {
    std::string name{};
    bool is_schedule = false;  // its value is a list of dates
    bool has_default = false;
};

// A contract whose text has been checked. Copies share the text, so a book can hold many.
class Contract {
public:
    // Throws InputError for the first mistake, with its line and column. Messages call the text
    // `name`, which is usually its file's.
    OPTMC_API explicit Contract(std::string text, std::string name = "contract");

    [[nodiscard]] OPTMC_API const std::string& text() const;
    [[nodiscard]] OPTMC_API const std::string& name() const;

    // The terms and schedules that it declares, and any of `strike`, `barrier` and `weights` that
    // it uses without declaring them.
    [[nodiscard]] OPTMC_API const std::vector<ContractTerm>& terms() const;

    [[nodiscard]] OPTMC_API bool uses_type() const;      // whether it reads `sign`
    [[nodiscard]] OPTMC_API bool uses_dates() const;     // whether it has an `on dates:` block
    [[nodiscard]] OPTMC_API bool uses_extremes() const;  // whether it reads `low` or `high`
    [[nodiscard]] OPTMC_API bool uses_exercise() const;  // whether it has `exercise` or `redeem`

    // These two are for the library alone. In the second, `initial` differs from path to path.
    [[nodiscard]] const Script& script() const { return *script_; }
    [[nodiscard]] Contract starting_later() const;

private:
    std::shared_ptr<const Script> script_;
};

// Any payoff as text, but for Payoff::contract, which has none.
OPTMC_API std::optional<Contract> built_in_contract(Payoff payoff);

}  // namespace optmc
