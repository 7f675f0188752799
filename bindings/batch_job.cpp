// batch: every position of a book.
#include <fmt/format.h>

#include "bindings/book_input.hpp"
#include "bindings/job.hpp"
#include "io/output/write_batch.hpp"
#include "io/report/reports.hpp"
#include "io/text/numbers.hpp"

namespace optmc::bindings {
namespace {

class BatchJob final : public Job {
public:
    explicit BatchJob(const Request& request)
        : Job(request), book_(read_requested_book(request, warnings_)) {
        refuse_bad_rows(request, book_);
    }

private:
    RunInfo simulate(Engine& engine, Ranks& /*ranks*/) override {
        result_ = engine.batch(book_.options, settings_);
        warnings_.insert(warnings_.end(), result_.warnings.begin(), result_.warnings.end());
        result_.warnings = warnings_;
        warn_about_positions();
        shortfall_ = skipped_rows(book_);
        if (shortfall_.empty() && !priced().is_complete()) {
            shortfall_ = "some positions did not reach the target error within the paths";
        }
        return result_.run;
    }

    void warn_about_positions() {
        constexpr std::size_t most_told = 20;
        std::size_t count = 0;
        for (const io::Entry& entry : book_.entries) {
            if (entry.kind != io::Entry::Kind::option) continue;
            for (const std::string& warning : result_.positions[entry.index].warnings) {
                if (++count > most_told) continue;
                warnings_.push_back(
                    fmt::format("{}, line {}: {}", book_.name, entry.line, warning));
            }
        }
        if (count > most_told) {
            warnings_.push_back(fmt::format("and {} more: each position has its own warnings",
                                            io::with_commas(count - most_told)));
        }
    }

    [[nodiscard]] io::PricedBook priced() const { return {book_, settings_, result_}; }

    [[nodiscard]] std::string json() const override {
        std::string text;
        io::write_json(priced(), result_.warnings, [&](std::string_view piece) { text += piece; });
        return text;
    }

    [[nodiscard]] std::string report(const io::Inputs& inputs) const override {
        return io::batch_report(inputs, priced(), warnings_);
    }

    void for_each_record(const std::function<void(io::Record)>& take) const override {
        for (std::size_t row = 0; row < book_.entries.size(); ++row) {
            take(io::record_of(priced(), row));
        }
    }

    io::Book book_;
    BatchResult result_;
};

}  // namespace

std::unique_ptr<Job> read_batch_job(const Request& request) {
    return std::make_unique<BatchJob>(request);
}

}  // namespace optmc::bindings
