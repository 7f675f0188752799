// implied: the vol at which each option of a book is worth its premium.
#pragma once

#include <vector>

#include "commands/book_job.hpp"
#include "pricing/analytic/implied.hpp"

namespace optmc::commands {

class ImpliedJob final : public BookJob {
public:
    using BookJob::BookJob;

    static std::vector<io::Field> fields();

    void describe(io::TreeWriter& out) const override;
    [[nodiscard]] io::ResultTable positions() const override;
    [[nodiscard]] io::ResultTable csv_table() const override;

    [[nodiscard]] const io::Book& book() const { return book_; }

    // By entry. A bad row has neither a vol nor a reason.
    [[nodiscard]] const std::vector<ImpliedVol>& vols() const { return vols_; }

    // The good rows that have no vol.
    [[nodiscard]] std::size_t without_vol() const;

    // "call", "put", "stock", "forward" or "future", for a good row.
    [[nodiscard]] std::string_view type_of(std::size_t entry) const;

private:
    void read_tables(const Request& request) override;
    RunInfo& simulate(Engine& engine) override;
    [[nodiscard]] std::string what_is_missing() const override { return skipped_rows(); }

    // Those that JSON and CSV have in common.
    [[nodiscard]] std::vector<io::ResultColumn> row_columns() const;

    std::vector<ImpliedVol> vols_;
    RunInfo run_;
};

}  // namespace optmc::commands
