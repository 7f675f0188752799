// Rows, the market file and flags combine into the right positions.
#include <string>

#include "tests/io/books/reading.hpp"

namespace optmc::io::test {
namespace {

const std::string market = "underlying,spot,multiplier\nX,50,10\nY,,10\n";

TEST_CASE("a value comes from the row, else the market file, else the flag") {
    const Reading reading = read("underlying,spot\nX,7\nX,\nY,N/A\nZ,--\n", {}, market);
    CHECK(reading.option(0).spot == 7);
    CHECK(reading.option(1).spot == 50);
    CHECK(reading.option(2).spot == 100);
    CHECK(reading.option(3).spot == 100);
    CHECK(reading.warnings_with("lines 3, 4 and 5: column 'spot': 3 cells are missing") ==
          "3 spot assumed");
    CHECK(reading.warnings_with("line 5: the underlying is not in market, first 'Z'") ==
          "5 underlying assumed");
}

TEST_CASE("a missing quantity or a spreadsheet's error never falls back") {
    CHECK(read("id,quantity\na,\nb,-\n", {{Field::quantity, "5"}}).faults() ==
          "2 quantity missing; 3 quantity missing");
    CHECK(read("underlying,vol\nX,#N/A\nX,#DIV/0!\n#REF!,0.2\nX,NaN\n").faults() ==
          "2 vol not-allowed; 3 vol not-allowed; 4 underlying not-allowed; 5 vol not-allowed");
}

TEST_CASE("a term that nothing gives is one refusal, and one that a row lacks is a bad row") {
    const Flags flags{{Field::type, "put"}, {Field::days, "9"}, {Field::vol, "0.2"}};
    const std::string book = "underlying,strike\nx,1\nA-B,1\n";
    check_error(error_of([&] { read_bare(book, flags, market); }), "rate missing", "give --rate");
    Flags with_rate = flags;
    with_rate.emplace_back(Field::rate, "0");
    const Reading reading = read_bare(book, with_rate, "underlying,spot\nX,50\nA_B,9\n");
    REQUIRE(reading.faults() == "3 spot missing");
    CHECK(contains(reading.book.errors[0].message.text,
                   "no row for the underlying 'A-B' (it has 'A_B')"));
}

TEST_CASE("a market file is refused for any bad or repeated row") {
    check_refused("strike\n1\n", "4 underlying repeated",
                  "market, line 4: column 'underlying': 'X' is repeated", {}, market + "X,51,10\n");
    check_refused("strike\n1\n", "4 spot not-allowed", "market, line 4: column 'spot': 'n'", {},
                  market + "Z,n,10\n");
    check_refused("strike\n1\n", "underlying missing", "no column is underlying", {}, "spot\n1\n");
}

TEST_CASE("--decimal describes the book, and leaves a market file its own plain spelling") {
    const Reading reading = read("underlying;strike\nX;4.400\n", {{Field::decimal, "comma"}},
                                 "symbol,price\nX,4210.5\n");
    CHECK(reading.option(0).strike == 4400);
    CHECK(reading.option(0).spot == 4210.5);
}

TEST_CASE("expiry beats days and maturity, with a warning past a day's difference") {
    const Reading reading =
        read("expiry,days,maturity\n2027-03-29,74,0.2\n2027-03-29,75,\n,73,0.5\n,,0.2\n");
    for (const Position& option : reading.book.options.unpacked()) {
        CHECK(option.maturity == 0.2);
    }
    CHECK(reading.book.options.size() == 4);
    CHECK(reading.warnings_with("lines 3 and 4: expiry, days and maturity differ") ==
          "3 maturity conflict");
    CHECK(reading.warnings_with("missing").empty());
    CHECK(read("expiry,day count\n2027-04-15,Actual/360\n").option(0).maturity == 0.25);
    CHECK(read("expiry\n2027-01-14\n").faults() == "2 expiry not-allowed");
}

TEST_CASE("an OCC symbol implies a multiplier of 100, and a warning about exercise") {
    const std::string book = "Ticker,multiplier\nX270329P00112500,\nX270329P00112500,10\n";
    const Reading reading = read(book);
    CHECK(reading.option(0).type == OptionType::put);
    CHECK(reading.option(0).strike == 112.5);
    CHECK(reading.option(0).maturity == 0.2);
    CHECK(reading.option(0).multiplier == 100);
    CHECK(reading.option(1).multiplier == 10);
    CHECK(reading.book.underlyings == std::vector<std::string>{"X"});
    CHECK(reading.warnings_with("may be American") == "2 exercise assumed");
    CHECK(reading.warnings_with("line 3: an id is repeated") == "3 id repeated");
    CHECK(read(book, {{Field::exercise, "european"}}).warnings_with("American").empty());
}

TEST_CASE("a damaged symbol does not lose its multiplier unnoticed") {
    const std::string book = "Security\nX270329P00112500\nX270329P0011250\n";
    CHECK(read(book).warnings_with("line 3: no OCC symbol") == "3 multiplier assumed");
    const Flags market_terms{{Field::spot, "1"},
                             {Field::vol, "1"},
                             {Field::rate, "0"},
                             {Field::valuation_date, "2027-01-15"}};
    check_error(read_bare(book, market_terms).book.errors.at(0), "3 type missing",
                "not an OCC symbol");
}

TEST_CASE("a column that contradicts its OCC symbol is a bad row") {
    std::string book = "symbol,underlying,type,strike,expiry\n";
    for (const char* rest :
         {"^SPX,put,5,2027-03-29", "NDX,put,5,2027-03-29", "SPX,call,5,2027-03-29",
          "SPX,put,6,2027-03-29", "SPX,put,5,2027-03-30", "SPX,stock,,"}) {
        book.append("SPXW270329P00005000,").append(rest).append("\n");
    }
    CHECK(read(book + "SPXW270230P00005000,,,,\n").faults() ==
          "3 underlying conflict; 4 type conflict; 5 strike conflict; 6 expiry conflict; "
          "7 type conflict; 8 symbol not-allowed");
}

TEST_CASE("a side gives the quantity its sign") {
    const Reading reading = read("Buy/Sell,Qty\nSell,3\nS,-3\nBuy,3\nBuy,-3\nhold,3\n,3\n");
    CHECK(reading.option(0).quantity == -3);
    CHECK(reading.option(1).quantity == -3);
    CHECK(reading.option(2).quantity == 3);
    CHECK(reading.faults() == "5 side conflict; 6 side not-allowed; 7 side not-allowed");
    CHECK(read("Position,strike\nShort,1\n").option(0).quantity == -1);
}

TEST_CASE("a stock needs a spot and a quantity, and takes a multiplier from its row alone") {
    const Reading reading = read_bare(
        "underlying,type,quantity,vol,multiplier\nX,stock,4,#N/A,\nX,Equity,5,,2\nX,bond,1,,\n",
        {{Field::multiplier, "100"}}, market);
    REQUIRE(reading.book.stocks.size() == 2);
    CHECK(reading.book.stocks[0].spot == 50);
    CHECK(reading.book.stocks[0].multiplier == 1);
    CHECK(reading.book.stocks[1].multiplier == 2);
    CHECK(reading.faults() == "4 type not-allowed");
    CHECK(reading.warnings_with("--multiplier is used by no position") == "multiplier unused");
}

TEST_CASE("a flag, a column or a cell that is not used draws a warning") {
    const Reading reading = read(
        "model,strike,foreign_rate,dividend\nblack76,1,0.01,0.02\n"
        "Black-Scholes,1,0.01,0.02\n");
    CHECK(reading.option(0).dividend == 0);
    CHECK(reading.option(1).dividend == 0.02);
    CHECK(reading.warnings_with("--strike is used by no position") == "strike unused");
    CHECK(reading.warnings_with("column 'foreign_rate' is used by no position") ==
          "foreign_rate unused");
    CHECK(reading.warnings_with("line 2: column 'dividend': not used") == "2 dividend unused");
    CHECK(reading.warnings_with("--spot").empty());
}

TEST_CASE("a diagnostic about a row has its file and its id") {
    const Reading reading = read("id,strike,vol\nA,1,0.2\nB,x,0.2\nC,1,2.5\n");
    const Diagnostic& error = reading.book.errors.at(0);
    CHECK(std::vector{error.file, error.id} == std::vector<std::string>{"book", "B"});
    const Diagnostic& warning = reading.diagnostics.warnings.at(0);
    CHECK(tag_of(warning) == "4 vol doubtful-unit");
    CHECK(std::vector{warning.file, warning.id} == std::vector<std::string>{"book", "C"});
    const std::string one_line = R"([{"id": "A", "vol": 0.2}, {"id": "C", "vol": 2.5}])";
    CHECK(read(one_line).diagnostics.warnings.at(0).id == "C");
}

TEST_CASE("a field is worded as a flag or by its name, and the user's own text is left alone") {
    const Diagnostic error = error_of(
        [] { read("strike\n1\n", {}, "underlying;spot\nA;1,5\nB;2,5\nC; --vol\nD;3.5\n"); });
    CHECK(contains(worded(error, Spelling::flags), "; market, line 5: column 'spot': '3.5'"));
    CHECK(worded(error, Spelling::flags).ends_with("decimal commas (see --decimal)"));
    CHECK(worded(error, Spelling::names).ends_with("decimal commas (see decimal)"));
    CHECK(worded(error, Spelling::names).starts_with("market, line 4: column 'spot': '--vol'"));
}

}  // namespace
}  // namespace optmc::io::test
