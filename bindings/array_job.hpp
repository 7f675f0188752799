// price, for each element of some arrays.
#pragma once

#include <utility>
#include <vector>

#include "bindings/elements.hpp"
#include "commands/job.hpp"
#include "io/output/results.hpp"

namespace optmc::bindings {

// Its result has the figures and the input of each element, as `elements`.
class ArrayJob final : public commands::Job {
public:
    explicit ArrayJob(Arrays arrays) : Job(commands::Caller::library), arrays_(std::move(arrays)) {}

    [[nodiscard]] const Arrays& arrays() const { return arrays_; }

    void describe(io::TreeWriter& out) const override;
    [[nodiscard]] io::ResultTable positions() const override;
    [[nodiscard]] io::ResultTable sensitivities() const override;

private:
    void read_fields(const commands::Request& request, const Ranks& ranks) override;
    void read_tables(const commands::Request& request) override;
    RunInfo& simulate(Engine& engine) override;
    [[nodiscard]] std::string what_is_missing() const override;

    void add_to_market(io::Holding& holding);
    BatchResult price_trades(Engine& engine) const;
    [[nodiscard]] io::PositionRow row_of(std::size_t element) const;

    Arrays arrays_;
    std::vector<io::Holding> holdings_;
    std::shared_ptr<MarketData> market_;  // of every element; null if none is a trade
    BatchResult result_;
    std::vector<TermsUsed> used_;  // by element, if there is a market
};

}  // namespace optmc::bindings
