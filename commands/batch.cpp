// batch: every position of a book.
#include "commands/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "commands/pieces.hpp"
#include "engine/cpu/grant.hpp"
#include "engine/results/warnings.hpp"
#include "io/output/json_writer.hpp"
#include "io/output/position_warnings.hpp"
#include "io/text/figures.hpp"
#include "io/trades/share.hpp"

namespace optmc::commands {
namespace {

constexpr const char* warnings_column = "book_warnings";

// What the engine calls a row's trade. A book's ids may repeat, and in JSON so may its lines.
std::string row_name(std::size_t entry) {
    return fmt::format("row {}", entry + 1);
}

// Keeps it unless `kept` has one of its method that has figures as it does, or lacks them.
void keep_if_new(const Valuation& valuation, std::vector<Valuation>& kept) {
    const auto is_alike = [&](const Valuation& other) {
        return other.method == valuation.method &&
               io::has_figures(other) == io::has_figures(valuation);
    };
    if (std::ranges::none_of(kept, is_alike)) kept.push_back(valuation);
}

}  // namespace

std::vector<io::Field> BatchJob::fields() {
    using io::Group;
    return io::fields_in(std::array{Group::position, Group::trade, Group::market, Group::units,
                                    Group::books, Group::report, Group::simulation, Group::exercise,
                                    Group::hardware, Group::long_runs});
}

void BatchJob::read_fields(const Request& request, const Ranks& ranks) {
    keeps_going_ = request.inputs().get_or_default<bool>(io::Field::keep_going);
    wants_only_rows_ = ranks.size() == 1 && !request.inputs().has(io::Field::report) &&
                       !settings_.sensitivities && settings_.checkpoint.empty() &&
                       !settings_.time_limit;
}

// Early exercise adds columns, which only its results decide on.
bool BatchJob::can_stream() const {
    return wants_only_rows_ && book_.options.size() > 2 * Pieces::size && trades_.empty() &&
           !book_.options.any(needs_trade);
}

void BatchJob::read_tables(const Request& request) {
    book_ = read_book(request);
    refuse_bad_rows(request);
    if (book_.trades.empty()) return;
    market_ = *book_.market;
    trades_.reserve(book_.options.size());
    for (std::size_t entry = 0; entry < book_.entries.size(); ++entry) {
        if (book_.entries[entry].kind != io::Entry::Kind::option) continue;
        trades_.push_back(book_.holding(entry).as_trade());
        trades_.back().id = row_name(entry);
    }
}

void BatchJob::share(Ranks& ranks) {
    static_assert(std::is_trivially_copyable_v<Position>);
    if (ranks.size() == 1) return;
    io::share(ranks, trades_, market_);
    if (!trades_.empty()) return;
    std::vector<Position> options = book_.options.unpacked();
    std::string bytes(reinterpret_cast<const char*>(options.data()),
                      options.size() * sizeof(Position));
    ranks.broadcast(bytes);
    options.resize(bytes.size() / sizeof(Position));
    bytes.copy(reinterpret_cast<char*>(options.data()), bytes.size());
    if (ranks.rank() != 0) book_.options = io::PackedPositions{options};
}

// A contract's fault shows only on its paths, and ends the engine's call. Every rank gets it, so
// all leave out the same trade and begin again.
BatchResult BatchJob::price_trades(Engine& engine) {
    const Stopwatch since_start;
    Settings settings = settings_;
    for (bool is_first = true;; is_first = false) {
        if (auto result = try_trades(engine, trades_, settings)) return std::move(*result);
        if (is_first) screen_trades(engine);
        if (settings_.time_limit) {
            settings.time_limit = std::max(*settings_.time_limit - since_start.seconds(), 1e-9);
        }
    }
}

// Many rows may have one faulty contract. A few paths of a few trades at a time find most of them,
// where each would otherwise cost a whole run.
void BatchJob::screen_trades(Engine& engine) {
    constexpr std::uint64_t most_paths = 4096;
    constexpr std::size_t most_trades = 16;
    Settings pilot = settings_;
    pilot.paths = std::min(settings_.paths.value_or(most_paths), most_paths);
    pilot.target_error.reset();
    pilot.training_paths = least_training_paths;
    pilot.upper_bound = false;
    pilot.sensitivities = false;
    pilot.on_progress = nullptr;
    for (std::size_t first = 0; first < trades_.size();) {
        const std::size_t count = std::min(most_trades, trades_.size() - first);
        if (try_trades(engine, std::span{trades_}.subspan(first, count), pilot)) first += count;
    }
}

std::optional<BatchResult> BatchJob::try_trades(Engine& engine, std::span<const Trade> trades,
                                                const Settings& settings) {
    try {
        return engine.batch_trades(trades, market_, settings);
    } catch (const InputError& error) {
        if (error.diagnostic().code != contract_fault_code) throw;
        refuse_faulty_trade(error);
        return std::nullopt;
    }
}

void BatchJob::refuse_faulty_trade(const InputError& error) {
    const std::string& name = error.diagnostic().id;
    const auto faulty = std::ranges::find(trades_, name, &Trade::id);
    if (faulty == trades_.end()) throw InputError{error.diagnostic()};
    trades_.erase(faulty);
    Diagnostic fault = io::worded_for_row(error.diagnostic());
    book_.refuse_rows([&](std::size_t entry) {
        return row_name(entry) == name ? std::optional{fault} : std::nullopt;
    });
    if (keeps_going_ && settings_.checkpoint.empty()) return;

    const auto placed = std::ranges::find(book_.errors, fault.code, &Diagnostic::code);
    if (placed != book_.errors.end()) fault = *placed;
    fault.message = io::message(
        "{}\n    {}", io::with_id(fault.message, fault.id),
        keeps_going_
            ? Message{"A checkpoint serves one book: mend or remove the row, and start anew."}
            : io::message("Nothing is priced: {} prices the other rows.",
                          io::mention(io::Field::keep_going)));
    throw InputError{std::move(fault)};
}

RunInfo& BatchJob::simulate(Engine& engine) {
    write_piece_ ? price_in_pieces(engine) : price_whole(engine);
    return result_.run;
}

void BatchJob::price_whole(Engine& engine) {
    result_ =
        trades_.empty() ? engine.batch(book_.options.unpacked(), settings_) : price_trades(engine);
    for (std::size_t i = 0; i < book_.trades.size(); ++i) {
        if (book_.trades[i]) optmc::add_warnings(result_.positions[i], book_.trades[i]->doubts);
    }
    io::PositionWarnings of_positions{book_};
    for (std::size_t entry = 0; entry < book_.entries.size(); ++entry) {
        const io::Entry& at = book_.entries[entry];
        if (at.kind == io::Entry::Kind::option)
            of_positions.add(entry, result_.positions[at.index]);
    }
    add_warnings(result_.diagnostics);
    add_warnings(of_positions.by_kind());
    warn_of_unused_settings(result_.positions);
    if (settings_.sensitivities) {
        io::name_sensitivities(book_, result_.positions);
        warn_of_partial_totals();
    }
    result_.warnings = warning_texts();
    priced_.emplace(book_, settings_, result_);
}

void BatchJob::price_in_pieces(Engine& engine) {
    Pieces pieces{book_.options, settings_};
    io::PositionWarnings of_positions{book_};
    std::vector<Valuation> one_of_each_kind;
    for (std::size_t entry = 0; !pieces.finished();) {
        const std::size_t first_entry = entry;
        const std::size_t first_option = pieces.options_done();
        result_.positions.clear();
        result_ = pieces.next(engine);
        for (; entry < book_.entries.size(); ++entry) {
            const io::Entry& at = book_.entries[entry];
            if (at.kind != io::Entry::Kind::option) continue;
            if (at.index == pieces.options_done()) break;
            of_positions.add(entry, result_.positions[at.index - first_option]);
            keep_if_new(result_.positions[at.index - first_option], one_of_each_kind);
        }
        if (first_entry == 0) {
            priced_.emplace(book_, settings_, result_);
        } else {
            priced_.value().move_on_to(first_option);
        }
        if (pieces.finished()) {
            add_warnings(result_.diagnostics);
            add_warnings(of_positions.by_kind());
            warn_of_unused_settings(one_of_each_kind);
        }
        write_piece_(first_entry, entry);
    }
}

bool BatchJob::piece_has_warnings() const {
    return !result_.diagnostics.empty() ||
           std::ranges::any_of(result_.positions,
                               [](const Valuation& one) { return !one.diagnostics.empty(); });
}

// The first row has the readers' warnings. Those that arise later join them if the output can still
// be changed, and else stand in the last row.
void BatchJob::stream_csv(OutputStream& out, const std::function<void()>& run_job) {
    const std::size_t readers_warnings = warnings().size();
    io::Record first_row;
    const auto amend_first_row = [&] {
        const std::size_t size = io::to_csv({&first_row, 1}).size();
        std::ranges::find(first_row, warnings_column, &io::NamedCell::name)->cell =
            io::list_cell(warning_texts());
        return out.replace_start(size, io::to_csv({&first_row, 1}));
    };
    write_piece_ = [&](std::size_t first, std::size_t end) {
        BookCells cells;
        if (first == 0) {
            cells.warnings = warning_texts();
            if (piece_has_warnings())
                cells.warnings.emplace_back("the last row has the warnings of the run");
        } else if (warnings().size() > readers_warnings && !amend_first_row()) {
            cells = {io::worded(warnings().subspan(readers_warnings), spelling()), end - 1};
        }
        const io::ResultTable table = table_of_positions(cells);
        if (first == 0) first_row = table.record(0);
        io::write_csv(table, first, end, result_.run.threads,
                      [&](std::string_view text) { out.write(text); });
    };
    run_job();
}

void BatchJob::stream_json(OutputStream& out, const std::function<void()>& run_job) {
    using Layout = io::TreeWriter::Layout;
    const io::Sink sink = [&](std::string_view text) { out.write(text); };
    io::JsonWriter json{sink, settings_.threads.value_or(cpu::granted_cores())};
    write_piece_ = [&](std::size_t first, std::size_t end) {
        const std::vector<std::size_t>& good = priced().good_entries();
        const std::span entries{std::ranges::lower_bound(good, first),
                                std::ranges::lower_bound(good, end)};
        json.add_items(entries.size(), [&](io::TreeWriter& item, std::size_t i) {
            item.object(Layout::one_line,
                        [&] { io::write_priced_entry(item, priced(), entries[i]); });
        });
        priced().sum_before(end);
    };
    json.object(Layout::lines, [&] {
        json.key("positions");
        json.list_in_parts(run_job);
        io::write_rest_of_batch(json, priced(), warning_texts(), spelling());
    });
}

void BatchJob::warn_of_partial_totals() {
    constexpr io::Code code = "partial-totals";
    const io::About about{.file = book_.name, .field = io::info(io::Field::sensitivities).name};
    io::Occurrences lacking;
    for (std::size_t entry = 0; entry < book_.entries.size(); ++entry) {
        const io::Entry& at = book_.entries[entry];
        if (at.kind == io::Entry::Kind::option && !result_.positions[at.index].sensitivities) {
            lacking.add(at.line, book_.id(entry));
        }
    }
    diagnostics_.warn_at(lacking, code, about,
                         "the position has no sensitivities, so the book has no totals of them");
    if (lacking || book_.errors.empty()) return;
    diagnostics_.warn(code, about,
                      fmt::format("the totals of the sensitivities leave out {}",
                                  io::counted(book_.bad_rows(), "bad row")));
}

std::string BatchJob::what_is_missing() const {
    if (priced().is_complete()) return {};
    return book_.errors.empty() ? "some positions did not reach the target error within the paths"
                                : skipped_rows();
}

void BatchJob::describe(io::TreeWriter& out) const {
    io::write_batch(out, priced(), result_.warnings, spelling());
}

// A release adds columns only at the end, so the CSV's own two come before the later ones.
io::ResultTable BatchJob::table_of_positions(const std::optional<BookCells>& cells) const {
    const auto row_at = [&book = priced()](std::size_t entry) { return book.row(entry); };
    const bool with_trades = !book_.trades.empty();
    io::ResultTable table{book_.entries.size(),
                          io::position_columns(row_at, settings_, spelling(), with_trades)};
    if (cells) {
        table.add_lone_cell(warnings_column, io::ResultColumn::Type::text,
                            io::list_cell(cells->warnings), cells->row);
        table.add_lone_cell("unread_columns", io::ResultColumn::Type::text,
                            io::list_cell(book_.unread_columns));
    }
    io::add_market_columns(table, row_at, settings_, with_trades);
    io::add_currency_columns(table, priced());
    io::add_method_columns(table, row_at, io::any_early_exercise(result_.positions));
    io::add_kept_columns(table, book_);
    return table;
}

io::ResultTable BatchJob::positions() const {
    return table_of_positions(std::nullopt);
}

io::ResultTable BatchJob::csv_table() const {
    return table_of_positions(BookCells{result_.warnings});
}

io::ResultTable BatchJob::sensitivities() const {
    return io::sensitivity_lines(priced());
}

std::string BatchJob::report(const io::ReportContext& context) {
    return io::batch_report(context, priced());
}

}  // namespace optmc::commands
