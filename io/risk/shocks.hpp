// Reads the scenarios of `stress`: every combination of three lists, or a table of named ones.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/fields/inputs.hpp"
#include "io/tables/read_table.hpp"
#include "optmc/ranks.hpp"
#include "optmc/stress.hpp"

namespace optmc::io {

struct ShockGrid {
    std::vector<double> spots{};
    std::vector<double> vols{};
    std::vector<double> rates{};

    // The spot changes slowest among the scenarios, and the rate fastest.
    [[nodiscard]] std::vector<StressScenario> scenarios() const;
    [[nodiscard]] std::size_t index_of(std::size_t spot, std::size_t vol, std::size_t rate) const {
        return (spot * vols.size() + vol) * rates.size() + rate;
    }
};

// "+10%", "-0.25%", "0".
std::string shock_text(double shock);

// Gives nothing if a table is to be read instead. Throws InputError unless there is one of the two.
std::optional<ShockGrid> read_shock_grid(const Inputs& inputs);

// Both throw InputError. The result spells the book's `underlyings` as it does, and has no others.
Table shocks_table(Source source, Diagnostics& diagnostics);
std::vector<StressScenario> read_shocks(const Table& table,
                                        std::span<const std::string> underlyings,
                                        const Inputs& inputs, Diagnostics& diagnostics);

// Every rank must call this. It copies rank 0's scenarios and groups to the others.
void share_shocks(Ranks& ranks, StressRequest& request);

}  // namespace optmc::io
