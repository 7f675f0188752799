// Columns of numbers in memory are read as the same numbers would be in a file.
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <random>

#include "io/risk/moves.hpp"
#include "tests/io/books/reading.hpp"

namespace optmc::io::test {
namespace {

constexpr double empty_cell = std::numeric_limits<double>::quiet_NaN();

using Columns = std::vector<InputColumn>;
using NumberColumns = std::vector<std::pair<std::string, std::vector<double>>>;

Columns columns_of(const NumberColumns& numbers, bool printed = false) {
    Columns columns;
    for (const auto& [header, cells] : numbers) {
        InputColumn& column = columns.emplace_back(header);
        for (const double cell : cells) {
            printed && !std::isnan(cell) ? column.add_decimal(fmt::to_string(cell))
                                         : column.add_number(cell);
        }
    }
    return columns;
}

Reading read_in_memory(const Columns& columns) {
    Reading reading;
    const BookOptions options = options_of(with_usual({}), reading.diagnostics);
    reading.book = read_book(table_of("book", columns), {}, options, reading.diagnostics);
    return reading;
}

// All that a caller could learn from reading the table.
std::string transcript_of(const Columns& columns) try {
    const auto [book, diagnostics] = read_in_memory(columns);
    std::string text;
    for (const auto* list : {&book.errors, &diagnostics.warnings, &diagnostics.notes}) {
        text += fmt::format("{}\n", fmt::join(worded(*list, Spelling::names), "\n"));
    }
    for (std::size_t row = 0; row < book.entries.size(); ++row) {
        const Holding holding = book.holding(row);
        const Position& at = holding.position;
        text += fmt::format("{} {} {} {}\n", holding.id, holding.underlying, at.steps.value_or(0),
                            fmt::join(std::vector{at.spot, at.strike, at.maturity, at.vol, at.rate,
                                                  at.quantity, at.barrier},
                                      " "));
    }
    return text;
} catch (const InputError& error) {
    return error.what();
}

TEST_CASE("a number in memory may be an id, a ticker, a date, a percentage or an empty cell") {
    const Reading reading = read_in_memory(columns_of({{"id", {17, 2.5, 3}},
                                                       {"ticker", {7203, 7203, 5}},
                                                       {"maturity", {20270329, 46475, 46475}},
                                                       {"Rate (%)", {4.1, 0, 1}},
                                                       {"strike", {0.1 + 0.2, empty_cell, 1}},
                                                       {"multiplier", {1, 1, -2.5}}}));
    CHECK(reading.book.id(0) == "17");
    CHECK(reading.book.id(1) == "2.5");
    CHECK(reading.book.underlyings.at(0) == "7203");
    CHECK(reading.option(0).maturity == 0.2);
    CHECK(reading.option(1).maturity == 0.2);
    CHECK(reading.option(0).rate == 0.041);
    CHECK(reading.option(0).strike == 0.1 + 0.2);
    CHECK(reading.option(1).strike == 90);
    CHECK(reading.warnings_with("1 cell is missing") == "3 strike assumed");
    check_error(reading.book.errors.at(0), "4 multiplier not-allowed", "'-2.5' is not allowed");
    check_error(error_of([] {
                    read_in_memory(columns_of({{"vol", {0.2, 20}}}));
                }),
                "3 vol doubtful-unit", "20 means 2000%");
}

TEST_CASE("one column may hold numbers and text") {
    InputColumn column{"strike"};
    column.add_number(1.234);
    column.add_text("5,5");
    column.add_number(7);
    const Reading reading = read_in_memory({column});
    CHECK(std::vector{reading.option(0).strike, reading.option(1).strike,
                      reading.option(2).strike} == std::vector{1.234, 5.5, 7.0});
}

TEST_CASE("random numbers under random headers give what their decimals give") {
    const std::vector<std::string> headers{
        "id",       "underlying",     "symbol",  "spot",  "K",     "strike",
        "maturity", "days",           "expiry",  "exp",   "vol",   "IV (%)",
        "rate_bps", "rate (decimal)", "rate",    "steps", "type",  "side",
        "exercise", "position",       "barrier", "qty",   "notes", ""};
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const std::vector<double> numbers{
        0,      -0.0, 0.2,    0.3,    1,      2.5,      4.1,       12,        45,         -3,
        1.234,  7203, 9999.5, 1e4,    46475,  46475.5,  -46475,    20270329,  1806278400, 1e-5,
        1.5e-7, 1e16, 1e300,  3e-308, 1e-320, infinity, -infinity, empty_cell};
    std::mt19937 random{1};
    for (int trial = 0; trial < 1500; ++trial) {
        NumberColumns columns(1 + random() % 3);
        const std::size_t rows = 1 + random() % 3;
        for (auto& [header, cells] : columns) {
            header = headers[random() % headers.size()];
            while (cells.size() < rows) cells.push_back(numbers[random() % numbers.size()]);
        }
        REQUIRE(transcript_of(columns_of(columns)) == transcript_of(columns_of(columns, true)));
    }
}

TEST_CASE("a history may be all numbers") {
    const std::vector<std::string> underlyings{"AAA"};
    const auto history = [&](double close) {
        Diagnostics diagnostics;
        return read_history(
            table_of("history", columns_of({{"date", {20270113, 20270112}}, {"AAA", {close, 10}}})),
            {.underlyings = underlyings}, diagnostics);
    };
    CHECK(history(10.5).prices.closes == std::vector{10.0, 10.5});
    check_error(error_of([&] { history(empty_cell); }), "close missing", "on 2027-01-13");
    check_error(error_of([&] { history(-1); }), "2 close not-allowed", "'-1'");
}

}  // namespace
}  // namespace optmc::io::test
