// risk: the loss of a whole book over a horizon.
#pragma once

#include <cstdint>
#include <optional>

#include "commands/book_job.hpp"
#include "io/output/risk_outcome.hpp"

namespace optmc::commands {

class RiskJob final : public BookJob {
public:
    using BookJob::BookJob;

    static std::vector<io::Field> fields();

    void describe(io::TreeWriter& out) const override;
    [[nodiscard]] io::ResultTable positions() const override;
    [[nodiscard]] io::ResultTable csv_table() const override;

    [[nodiscard]] const io::RiskOutcome& outcome() const { return outcome_.value(); }

private:
    [[nodiscard]] Settings read_settings(const io::Inputs& inputs) const override;
    void read_fields(const Request& request, const Ranks& ranks) override;
    void read_tables(const Request& request) override;
    void share(Ranks& ranks) override;
    RunInfo& simulate(Engine& engine) override;
    [[nodiscard]] std::string what_is_missing() const override;
    [[nodiscard]] std::string report(const io::ReportContext& context) override;
    void finish_own_files() override;

    void take_scenarios(std::uint64_t first, std::span<const double> losses);

    io::RiskJob job_;
    RiskResult result_;
    std::optional<io::RiskOutcome> outcome_;

    bool asks_for_file_ = false;    // of scenarios
    bool asks_for_losses_ = false;  // for that file or for the report

    // Only rank 0 has these.
    std::optional<OutputFile> scenario_file_;
    std::optional<OutputFile::Writer> scenario_writer_;
    std::vector<double> charted_losses_;
    std::optional<std::vector<double>> losses_;  // every one, if the result is to have them
};

}  // namespace optmc::commands
