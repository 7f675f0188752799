// A request's book, from files or from memory.
#include "bindings/book_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/books/read_book.hpp"
#include "io/text/figures.hpp"

namespace optmc::bindings {
namespace {

using io::Field;

io::Market market_of(const Request& request, const io::BookOptions& options,
                     io::Diagnostics& diagnostics) {
    if (!request.inputs().has(Field::market)) return {};
    auto table = request.table_in_memory(Field::market);
    return table ? io::read_market(std::move(*table), options, diagnostics)
                 : io::read_market(request.file(Field::market), options, diagnostics);
}

std::string count_of_bad_rows(const io::Book& book) {
    return fmt::format("{} has {}", book.name, io::counted(book.bad_rows(), "bad row"));
}

}  // namespace

io::Book read_requested_book(const Request& request, std::vector<std::string>& warnings) {
    io::Diagnostics diagnostics;
    try {
        const io::BookOptions options = io::read_book_options(request.inputs(), diagnostics);
        const io::Market market = market_of(request, options, diagnostics);
        const auto table = request.table_in_memory(Field::book);
        io::Book book =
            table ? io::read_book(*table, market, options, diagnostics)
                  : io::read_book(request.file(Field::book), market, options, diagnostics);
        for (const Diagnostic& warning : diagnostics.warnings)
            warnings.push_back(io::worded(warning, io::Spelling::names));
        return book;
    } catch (const InputError& error) {
        Diagnostic fault = error.diagnostic();
        for (const std::string& warning : io::worded(diagnostics.warnings, io::Spelling::names))
            fault.message.text += "\n" + warning;
        throw InputError(fault);
    }
}

void refuse_bad_rows(const Request& request, const io::Book& book) {
    constexpr std::size_t most_errors_listed = 100;
    if (request.inputs().get_or_default<bool>(Field::keep_going) || book.errors.empty()) return;
    std::string text = count_of_bad_rows(book) +
                       ", so nothing is priced: keep_going prices the rest, and lists every error";
    for (std::size_t i = 0; i < std::min(book.errors.size(), most_errors_listed); ++i) {
        text += "\n" + io::worded(book.errors[i], io::Spelling::names);
    }
    throw InputError("", text);
}

std::string skipped_rows(const io::Book& book) {
    if (book.errors.empty()) return {};
    return count_of_bad_rows(book) + ", skipped and listed in the result's errors";
}

}  // namespace optmc::bindings
