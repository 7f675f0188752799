// Books that could be misread in silence are read correctly, refused, or draw a warning.
#include "tests/io/books/reading.hpp"

namespace optmc::io::test {
namespace {

TEST_CASE("an American option is never European in silence") {
    const Reading mixed = read("strike,Style\n90,American\n91,Vanilla\n");
    CHECK(mixed.exercises() == "american");
    CHECK(mixed.faults() == "3 exercise not-allowed");
    CHECK(read("strike,Ex Style\n90,American\n91,Euro\n").exercises() == "american european");
    CHECK(read("strike,Product\n90,European Option\n91,American Option\n").exercises() ==
          "european american");
    for (const std::string column :
         {"Style Code\n90,A", "Class\n90,A\n91,E", "is_european\n90,false",
          "Notes\n90,ACME American 90 put", "Notes\n90,put (Bermudan)"}) {
        CAPTURE(column);
        CHECK(read("strike," + column + "\n").warnings_with("--column exercise=") ==
              "exercise ignored-column");
    }
    const Reading names =
        read("strike,Issuer,Rating\n90,American Express,A\n91,Anglo American,B\n");
    CHECK(names.exercises() == "european european");
    CHECK(names.warnings_with("exercise").empty());
}

TEST_CASE("a sale is never taken for a purchase in silence") {
    CHECK(read("Direction,Qty\nWritten,5\nPurchased,5\n").option(0).quantity == -5);
    CHECK(read("Trans Code,Qty\nSell,5\nBuy,5\n").option(0).quantity == -5);
    CHECK(read("Action,Qty\nSOLD TO DESK,5\nBOUGHT FROM DESK,5\n").faults() ==
          "2 side not-allowed; 3 side not-allowed");
    CHECK(read("strike,Type,Qty\n90,Short,10\n91,Margin,10\n").warnings_with("speaks of a sale") ==
          "side ignored-column");
}

TEST_CASE("an ignored column with a missing field among its words draws a warning") {
    CHECK(read("strike,Open Qty\n90,-10\n").warnings_with("--column quantity=") ==
          "quantity ignored-column");
    CHECK(read("strike,IV Mid\n90,0.3\n").warnings_with("--column vol=") == "vol ignored-column");
    CHECK(read("strike,Cont. Div. Yld\n90,0.03\n").warnings_with("--column dividend=") ==
          "dividend ignored-column");
    CHECK(read("Shares,Contracts\n400,0\n").warnings_with("quantity is read from") ==
          "quantity ignored-column");
    CHECK(read("strike,Last Trade Date,Open Interest\n90,2027-01-14,5\n")
              .warnings_with("ignored")
              .empty());
}

TEST_CASE("a two-digit year that may come first is refused") {
    check_refused("Expiry (yy/mm/dd)\n27/03/29\n", "expiry doubtful-unit",
                  "in a unit that it cannot have");
    check_refused("expiry\n27-03-29\n27-06-28\n", "date_order ambiguous", "--date-order dmy");
    CHECK_NOTHROW(read("expiry\n27-03-29\n", {{Field::date_order, "dmy"}}));
    CHECK_NOTHROW(read("expiry\n19-03-27\n"));
}

TEST_CASE("a day and month in another column do not settle the decimal mark") {
    check_refused("strike;Trade date\n4.400;14.01\n", "2 decimal ambiguous", "--decimal");
}

TEST_CASE("lines that are passed over, but may matter, draw a warning") {
    CHECK(read("ticker,spot,qty,vol\nA,50,1,0.2\nSUM,50,1000,\n").warnings_with("enough figures") ==
          "3 skipped-lines");
    CHECK(read("Rate,9%\nstrike,qty,vol\n90,1,0.2\n").warnings_with("a title") ==
          "1 skipped-lines");
}

TEST_CASE("a second table with other columns refuses the file") {
    check_refused("id,qty,strike\nA,10,130\nid,strike,qty\nB,130,10\n", "3 malformed",
                  "a second header");
}

TEST_CASE("an underlying that merely begins like its symbol's root contradicts it") {
    const auto faults = [](const std::string& root, const std::string& underlying) {
        return read("symbol,underlying\n" + root + "270319C00130000," + underlying + "\n").faults();
    };
    CHECK(faults("ACME", "A") == "2 underlying conflict");
    CHECK(faults("F", "FDX") == "2 underlying conflict");
    CHECK(faults("SPXW", "SPX").empty());
    CHECK(faults("ACME", "ACME US Equity").empty());
    CHECK(faults("BRKB", "BRK.B").empty());
}

}  // namespace
}  // namespace optmc::io::test
