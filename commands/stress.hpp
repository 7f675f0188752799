// stress: a book revalued today under shocks to its market.
#pragma once

#include <optional>

#include "commands/book_job.hpp"
#include "io/output/stress_outcome.hpp"

namespace optmc::commands {

class StressJob final : public BookJob {
public:
    using BookJob::BookJob;

    static std::vector<io::Field> fields();

    void describe(io::TreeWriter& out) const override;
    [[nodiscard]] io::ResultTable positions() const override;  // a row for each scenario

    [[nodiscard]] const io::StressOutcome& outcome() const { return outcome_.value(); }

private:
    void read_fields(const Request& request, const Ranks& ranks) override;
    void read_tables(const Request& request) override;
    void share(Ranks& ranks) override;
    RunInfo& simulate(Engine& engine) override;
    [[nodiscard]] std::string what_is_missing() const override { return skipped_rows(); }
    [[nodiscard]] std::string report(const io::ReportContext& context) override;

    std::optional<io::ShockGrid> grid_;
    std::vector<BookEntry> entries_;
    StressRequest request_;
    StressResult result_;
    std::optional<io::StressOutcome> outcome_;
};

}  // namespace optmc::commands
