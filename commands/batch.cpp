// batch: every position of a book.
#include "commands/batch.hpp"

#include <fmt/format.h>

#include <array>
#include <type_traits>

#include "io/text/figures.hpp"

namespace optmc::commands {

std::vector<io::Field> BatchJob::fields() {
    using io::Group;
    return io::fields_in(std::array{Group::position, Group::units, Group::books, Group::report,
                                    Group::simulation, Group::hardware, Group::long_runs});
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
    result_.warnings = warning_texts();
    priced_.emplace(book_, settings_, result_);
    add_position_warnings();
    return result_.run;
}

// Only the first few are added, since each position's result has all of its own.
void BatchJob::add_position_warnings() {
    constexpr std::size_t most_added = 20;
    std::size_t count = 0;
    for (std::size_t entry = 0; entry < book_.entries.size(); ++entry) {
        const io::Entry& at = book_.entries[entry];
        if (at.kind != io::Entry::Kind::option) continue;
        for (const Diagnostic& own : result_.positions[at.index].diagnostics) {
            if (++count > most_added) continue;
            Diagnostic& placed = diagnostics_.warnings.emplace_back(own);
            placed.file = book_.name;
            placed.line = at.line;
            placed.id = book_.id(entry);
            placed.message = io::message("{}, line {}: {}", placed.file, placed.line, own.message);
        }
    }
    if (count <= most_added) return;
    const Message where = caller_ == Caller::program ? io::message("{} csv or json shows them all",
                                                                   io::mention(io::Field::format))
                                                     : "each position has its own warnings";
    diagnostics_.warn("more-warnings", {},
                      io::message("{} about positions: {}",
                                  io::counted(count - most_added, "more warning"), where));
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
    return {book_.entries.size(), io::position_columns(row_at, settings_, spelling())};
}

std::string BatchJob::report(const io::ReportContext& context) {
    return io::batch_report(context, priced());
}

}  // namespace optmc::commands
