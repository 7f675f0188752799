// Factor files and histories, as people save them.
#include <doctest/doctest.h>

#include <algorithm>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "io/risk/moves.hpp"
#include "io/series/dated_values.hpp"
#include "io/tables/read_lines.hpp"
#include "tests/io/tags.hpp"

namespace optmc::io::test {
namespace {

// Reads files for a book on some underlyings.
struct MovesReader {
    std::vector<std::string> underlyings{"AAA", "BBB"};
    Diagnostics diagnostics{};

    Factors factors(const std::string& text) {
        return read_factors(Source{"f.csv", text}, {.underlyings = underlyings}, diagnostics);
    }
    DatedHistory history(const std::string& text) {
        return read_history(Source{"h.csv", text}, {.underlyings = underlyings}, diagnostics);
    }
};

struct FileFault {
    const char* text;
    const char* tag;
    const char* words;
};

TEST_CASE("every layout of a factors file gives the same factors") {
    for (const std::string text : {
             "underlying,vol,drift,AAA,BBB\nAAA,0.2,0.041,1,-0.5\nBBB,0.3,0,-0.5,1\n",
             "BBB,drift,ticker,AAA,volatility\n-0.5,0.041,AAA,1,0.2\n1,0,BBB,-0.5,0.3\n",
             "Risk model\n\n;Vol (%);Drift;aaa;bbb\nAAA;20,0;4,1%;100%;-50%\nBBB;30;0;-0,5;1\n",
             "underlying,vol,drift,AAA,BBB\nAAA,20%,4.1%,1\nBBB,30%,0,-0.5,1\n",
             "underlying,vol,drift,AAA,BBB\nAAA,0.2,0.041,,-0.5\nBBB,0.3,0,,0.9999999999999998\n",
             R"([{"underlying": "AAA", "vol": 0.2, "drift": 0.041, "BBB": -0.5},
                 {"underlying": "BBB", "vol": 0.3, "drift": 0}])",
         }) {
        CAPTURE(text);
        MovesReader reader;
        const auto [factors, correlations] = reader.factors(text);
        REQUIRE(factors.size() == 2);
        CHECK(factors[0].underlying + factors[1].underlying == "AAABBB");
        CHECK(std::vector{factors[0].vol, factors[0].drift, factors[1].vol, factors[1].drift} ==
              std::vector{0.2, 0.041, 0.3, 0.0});
        CHECK(correlations == std::vector{1.0, -0.5, -0.5, 1.0});
        CHECK(reader.diagnostics.warnings.empty());
    }
}

TEST_CASE("a ticker is not taken for a header, a total or a number") {
    MovesReader reader{{"MU", "SUM", "7203"}};
    const auto [factors, correlations] = reader.factors(
        "underlying,vol,7203,MU,SUM\nMU,0.4,0.1,1,0.2\nSUM,0.3,0.3,0.2,1\n7203,0.2,1,0.1,0.3\n");
    CHECK(factors.at(0).drift == 0);
    CHECK(correlations == std::vector{1.0, 0.2, 0.1, 0.2, 1.0, 0.3, 0.1, 0.3, 1.0});
}

TEST_CASE("a fault in a factors file is named with its place") {
    for (const FileFault fault : std::vector<FileFault>{
             {"AAA,20,1,0\nBBB,30,0,1", "2 vol doubtful-unit",
              "line 2: column 'vol': 20 means 2000% a year"},
             {"AAA,0.2,1,0\nBBB,-0.3,0,1", "3 vol not-allowed",
              "line 3: column 'vol': '-0.3' is not allowed"},
             {"AAA,0.2,1,0\nBBB,,0,1", "3 vol missing", "line 3: column 'vol': missing"},
             {"AAA,0.2,1,51\nBBB,0.3,51,1", "3 correlation not-allowed",
              "line 3: column 'AAA': '51' is not allowed: use a corr"},
             {"AAA,0.2,0.04,0\nBBB,0.3,0,0.09", "2 correlation not-allowed",
              "'0.04' is not allowed: use 1 on the diagonal"},
             {"AAA,0.2,1,0.4\nBBB,0.3,0.5,1", "3 correlation conflict",
              "'BBB' with 'AAA' is 0.5, but 0.4 on line 2"},
             {"AAA,0.2,1,\nBBB,0.3,,1", "3 correlation missing",
              "line 3: the correlation of 'BBB' with 'AAA' is missing"},
             {"AAA,0.2,1,0\nAAA,0.3,0,1", "3 underlying repeated",
              "line 3: 'AAA' is also on line 2"},
             {"AAA,0.2,1,0\nBBB,0.3,1", "3 malformed", "line 3: 3 cells where the header has 4"},
             {"AAA,0.2,1,0\nBBC,0.3,0,1", "underlying missing",
              "no row for the book's underlying 'BBB' (it has 'BBC')"},
         }) {
        const std::string text = std::string{"underlying,vol,AAA,BBB\n"} + fault.text;
        check_error(error_of([&] { MovesReader{}.factors(text); }), fault.tag, fault.words);
    }
}

TEST_CASE("a misspelt drift column is not passed over in silence") {
    MovesReader reader{{"AAA"}};
    reader.factors("underlying,vol,drfit\nAAA,0.2,0.05\n");
    CHECK(tags_with(reader.diagnostics, "'drfit'") == "ignored-column");
}

