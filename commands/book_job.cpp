// What the commands that take a book have in common.
#include "commands/book_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "commands/market.hpp"
#include "commands/output_checks.hpp"
#include "engine/cpu/grant.hpp"
#include "io/books/audit.hpp"
#include "io/books/read_book.hpp"
#include "io/text/figures.hpp"

namespace optmc::commands {
namespace {

using io::Field;

std::string count_of_bad_rows(const io::Book& book) {
    return fmt::format("{} has {}", book.name, io::counted(book.bad_rows(), "bad row"));
}

}  // namespace

io::Book BookJob::read_book(const Request& request, Vols vols) {
    const io::Inputs& inputs = request.inputs();
    if (caller_ == Caller::program && !inputs.has(Field::book)) {
        throw io::input_error(io::codes::missing, {},
                              "no book given: name a CSV or JSON file, or - for standard input");
    }
    refuse_shared_standard_input(inputs);
    io::BookOptions options = io::read_book_options(inputs, diagnostics_);
    options.threads = settings_.threads ? *settings_.threads : cpu::granted_cores();
    options.needs_vols = vols == Vols::needed;
    options.folder = std::filesystem::path{inputs.text(Field::book).value_or("")}.parent_path();
    std::optional<io::Table> table = request.table_in_memory(Field::book);
    const auto book_table = [&]() -> const io::Table& {
        if (!table) table = io::book_table(request.load_file(Field::book), options, diagnostics_);
        return *table;
    };
    const io::Market market = read_market(request, options, diagnostics_, [&] {
        return io::first_valuation_date(book_table(), options);
    });
    io::Book book = io::read_book(book_table(), market, options, diagnostics_);
    if (book.errors.empty()) {
        warn_of_unused_tables(request, market, book.underlyings, book.trades, diagnostics_);
    }
    refuse_written_contracts(book.contract_files, request, caller_);
    const auto has_several = [](const auto& trade) {
        return trade && trade->underlyings.size() > 1;
    };
    for (const Field field : {Field::correlations, Field::correlation}) {
        if (inputs.has(field) && book.errors.empty() &&
            std::ranges::none_of(book.trades, has_several)) {
            io::warn_of_unused_flag(field, diagnostics_);
        }
    }
    return book;
}

void BookJob::refuse_bad_rows(const Request& request) const {
    if (request.inputs().get_or_default<bool>(Field::keep_going) || book_.errors.empty()) return;
    throw io::input_error(bad_rows_code, {},
                          io::message("{}, so nothing is priced: {} prices the rest",
                                      count_of_bad_rows(book_), io::mention(Field::keep_going)));
}

std::string BookJob::skipped_rows() const {
    if (book_.errors.empty()) return {};
    return count_of_bad_rows(book_) + ", skipped and listed in the result's errors";
}

}  // namespace optmc::commands
