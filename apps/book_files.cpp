// How `batch` and `risk` read a book, and tell the user what was found in it.
#include "apps/book_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "apps/figures.hpp"
#include "apps/layout.hpp"
#include "io/books/read_book.hpp"

namespace optmc::apps {

io::Book read_book_files(const io::Inputs& inputs, io::Remarks& remarks) {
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
    const io::BookOptions options = io::read_book_options(inputs, remarks.warnings);
    const io::Market market = market_file
                                  ? io::read_market(io::load_source(*market_file), options, remarks)
                                  : io::Market{};
    return io::read_book(io::load_source(*book_file), market, options, remarks);
}

void refuse_bad_rows(const io::Book& book, const io::Inputs& inputs) {
    if (!inputs.get_or_default<bool>(io::Field::keep_going) && !book.errors.empty()) {
        throw InputError("", fmt::format("{} has {}, so nothing is priced: --keep-going prices the "
                                         "rest",
                                         book.name, counted(book.bad_rows(), "bad row")));
    }
}

std::vector<std::string> read_and_tell(Console& console, const io::Book& book,
                                       const std::function<void(io::Remarks&)>& read) {
    io::Remarks remarks;
    const auto tell = [&] {
        std::ranges::for_each(remarks.notes, [&](const auto& note) { console.note(note); });
        std::ranges::for_each(remarks.warnings, [&](const auto& text) { console.warning(text); });
        for (const io::RowError& error : book.errors) {
            console.error(io::describe(error, book.name));
        }
    };
    try {
        read(remarks);
    } catch (const InputError&) {
        tell();
        throw;
    }
    tell();
    return std::move(remarks.warnings);
}

void write_remarks(const io::Book& book, std::span<const std::string> warnings,
                   const io::Sink& sink) {
    for (const io::RowError& error : book.errors) {
        sink(paragraph(io::printable(io::describe(error, book.name)), "Skipped: "));
    }
    for (const std::string& warning : warnings) {
        sink(paragraph(io::printable(warning), "Warning: "));
    }
}

}  // namespace optmc::apps
