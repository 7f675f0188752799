// batch: every position of a book.
#include "commands/batch.hpp"

#include <array>
#include <type_traits>

#include "io/output/position_warnings.hpp"

namespace optmc::commands {

std::vector<io::Field> BatchJob::fields() {
    using io::Group;
    return io::fields_in(std::array{Group::position, Group::trade, Group::market, Group::units,
                                    Group::books, Group::report, Group::simulation, Group::hardware,
                                    Group::long_runs});
}

void BatchJob::read_tables(const Request& request) {
    book_ = read_book(request);
    refuse_bad_rows(request);
}

void BatchJob::share(Ranks& ranks) {
    static_assert(std::is_trivially_copyable_v<Position>);
    if (ranks.size() == 1) return;
    std::vector<Position>& options = book_.options;
    std::string bytes(reinterpret_cast<const char*>(options.data()),
                      options.size() * sizeof(Position));
    ranks.broadcast(bytes);
    options.resize(bytes.size() / sizeof(Position));
    bytes.copy(reinterpret_cast<char*>(options.data()), bytes.size());
}

RunInfo& BatchJob::simulate(Engine& engine) {
    result_ = engine.batch(book_.options, settings_);
    add_warnings(result_.diagnostics);
    add_warnings(io::warnings_by_kind(book_, result_.positions));
    result_.warnings = warning_texts();
    priced_.emplace(book_, settings_, result_);
    return result_.run;
}

std::string BatchJob::what_is_missing() const {
    if (priced().is_complete()) return {};
    return book_.errors.empty() ? "some positions did not reach the target error within the paths"
                                : skipped_rows();
}

void BatchJob::describe(io::TreeWriter& out) const {
    io::write_batch(out, priced(), result_.warnings, spelling());
}

io::ResultTable BatchJob::positions() const {
    const auto row_at = [&book = priced()](std::size_t entry) { return book.row(entry); };
    return {book_.entries.size(),
            io::position_columns(row_at, settings_, spelling(), !book_.trades.empty())};
}

io::ResultTable BatchJob::csv_table() const {
    io::ResultTable table = positions();
    table.add_first_only("book_warnings", io::ResultColumn::Type::text,
                         io::list_cell(result_.warnings));
    table.add_first_only("unread_columns", io::ResultColumn::Type::text,
                         io::list_cell(book_.unread_columns));
    return table;
}

std::string BatchJob::report(const io::ReportContext& context) {
    return io::batch_report(context, priced());
}

}  // namespace optmc::commands
