// A book that is read, but may be priced wrongly, draws one warning that names its trades.
#include "io/text/fault_group.hpp"
#include "tests/io/books/reading.hpp"

namespace optmc::io::test {
namespace {

TEST_CASE("strikes or barriers in another unit than the spot draw a warning") {
    const auto scale = [](const std::string& rows, const std::string& words) {
        return read("underlying,spot,strike\n" + rows).warnings_with(words);
    };
    CHECK(scale("A,2000,2050000\nA,2000,1900000\n", "about 1,000 times") ==
          "2 strike doubtful-unit");
    CHECK(scale("A,50,55\nA,50,4500\n", "about 100 times") == "3 strike doubtful-unit");
    CHECK(scale("A,5000,48\n", "about 1/100 of") == "2 strike doubtful-unit");
    CHECK(scale("A,50,50\nB,500,4900\nB,500,5200\n", "about 10 times") == "3 strike doubtful-unit");
    CHECK(scale("A,100,5\nA,100,100\nA,100,900\nB,10,45\n", "the spot").empty());
    CHECK(scale("A,100,100\nA,100,0\n", "strike is 0") == "3 strike assumed");
    CHECK(read("model,spot,strike\nbachelier,0.01,5\n").warnings_with("one unit").empty());
    CHECK(read("payoff,barrier,barrier_type,monitoring\nbarrier,1.2,down-in,continuous\n")
              .warnings_with("about 1/100 of") == "2 barrier doubtful-unit");
}

TEST_CASE("an unread column that would change a price draws a warning, unless it says nothing") {
    for (const std::string header :
         {"Average So Far", "avg_to_date", "RunningAverage", "Fixings Done", "Knocked In",
          "knocked_out", "Barrier Hit", "KO Level", "KI", "Lower Barrier", "payout", "Cash Amount",
          "borrow", "Borrow Rate (%)", "Repo", "Max So Far", "Rebate", "Div Amount", "FX Rate"}) {
        const auto warnings = [&](const std::string& cell) {
            return read(fmt::format("strike,barrier,{}\n90,80,{}\n", header, cell))
                .warnings_with("'" + header + "' is ignored, but may change a price");
        };
        CHECK_MESSAGE(warnings("1.5") == "ignored-column", header);
        CHECK_MESSAGE(warnings("yes") == "ignored-column", header);
        CHECK_MESSAGE((warnings("0.00") + warnings("No") + warnings("")).empty(), header);
    }
    CHECK(read("strike,KO Level\n90,120\n").warnings_with("--column barrier='KO Level'") ==
          "barrier ignored-column");
    CHECK(read("barrier,Status\n80,Knocked out\n").warnings_with("a barrier's past") ==
          "ignored-column");
    CHECK(read("payoff,Avg Price\nvanilla,97\n").warnings_with("an Asian's past") ==
          "ignored-column");
}

TEST_CASE("a statement's usual columns are listed as unread, with no warning") {
    const Reading reading = read(
        "underlying,Avg Cost,Average Price,Market Cap,52 Week High,Realized P/L,Currency,\n"
        "X,1,2,3,4,5,USD,6\nX,1,2,3,4,5,usd,6\n",
        {}, "underlying,spot,Sector\nX,100,Steel\n");
    CHECK(reading.warnings_with("column").empty());
    CHECK(reading.book.unread_columns.size() == 7);
    CHECK(reading.book.unread_columns.back() == "column 8, with no header");
    CHECK(reading.book.unread_market_columns == std::vector<std::string>{"Sector"});
}

TEST_CASE("several currencies draw a warning, wherever they are written") {
    const std::string tag = "currency several-currencies";
    for (const std::string text :
         {"strike,Currency\n90,USD\n90,EUR\n", "strike,Trade Ccy\n90,GBP\n90,GBp\n",
          "strike,Unit\n90,USD\n90,JPY\n", "strike\n$90\n90 \u20ac\n"}) {
        CHECK_MESSAGE(read(text).warnings_with("currencies") == tag, text);
    }
    CHECK(read("strike,Base Ccy,Ccy\n$90,EUR,USD\nUSD 90,EUR,USD\n")
              .warnings_with("currencies")
              .empty());
    const std::string quotes = "underlying,spot,currency\nX,100,USD\nY,100,USD\nZ,100,EUR\n";
    CHECK(read("underlying\nX\nY\n", {}, quotes).warnings_with("currencies").empty());
    CHECK(read("underlying\nX\nZ\n", {}, quotes).warnings_with("currencies") == tag);
}

TEST_CASE("a large dividend with no unit may be cash") {
    for (const std::string text : {"Dividend\n0.24\n", "Div\n0.1\n", "dividend\n0.75\n"}) {
        CHECK_MESSAGE(read(text).warnings_with("may be cash") == "2 dividend doubtful-unit", text);
    }
    check_refused("Dividend\n1.2\n", "2 dividend doubtful-unit", "may be cash");
    CHECK(read("underlying\nX\n", {}, "underlying,Dividend\nX,0.24\n").warnings_with("cash") ==
          "2 dividend doubtful-unit");
    for (const std::string text :
         {"Dividend\n24%\n", "Dividend Yield\n0.24\n", "dividend\n0.04\n"}) {
        CHECK_MESSAGE(read(text).warnings_with("dividend").empty(), text);
    }
}

TEST_CASE("a warning about many rows counts them, and names the first ids") {
    std::string text = "id,vol,spot\nfine,0.2,100\n";
    for (int row = 1; row <= 2500; ++row) text += fmt::format("T{},2.5,\n", row);
    CHECK(read(text).warnings_with("(2,500 rows, first ids 'T1', 'T2', 'T3')") ==
          "3 vol doubtful-unit; 3 spot assumed");
}

TEST_CASE("bad rows are told once for each cause, whatever their values") {
    std::string text = "id,strike,expiry\n";
    for (int row = 1; row <= 190; ++row) {
        text += fmt::format("A{0},it's {1},2027-03-19\nB{0},90,{2}-03-19\n", row,
                            std::string(row % 7, 'x'), 1900 + row / 2);
    }
    text += "C,90,soon\nD,90,later\n";
    const Reading reading = read(text);
    const std::vector<std::string> told = bad_rows_by_kind(reading.book.errors, Spelling::flags);
    CHECK(reading.book.errors.size() == 382);
    REQUIRE(told.size() == 4);
    CHECK(told[0].starts_with("book, lines 2, 4, 6 and 187 more: for the first, column 'strike'"));
    CHECK(told[0].ends_with("(190 rows, first ids 'A1', 'A2', 'A3')"));
    CHECK(contains(told[1], "is in the past"));
    CHECK(told[1].ends_with("(190 rows, first ids 'B1', 'B2', 'B3')"));
    CHECK(told[2].starts_with("book, line 382: column 'expiry': 'soon'"));
    CHECK(told[3].ends_with("(id 'D')"));
}

}  // namespace
}  // namespace optmc::io::test
