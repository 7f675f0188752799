// A long book is read a page at a time, on several threads, with the result of reading it in order.
#include <fmt/format.h>

#include "io/text/in_order.hpp"
#include "tests/io/books/reading.hpp"

namespace optmc::io::test {
namespace {

constexpr std::size_t long_rows = 4 * rows_a_page + 7;

Entry::Kind kind_in_row(std::size_t row) {
    if (row % 701 == 700) return Entry::Kind::bad;
    return row % 5 == 0 ? Entry::Kind::stock : Entry::Kind::option;
}

// Row i has the id i and the spot i + 1. Rows 1001, 2001, 3001 and 4001 lack their vol.
std::vector<InputColumn> long_book() {
    std::vector<InputColumn> columns;
    for (const char* header : {"id", "underlying", "type", "spot", "vol"}) {
        columns.emplace_back(header);
    }
    for (std::size_t row = 0; row < long_rows; ++row) {
        const auto number = static_cast<double>(row);
        columns[0].add_number(number);
        columns[1].add_text(fmt::format("U{}", row / 1500));
        columns[2].add_text(kind_in_row(row) == Entry::Kind::stock ? "stock" : "put");
        columns[3].add_number(kind_in_row(row) == Entry::Kind::bad ? -1 : number + 1);
        columns[4].add_text(row > 1 && row % 1000 == 1 ? "" : "30%");
    }
    return columns;
}

TEST_CASE("every row of a long book keeps its place, on any number of threads") {
    const std::vector<InputColumn> columns = long_book();
    for (const unsigned threads : {1, 4}) {
        Reading reading;
        BookOptions options = options_of(with_usual({}), reading.diagnostics);
        options.threads = threads;
        const Book book = read_book(table_of("book", columns), {}, options, reading.diagnostics);
        REQUIRE(book.entries.size() == long_rows);
        for (std::size_t row = 0; row < long_rows; ++row) {
            const Entry& entry = book.entries[row];
            REQUIRE(entry.kind == kind_in_row(row));
            REQUIRE(book.id(row) == fmt::to_string(row));
            REQUIRE(book.underlyings[entry.underlying] == fmt::format("U{}", row / 1500));
            if (entry.kind == Entry::Kind::bad) {
                REQUIRE(book.errors_of(entry).size() == 1);
                CHECK(book.errors_of(entry)[0].line == row + 2);
                CHECK(book.errors_of(entry)[0].id == fmt::to_string(row));
            } else {
                REQUIRE(book.position(row).spot == static_cast<double>(row + 1));
            }
        }
        CHECK(reading.warnings_with("lines 1003, 2003, 3003 and 1 more") == "1003 vol assumed");
        CHECK(reading.warnings_with("vol is used by no position").empty());
    }
}

}  // namespace
}  // namespace optmc::io::test
