// batch: every position of a book.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "commands/book_job.hpp"
#include "commands/output_stream.hpp"
#include "io/output/priced_book.hpp"

namespace optmc::commands {

// The code of the engine's InputError for a contract that has no finite outcome on some path.
inline constexpr io::Code contract_fault_code = "contract-fault";

class BatchJob final : public BookJob {
public:
    using BookJob::BookJob;

    static std::vector<io::Field> fields();

    void describe(io::TreeWriter& out) const override;
    [[nodiscard]] io::ResultTable positions() const override;
    [[nodiscard]] io::ResultTable sensitivities() const override;
    [[nodiscard]] io::ResultTable csv_table() const override;

    // Whether the book is large, and nothing needs all of its results at once.
    [[nodiscard]] bool can_stream() const;

    // If so, these write the result while `run_job` calls `run`, and keep no position's figures.
    void stream_csv(OutputStream& out, const std::function<void()>& run_job);
    void stream_json(OutputStream& out, const std::function<void()>& run_job);

    [[nodiscard]] const io::PricedBook& priced() const { return priced_.value(); }

private:
    void read_fields(const Request& request, const Ranks& ranks) override;
    void read_tables(const Request& request) override;
    void share(Ranks& ranks) override;
    RunInfo& simulate(Engine& engine) override;
    [[nodiscard]] std::string what_is_missing() const override;
    [[nodiscard]] std::string report(const io::ReportContext& context) override;

    // Only the CSV's has the book's own cells, with these warnings in that row.
    struct BookCells {
        std::vector<std::string> warnings;
        std::size_t row = 0;
    };
    [[nodiscard]] io::ResultTable table_of_positions(const std::optional<BookCells>& cells) const;

    void price_whole(Engine& engine);
    void price_in_pieces(Engine& engine);
    [[nodiscard]] bool piece_has_warnings() const;

    void warn_of_partial_totals();

    BatchResult price_trades(Engine& engine);
    void screen_trades(Engine& engine);
    // Gives nothing if it left out a trade for its contract's fault.
    std::optional<BatchResult> try_trades(Engine& engine, std::span<const Trade> trades,
                                          const Settings& settings);
    void refuse_faulty_trade(const InputError& error);

    bool keeps_going_ = false;
    bool wants_only_rows_ = false;
    std::function<void(std::size_t first_entry, std::size_t end)> write_piece_;  // while it streams
    // Empty for a book of plain positions. Else there is one for each of its options, on every
    // rank.
    std::vector<Trade> trades_;
    MarketData market_;
    BatchResult result_;
    std::optional<io::PricedBook> priced_;
};

}  // namespace optmc::commands
