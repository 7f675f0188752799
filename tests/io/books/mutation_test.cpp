// Damaged files and cells are read or refused, and never crash the reader or break its rules.
#include <doctest/doctest.h>

#include <random>
#include <string>
#include <vector>

#include "io/tables/read_table.hpp"
#include "io/text/text.hpp"
#include "tests/io/books/invariants.hpp"

namespace optmc::io::test {
namespace {

std::string mutated(std::string text, std::mt19937& dice) {
    constexpr std::string_view telling = "\"\"\n\r,,;\t..-+()%$e0019 :/#[]{}\\\x1b\xc2\xa0\xff";
    for (auto edits = 1 + dice() % 4; edits > 0; --edits) {
        const std::size_t at = dice() % (text.size() + 1);
        const std::size_t size = 1 + dice() % 12;
        switch (dice() % 5) {
            case 0: text.erase(at, size); break;
            case 1: text.insert(at, text.substr(dice() % (text.size() + 1), size)); break;
            case 2: text.replace(at, 1, 1, static_cast<char>(dice())); break;
            default: text.replace(at, size % 2, 1, telling[dice() % telling.size()]);
        }
    }
    return text;
}

TEST_CASE("a damaged book is read or refused") {
    std::vector<std::string> samples{
        R"({"rows": [{"type": "put", "strike": 1e2, "days": 9, "vol": "20%", "x": [{}]}, null]})",
        "{\"type\": \"C\", \"strike\": 5, \"T\": 1, \"vol\": 0.2}\n{\"type\": \"stock\"}\n"};
    for (const std::string name : {"bad-rows", "broker-positions", "chain-download", "clean",
                                   "spreadsheet-de", "web-table"}) {
        samples.push_back(load_source("data/books/" + name + ".csv").bytes);
    }
    constexpr int trials = 2400;
    std::mt19937 dice{1};
    int read = 0;
    for (int trial = 0; trial < trials; ++trial) {
        const std::string bytes = mutated(samples[trial % samples.size()], dice);
        INFO(printable(bytes));
        CHECK_NOTHROW(read += check_file(bytes) ? 1 : 0);
    }
    CHECK(read > trials / 4);  // or the damage is too heavy to reach the rows
    CHECK(read < trials);
}

TEST_CASE("a damaged number, date or symbol is read rightly or not at all") {
    const std::vector<std::string> samples{"($1,234,567.89)",
                                           "4.210,50 EUR",
                                           "-1.5e-3%",
                                           "12,34,567",
                                           "Fri Mar 19th, 2027",
                                           "46465.5",
                                           "2027-03-19T16:00:00Z",
                                           "03/04/27",
                                           "1805414400",
                                           "ACME  270319C00130000"};
    std::mt19937 dice{1};
    for (int trial = 0; trial < 50'000; ++trial) {
        const std::string text = mutated(samples[trial % samples.size()], dice);
        INFO(printable(text));
        CHECK_NOTHROW(check_cell(text));
    }
}

}  // namespace
}  // namespace optmc::io::test
