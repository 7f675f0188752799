// price: one position, given by fields.
#pragma once

#include <cstdint>
#include <vector>

#include "commands/job.hpp"

namespace optmc::commands {

// The discounted payoffs of the first of a run's `paths`, for a histogram. It takes
// io::charted_paths of them, or fewer if they are so long that they would delay the result.
std::vector<double> first_payoffs(const io::Holding& holding, const Settings& settings,
                                  std::uint64_t paths);

class PriceJob final : public Job {
public:
    using Job::Job;

    static std::vector<io::Field> fields();

    void describe(io::TreeWriter& out) const override;
    [[nodiscard]] io::ResultTable positions() const override;
    [[nodiscard]] io::ResultTable sensitivities() const override;

    [[nodiscard]] io::PricedPosition priced() const {
        return {holding_, settings_, result_, used()};
    }

    // The first call simulates them, on this rank alone.
    const std::vector<double>& charted_payoffs();

private:
    void read_tables(const Request& request) override;
    void share(Ranks& ranks) override;
    RunInfo& simulate(Engine& engine) override;
    [[nodiscard]] std::string what_is_missing() const override;
    [[nodiscard]] std::string report(const io::ReportContext& context) override;

    [[nodiscard]] const TermsUsed* used() const { return holding_.trade ? &used_ : nullptr; }
    [[nodiscard]] io::PositionRow row() const;

    io::Holding holding_;
    TermsUsed used_;
    std::vector<Trade> trades_;  // the holding, which every rank has in this form
    MarketData market_;
    Result result_;
    std::vector<double> charted_payoffs_;
};

}  // namespace optmc::commands
