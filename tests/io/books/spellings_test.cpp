// Numbers, dates and option symbols, one cell at a time.
#include <doctest/doctest.h>

#include <chrono>
#include <string>

#include "io/infer/occ.hpp"
#include "io/infer/spelt_date.hpp"
#include "io/infer/spelt_number.hpp"

namespace optmc::io {
namespace {

using namespace std::chrono_literals;
using enum DecimalMark;

std::optional<double> number(const std::string& text, DecimalMark mark) {
    const auto spelt = scan_number(text);
    return spelt ? spelt->value(mark) : std::nullopt;
}

TEST_CASE("a number is read through its currency and thousands marks") {
    for (const std::string text : {"4210.5", "4,210.50", "$4,210.50", "4'210.50", "4 210.5 USD",
                                   "+4210.5", "4.2105E+03", "US$ 4,210.5"}) {
        CHECK_MESSAGE(number(text, point) == 4210.5, text);
        CHECK_MESSAGE(!number(text, comma), text);
    }
    for (const std::string text : {"4210,5", "4.210,50", "4\u00a0210,50\u00a0\u20ac",
                                   "4\u202f210,5", "EUR 4.210,50", "4,2105e3"}) {
        CHECK_MESSAGE(number(text, comma) == 4210.5, text);
        CHECK_MESSAGE(!number(text, point), text);
    }
    CHECK(number("12,34,567.5", point) == 1234567.5);
}

TEST_CASE("every way of writing a negative number keeps its sign") {
    for (const std::string text :
         {"-10", "(10)", "10-", "\u221210", "-$10", "$-10", "($10.00)", "$(10)", "( 10 )"}) {
        CHECK_MESSAGE(number(text, point) == -10, text);
    }
}

TEST_CASE("a mark before three digits has two readings, unless a zero or four digits lead") {
    CHECK(number("1,234", point) == 1234);
    CHECK(number("1,234", comma) == 1.234);
    CHECK(!number("0,234", point));
    CHECK(!number("1234.567", comma));
}

TEST_CASE("what only resembles a number is none") {
    for (const std::string text :
         {"1l2.5", "1,23,4", "1.2.3", "(-5)", "--5",       "5-5",        "1e",
          "NaN",   "inf",    "0x10",  "$",    ".",         "1 2",        "5%%",
          "$5%",   "130p",   "1.2K",  "(5",   "1,234e5.0", "19.03.2027", "about 5"}) {
        CHECK_MESSAGE(!is_number(text), text);
    }
}

TEST_CASE("the spellings of one day agree") {
    // 46465 and 1805414400 are Python's, counted from 1899-12-30 and 1970-01-01.
    for (const std::string text : {"2027-03-19",
                                   "2027/3/19",
                                   "20270319",
                                   "20270319.0",
                                   "2027-03-19 00:00:00",
                                   "2027-03-19T16:00:00.000Z",
                                   "2027-03-19 19:50:07+00:00",
                                   "Mar 19, 2027",
                                   "March 19th, 2027",
                                   "Fri Mar 19 2027",
                                   "Friday, 19 March 2027",
                                   "19-Mar-27",
                                   "19MAR27",
                                   "19. M\u00e4rz 2027",
                                   "Mar 19 '27",
                                   "2027-Mar-19",
                                   "46465",
                                   "46465.67",
                                   "1805414400",
                                   "1805414400000"}) {
        CHECK_MESSAGE(scan_date(text).day_first == 2027y / 3 / 19, text);
        CHECK_MESSAGE(scan_date(text).month_first == 2027y / 3 / 19, text);
    }
}

TEST_CASE("a date in figures has each reading that the calendar allows") {
    CHECK(scan_date("03/04/2027").day_first == 2027y / 4 / 3);
    CHECK(scan_date("03/04/2027").month_first == 2027y / 3 / 4);
    CHECK(scan_date("19.03.27").day_first == 2027y / 3 / 19);
    CHECK(!scan_date("19.03.27").month_first);
    CHECK(scan_date("3/19/2027 4:00 PM").month_first == 2027y / 3 / 19);
}

TEST_CASE("what only resembles a date is none") {
    for (const std::string text :
         {"2027-02-30", "Mar-27", "March 2027", "3/19", "13/13/2027", "0.5", "365", "270319",
          "1,12.27", "19 Foo 2027", "1/2/3/2027", "16:00", "-46465", "3/19/202"}) {
        CHECK_MESSAGE(!is_date(text), text);
    }
}

TEST_CASE("an OCC symbol gives its terms, however it is padded") {
    for (const std::string text : {"ACME  270618P00112500", "ACME270618P00112500",
                                   "O:ACME270618P00112500", "-ACME270618P112.5"}) {
        const OccSymbol symbol = parse_occ(text).value_or(OccSymbol{});
        CHECK(symbol.root == "ACME");
        CHECK(symbol.expiry == 2027y / 6 / 18);
        CHECK(symbol.type == OptionType::put);
        CHECK(symbol.strike == 112.5);
    }
    for (const std::string text : {"ACME", "270618P00112500", "ACME270618X00112500",
                                   "ACME270618P0011250", "TOOLONG270618P00112500"}) {
        CHECK_MESSAGE(!parse_occ(text), text);
    }
}

}  // namespace
}  // namespace optmc::io
