// How `batch` and `risk` read a book, and tell the user what was found in it.
#include "apps/book_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "apps/figures.hpp"
#include "apps/layout.hpp"
#include "io/books/read_book.hpp"

namespace optmc::apps {

io::Book read_book_files(const io::Inputs& inputs, io::Diagnostics& diagnostics) {
    using io::Field;
    const auto book_file = io::read_file_name(inputs, Field::book);
    const auto market_file = io::read_file_name(inputs, Field::market);
    if (!book_file) {
        throw InputError("", "no book given: name a CSV or JSON file, or - for standard input");
    }
    std::vector<std::string> piped;
    for (const Field field :
         {Field::book, Field::market, Field::factors, Field::history, Field::config}) {
        if (inputs.text(field) == "-") {
            piped.push_back(field == Field::book ? "the book" : io::flag_of(field));
        }
    }
    if (piped.size() > 1) {
        throw InputError(
            "", fmt::format("only one of {} can be standard input", fmt::join(piped, " and ")));
    }
    const io::BookOptions options = io::read_book_options(inputs, diagnostics);
    const io::Market market =
        market_file ? io::read_market(io::load_source(*market_file), options, diagnostics)
                    : io::Market{};
    return io::read_book(io::load_source(*book_file), market, options, diagnostics);
}

void refuse_bad_rows(const io::Book& book, const io::Inputs& inputs) {
    if (!inputs.get_or_default<bool>(io::Field::keep_going) && !book.errors.empty()) {
        throw InputError("", fmt::format("{} has {}, so nothing is priced: --keep-going prices the "
                                         "rest",
                                         book.name, counted(book.bad_rows(), "bad row")));
    }
}

std::vector<std::string> read_and_tell(Console& console, const io::Book& book,
                                       const std::function<void(io::Diagnostics&)>& read) {
    io::Diagnostics diagnostics;
    const auto tell = [&] {
        std::ranges::for_each(diagnostics.notes, [&](const auto& note) {
            console.note(io::worded(note, io::Spelling::flags));
        });
        std::ranges::for_each(diagnostics.warnings, [&](const auto& text) {
            console.warning(io::worded(text, io::Spelling::flags));
        });
        for (const Diagnostic& error : book.errors) {
            console.error(io::worded(error, io::Spelling::flags));
        }
    };
    try {
        read(diagnostics);
    } catch (const InputError&) {
        tell();
        throw;
    }
    tell();
    return io::worded(diagnostics.warnings, io::Spelling::flags);
}

void write_diagnostics(const io::Book& book, std::span<const std::string> warnings,
                       const io::Sink& sink) {
    for (const Diagnostic& error : book.errors) {
        sink(paragraph(io::printable(io::worded(error, io::Spelling::flags)), "Skipped: "));
    }
    for (const std::string& warning : warnings) {
        sink(paragraph(io::printable(warning), "Warning: "));
    }
}

}  // namespace optmc::apps
