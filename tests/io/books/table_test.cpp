// Files are split into rows: no row may vanish, and no title or total may become a row.
#include <string>

#include "tests/io/books/reading.hpp"

namespace optmc::io::test {
namespace {

const std::string header = "id,type,strike,vol,quantity\n";
const std::string row = "A,call,130,0.25,-10\n";

TEST_CASE("quotes hold separators, quotes and line ends, and lines are still counted") {
    const Reading reading =
        read("id,strike\n\"a,\"\"b\"\"\r\nc\",5\n\"Big\" trade , \"6\" \nx,y\n");
    CHECK(reading.book.id(0) == "a,\"b\"\r\nc");
    CHECK(reading.book.id(1) == "\"Big\" trade");
    CHECK(reading.option(1).strike == 6);
    CHECK(reading.faults() == "5 strike not-allowed");
}

TEST_CASE("a stray quote costs its own row and swallows no other") {
    const Reading unclosed = read(header + "\"B,put,1,0.2,1\n" + row + "\"C\",put,1,0.2,1\n");
    CHECK(unclosed.faults() == "2 malformed");
    CHECK(unclosed.book.options.size() == 2);
    CHECK(read(header + "\"B,put,1,0.2,1\n" + row + "C\",put,1,0.2,1\n").faults() == "2 malformed");
}

TEST_CASE("titles, blanks, rules, repeated headers, totals and footers are not positions") {
    const Reading reading =
        read("sep=,\nRate,4%,Spot,125\nInstrument,,,,Position\n" + header +
             "---,---,---,---,---\n" + row + " \n,,,,\nACME Total,,130,,-10\n" + header +
             "# a comment\n" + row + "Total,,,,-20\nPrices are delayed\n");
    CHECK(reading.faults().empty());
    REQUIRE(reading.book.entries.size() == 2);
    CHECK(reading.book.entries[0].line == 6);
    CHECK(reading.book.entries[1].line == 12);
    CHECK(reading.warnings_with("lines 11 and 14: passed over") == "11 skipped-lines");
}

TEST_CASE("the word that marks a row of totals may be in any column") {
    CHECK(read("quantity,strike,id\n5,130,A\n5,,Total\n").book.entries.size() == 1);
}

TEST_CASE("what may be a position is never passed over") {
    CHECK(read(header + "Total,call,130,0.25,1\n").book.options.size() == 1);
    CHECK(read(header + row + "T5\n").faults() == "3 malformed");
    CHECK(read(header + "a line of words\n" + row).faults() == "2 malformed");
    CHECK(read("id,underlying,spot,strike,vol\n7,Total,50,55,\n").book.options.size() == 1);
    CHECK(read(row + header + row).faults() == "1 malformed");
    CHECK(read("id,strike,quantity\nA,1,2\nTotal,1,2\n").faults() == "3 malformed");
}

TEST_CASE("an unquoted thousands mark is caught even when it pushes out an empty cell") {
    CHECK(read("strike,quantity,note\n130,1,\n4,400,2,\n").faults() == "3 malformed");
    CHECK(read("strike,quantity\n130,1,\n140,2,\n").faults().empty());
    CHECK(read("strike,quantity\n130,1,\n140,2,\n4,400,2\n").faults() == "4 malformed");
}

TEST_CASE("a row of units belongs to the header") {
    CHECK(read("id,strike,vol\n,USD,%\nA,130,1.5\n").option(0).vol == 0.015);
}

TEST_CASE("JSON may be a list, a list inside an object, one object, or an object a line") {
    const std::string a = R"({"strike": 4.400, "tags": {"strike": [1]}})";
    const std::string b = R"({"vol": "25%", "strike": "5"})";
    const std::string list = "[" + a + ",\n" + b + "]";
    const std::string lines = a + "\n" + b + "\n";
    const std::string wrapped = R"({"desk": "x", "positions": )" + list + R"(, "n": [2]})";
    for (const std::string& text : {list, lines, wrapped}) {
        const Reading reading = read(text);
        REQUIRE(reading.book.entries.size() == 2);
        CHECK(reading.option(0).strike == 4.4);
        CHECK(reading.option(1).strike == 5);
        CHECK(reading.option(1).vol == 0.25);
        CHECK(reading.book.entries[1].line == 2);
    }
    CHECK(read("{\n\"strike\": 7\n}").option(0).strike == 7);
    CHECK(read("[" + a + "]", {{Field::decimal, "comma"}}).option(0).strike == 4.4);
}

TEST_CASE("in JSON, what is not a position is a bad row or a refusal") {
    CHECK(read("[{\"strike\": 1},\n5,\n[1],\n{\"strike\": [1]}]").faults() ==
          "2 malformed; 3 malformed; 4 strike not-allowed");
    CHECK(read("{\"strike\": 1}\n{\"strike\": \n{\"strike\": 3}").faults() == "2 malformed");
    check_refused("[{\"strike\": 1},\n]", "2 malformed", "line 2: this is not valid JSON");
    check_refused(R"([{"strike": 1, "strike": 2}])", "1 repeated", "'strike' is repeated");
    check_refused(R"({"calls": [{"strike": 1}], "puts": [{"strike": 2}]})", "1 ambiguous",
                  "both lists");
    check_refused(R"({"exercise": "american", "book": [{"strike": 1}]})", "exercise ambiguous",
                  "outside the list");
}

TEST_CASE("input past a limit, or of another kind, is refused by name") {
    const auto nested = [](std::size_t depth) {
        return R"([{"strike": 1, "x": )" + std::string(depth - 2, '[') +
               std::string(depth - 2, ']') + "}]";
    };
    CHECK(read(nested(64)).book.options.size() == 1);
    check_refused(nested(65), "1 over-limit", "nested 64 deep");
    CHECK(read("id,strike\n" + std::string((1 << 20) - 2, 'x') + ",1\n").book.options.size() == 1);
    check_refused("id,strike\n" + std::string((1 << 20) - 1, 'x') + ",1\n", "2 over-limit",
                  "line 2: over the limit of 1 MiB");
    std::string many = "underlying\n";
    for (int i = 0; i < 5000; ++i) {
        many += "U" + std::to_string(i) + "\n";
    }
    CHECK(read(many).book.underlyings.size() == 5000);
    check_refused(many + "V\n", "5002 underlying over-limit", "5,000 underlyings");
    check_error(error_of([] { Table{}.limit_rows(10'000'001, 2); }), "2 over-limit",
                "10,000,000 positions");
    CHECK_NOTHROW(Table{}.limit_rows(10'000'000, 2));
    check_refused("PK\x03\x04", "unreadable", "workbook");
    check_refused(" \n", "missing", "empty");
    check_refused(header, "missing", "no positions");
    check_refused("a,b\n1,2\n", "missing", "no header names a field");
}

}  // namespace
}  // namespace optmc::io::test