TEST_CASE("every layout of a history gives the same closes, the oldest first") {
    for (const std::string text : {
             "date,AAA,BBB\n2027-01-12,1250.5,20\n2027-01-13,1260,21.25\n",
             ",BBB,CCC,AAA\n2027-01-13,21.25,#N/A,1260\n2027-01-12,20,,1250.5\n",
             "Kurse\r\nDatum;AAA;BBB\r\n13.01.2027;1.260;21,25\r\n12.01.2027;1.250,50;20\r\n",
             "Date,aaa Close,BBB (USD)\n1/12/2027,\"$1,250.50\",20\n1/13/2027,\"$1,260\",21.25\n",
         }) {
        CAPTURE(text);
        MovesReader reader;
        const auto [prices, dates, labels] = reader.history(text);
        CHECK(prices.underlyings == reader.underlyings);
        CHECK(prices.closes == std::vector{1250.5, 20.0, 1260.0, 21.25});
        CHECK(format_date(dates.at(0)) == "2027-01-12");
        CHECK(reader.diagnostics.warnings.empty());
    }
}

TEST_CASE("a book that names no underlying takes a history's only one, or its adjusted close") {
    MovesReader reader{{""}};
    CHECK(reader.history("date,AAA\n2027-01-12,5\n").prices.closes == std::vector{5.0});
    CHECK(reader.history("Date,Open,Close,Adj Close\n2027-01-12,7,6,5\n").prices.closes ==
          std::vector{5.0});
    check_error(error_of([&] { reader.history("date,AAA,BBB\n2027-01-12,5,6\n"); }),
                "underlying ambiguous", "give --underlying NAME");
}

TEST_CASE("a fault in a history is named with its place") {
    for (const FileFault fault : std::vector<FileFault>{
             {"2027-01-12,10,\n2027-01-13,NaN,20", "close missing",
              "for 'BBB' on 2027-01-12 (line 2), 'AAA' on 2027-01-13 (line 3)"},
             {"2027-01-12,10,20\n2027-01-12,11,21", "3 date repeated",
              "line 3: column 'date': 2027-01-12 is also on"},
             {"2027-01-12,10,20\n2027-02-30,11,21", "3 date not-allowed",
              "line 3: column 'date': '2027-02-30' is not"},
             {"2027-01-12,10,0", "2 close not-allowed",
              "line 2: column 'BBB': '0' is not allowed: use a closing price"},
             {"2027-01-12,1.5%,20", "2 close not-allowed", "column 'AAA': '1.5%' is not allowed"},
             {"2027-01-12,1,250.5,20", "2 malformed", "line 2: 4 cells where the header has 3"},
             {"01/02/2027,10,20\n02/02/2027,11,21", "2 date_order ambiguous", "give --date-order"},
         }) {
        const std::string text = std::string{"date,AAA,BBB\n"} + fault.text;
        check_error(error_of([&] { MovesReader{}.history(text); }), fault.tag, fault.words);
    }
}

TEST_CASE("dated values keep their gaps, their signs and their percentages") {
    const std::vector<std::string> names{"AAA", "BBB"};
    Diagnostics diagnostics;
    const DatedValues values = read_dated_values(
        read_lines({"v.csv", "date,name,level\n2027-06-01,BBB,25%\n2026-01-03,AAA,-1\n"},
                   diagnostics),
        {.names = names}, diagnostics);
    REQUIRE(values.dates.size() == 2);
    CHECK(format_date(values.dates[0]) == "2026-01-03");
    CHECK(values.at(0, 0).value == -1);
    CHECK(values.at(0, 0).line == 3);
    CHECK(values.at(0, 1).is_gap());
    CHECK(values.at(1, 0).is_gap());
    CHECK(values.at(1, 1).value == 0.25);
    CHECK(diagnostics.warnings.empty());
}

TEST_CASE("a damaged history is refused, or gives positive closes on rising dates") {
    const std::vector<std::string> samples{
        "Price,Close,Close,Low\nTicker,AAA,BBB,AAA\nDate,,,\n2027-01-12,5,6,4\n2027-01-13,7,8,4\n",
        "Date;Ticker;Close\n12.01.2027;AAA;5,5\n12.01.2027;BBB;6\n13.01.2027;AAA;7\nTotal;;18\n",
        "AAA,,BBB\n2027-01-12,5,2027-01-12,6\n2027-01-13,7,2027-01-14,8\n,,2027-01-15,9\n",
        ",2027-01-12,2027-01-13,2027-01-14\nAAA,5,6,7\nBBB,8,9,10\n",
        R"json([{"('Date', '')": 946684800000, "AAA (Close)": 5, "BBB.L": 6}, {"AAA (Close)": 7}])json"};
    constexpr std::string_view marks = ",,,;\n\n\"()'._- 0%A{}";
    std::mt19937 draw{1};
    for (int round = 0; round < 3000; ++round) {
        std::string text = samples[draw() % samples.size()];
        for (std::size_t edits = 1 + draw() % 4; edits > 0 && !text.empty(); --edits) {
            const std::size_t at = draw() % text.size();
            const std::size_t cut = draw() % 3 == 0 ? draw() % 30 : 0;
            text.replace(at, cut, draw() % 2, marks[draw() % marks.size()]);
        }
        CAPTURE(text);
        DatedHistory history;
        error_of([&] { history = MovesReader{}.history(text); });
        REQUIRE(history.prices.closes.size() == 2 * history.dates.size());
        REQUIRE(std::ranges::all_of(history.prices.closes, [](double close) { return close > 0; }));
        REQUIRE(std::ranges::is_sorted(history.dates, std::less_equal{}));
    }
}

TEST_CASE("missing days and a split draw warnings") {
    MovesReader reader;
    reader.history("date,AAA,BBB\n2027-01-12,10,20\n2027-01-13,10,10\n2027-01-25,10,10\n");
    CHECK(tags_with(reader.diagnostics, "line 4: a gap in the dates") == "4 date doubtful-history");
    CHECK(tags_with(reader.diagnostics, "'BBB' goes from 20 to 10 on 2027-01-13") ==
          "3 close doubtful-history");
}

}  // namespace
}  // namespace optmc::io::test
