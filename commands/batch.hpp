// batch: every position of a book.
#pragma once

#include <optional>

#include "commands/book_job.hpp"
#include "io/output/priced_book.hpp"

namespace optmc::commands {

class BatchJob final : public BookJob {
public:
    using BookJob::BookJob;

    static std::vector<io::Field> fields();

    void describe(io::TreeWriter& out) const override;
    [[nodiscard]] io::ResultTable positions() const override;
    [[nodiscard]] io::ResultTable csv_table() const override;

    [[nodiscard]] const io::PricedBook& priced() const { return priced_.value(); }

private:
    void read_tables(const Request& request) override;
    void share(Ranks& ranks) override;
    RunInfo& simulate(Engine& engine) override;
    [[nodiscard]] std::string what_is_missing() const override;
    [[nodiscard]] std::string report(const io::ReportContext& context) override;

    BatchResult result_;
    std::optional<io::PricedBook> priced_;
};

}  // namespace optmc::commands
