// A book's risk as the columns of a table, and its scenarios as CSV.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <memory>
#include <utility>

#include "io/output/results.hpp"
#include "io/output/risk_outcome.hpp"

namespace optmc::io {
namespace {

// The whole book, an underlying, or a row of the book. Only a bad row has errors.
struct PartRow {
    std::string_view kind;
    RiskPart part;
    std::span<const Diagnostic> errors{};

    [[nodiscard]] Cell value() const { return errors.empty() ? part.value : Cell{}; }
    [[nodiscard]] Cell es(std::size_t tail) const {
        return tail < part.es.size() ? part.es[tail] : Cell{};
    }
};

// Builds a table whose columns share one list of rows.
class PartColumns {
public:
    // The table has the `leading` rows, and then one for each of the book's rows.
    PartColumns(const RiskOutcome& outcome, std::vector<PartRow> leading)
        : rows_(std::make_shared<std::vector<PartRow>>(std::move(leading))) {
        const Book& book = outcome.book;
        for (std::size_t row = 0, good = 0; row < book.entries.size(); ++row) {
            const Entry& at = book.entries[row];
            rows_->push_back(
                {"position",
                 at.kind == Entry::Kind::bad
                     ? RiskPart{std::string{book.id(row)}, book.underlyings[at.underlying]}
                     : outcome.position(good++),
                 book.errors_of(at)});
        }
        table_.rows = rows_->size();
    }

    template <class CellIn>
    void add(std::string header, ResultColumn::Type type, CellIn cell_in) {
        table_.columns.push_back(
            {std::move(header), type,
             [rows = rows_, cell_in](std::size_t row) -> Cell { return cell_in((*rows)[row]); }});
    }

    void add_labels() {
        add("id", ResultColumn::Type::text, [](const PartRow& row) { return row.part.name; });
        add("underlying", ResultColumn::Type::text,
            [](const PartRow& row) { return row.part.underlying; });
    }

    void add_errors(Spelling spelling) {
        add("error", ResultColumn::Type::text,
            [spelling](const PartRow& row) { return error_cell(row.errors, spelling); });
    }

    void add_revaluations(const RiskResult& result) {
        add("revaluation", ResultColumn::Type::text, [&result](const PartRow& row) {
            return row.part.entry ? Cell{std::string{name_of(result.revaluations[*row.part.entry])}}
                                  : Cell{};
        });
    }

    void add_lone_cell(std::string header, ResultColumn::Type type, Cell cell) {
        table_.add_lone_cell(std::move(header), type, std::move(cell));
    }

    ResultTable finish(const Book& book) {
        add_kept_columns(table_, book);
        return std::move(table_);
    }

private:
    std::shared_ptr<std::vector<PartRow>> rows_;
    ResultTable table_;
};

}  // namespace

ResultTable risk_by_position(const RiskOutcome& outcome, Spelling spelling) {
    PartColumns columns{outcome, {}};
    columns.add_labels();
    columns.add("position_value", ResultColumn::Type::number, std::mem_fn(&PartRow::value));
    for (std::size_t i = 0; i < outcome.settings.confidence.size(); ++i) {
        columns.add(tail_header("es", outcome.settings.confidence[i]), ResultColumn::Type::number,
                    [i](const PartRow& row) { return row.es(i); });
    }
    columns.add_errors(spelling);
    columns.add_revaluations(outcome.result);
    return columns.finish(outcome.book);
}

ResultTable risk_by_part(const RiskOutcome& outcome, const std::vector<std::string>& warnings,
                         Spelling spelling) {
    using enum ResultColumn::Type;
    const RiskResult& result = outcome.result;
    const auto if_simulated = [&](const Cell& cell) { return result.paths > 0 ? cell : Cell{}; };

    std::vector<PartRow> leading{{"book", {.value = result.value}}};
    for (const Tail& tail : result.tails) leading[0].part.es.push_back(tail.es);
    for (RiskPart& part : outcome.underlyings()) {
        part.name.clear();
        leading.push_back({"underlying", std::move(part)});
    }
    PartColumns columns{outcome, std::move(leading)};
    columns.add("part", text, [](const PartRow& row) { return std::string{row.kind}; });
    columns.add_labels();
    columns.add("value", number, std::mem_fn(&PartRow::value));
    for (std::size_t i = 0; i < outcome.settings.confidence.size(); ++i) {
        const double confidence = outcome.settings.confidence[i];
        columns.add_lone_cell(tail_header("var", confidence), number,
                              i < result.tails.size() ? result.tails[i].var : Cell{});
        columns.add(tail_header("es", confidence), number,
                    [i](const PartRow& row) { return row.es(i); });
    }
    columns.add_lone_cell("loss_min", number, if_simulated(result.loss.min));
    columns.add_lone_cell("loss_max", number, if_simulated(result.loss.max));
    columns.add_lone_cell("loss_mean", number, if_simulated(result.loss.mean));
    columns.add_lone_cell("paths", count, result.paths);
    columns.add_lone_cell("digest", text, if_simulated(format_digest(result.digest)));
    columns.add_lone_cell("complete", flag, outcome.is_complete());
    columns.add_lone_cell("warnings", text, list_cell(warnings));
    columns.add_errors(spelling);
    columns.add_lone_cell("full_digest", text, if_simulated(format_digest(result.full_digest)));
    columns.add_lone_cell("unread_columns", text, list_cell(outcome.book.unread_columns));
    columns.add_revaluations(result);
    columns.add_lone_cell("table_error", number, cell_of(result.table_error));
    return columns.finish(outcome.book);
}

void write_scenarios(const RiskJob& job, std::uint64_t first, std::span<const double> losses,
                     const Sink& sink) {
    if (first == 0 && !losses.empty()) {
        sink(job.is_historical() ? "scenario,loss,start,end\n" : "scenario,loss\n");
    }
    std::array<char, 96> row{};
    for (std::uint64_t number = first; const double loss : losses) {
        char* end = fmt::format_to(row.data(), FMT_COMPILE("{},{}"), number, loss);
        if (const auto window = window_of(job, number++)) {
            end =
                fmt::format_to(end, ",{},{}", format_date(window->start), format_date(window->end));
        }
        *end++ = '\n';
        sink({row.data(), end});
    }
}

}  // namespace optmc::io
