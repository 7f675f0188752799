// What the commands that take a book have in common.
#include "commands/book_job.hpp"

#include <fmt/format.h>

#include <utility>

#include "commands/market.hpp"
#include "engine/cpu/grant.hpp"
#include "io/books/read_book.hpp"
#include "io/text/figures.hpp"

namespace optmc::commands {
namespace {

using io::Field;

std::string count_of_bad_rows(const io::Book& book) {
    return fmt::format("{} has {}", book.name, io::counted(book.bad_rows(), "bad row"));
}

}  // namespace

io::Book BookJob::read_book(const Request& request) {
    const io::Inputs& inputs = request.inputs();
    if (caller_ == Caller::program && !inputs.has(Field::book)) {
        throw io::input_error(io::codes::missing, {},
                              "no book given: name a CSV or JSON file, or - for standard input");
    }
    refuse_shared_standard_input(inputs);
    io::BookOptions options = io::read_book_options(inputs, diagnostics_);
    options.threads = settings_.threads ? *settings_.threads : cpu::granted_cores();
    const io::Market market = read_market(request, options, diagnostics_);
    return request.read_table(Field::book, [&](auto table) {
        return io::read_book(std::move(table), market, options, diagnostics_);
    });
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
