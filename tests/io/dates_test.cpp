// Dates have one reading, and day counts follow their conventions.
#include "io/text/dates.hpp"

#include <doctest/doctest.h>

#include <string>

#include "io/infer/spelt_date.hpp"

using namespace optmc::io;
using namespace std::chrono;

TEST_CASE("a date with the year first is read") {
    for (const std::string text : {"2027-01-05", "2027/1/5", "2027.01.05", " 20270105 "}) {
        CAPTURE(text);
        CHECK((parse_date(text) == 2027y / January / 5));
    }
}

TEST_CASE("a date that is ambiguous or not in the calendar is refused") {
    for (const std::string text :
         {"03/04/2027", "27-01-15", "2027-02-29", "2100-02-29", "2027-13-01", "2027-01-00",
          "2027-01/15", "2027-01-15x", "2027-001-15", "2027-01-", "01152027", "today", ""}) {
        CAPTURE(text);
        CHECK_FALSE(parse_date(text).has_value());
    }
}

TEST_CASE("every day of a century reads back from its spelling") {
    for (sys_days day = 2000y / January / 1; day < sys_days{2100y / January / 1}; day += days{1}) {
        REQUIRE((parse_date(format_date(day)) == Date{day}));
    }
}

TEST_CASE("Unix time is read before 2001 and before 1970, in any unit") {
    for (const std::string text :
         {"946684800", "946684800.0", "946684800000", "946702800000000", "946684800000000000"}) {
        CHECK_MESSAGE((scan_date(text).day_first == 2000y / January / 1), text);
    }
    CHECK((scan_date("-252356400000").day_first == 1962y / January / 2));
    CHECK((scan_date("1893456000").day_first == 2030y / January / 1));
}

TEST_CASE("a date with its hour is not taken for Unix time") {
    for (const std::string text : {"2027031916", "2027031900", "1999123124", "202703191600",
                                   "202703200000", "20270319160000"}) {
        CHECK_MESSAGE(!is_date(text), text);
    }
}

TEST_CASE("actual day counts include a leap day") {
    CHECK(years_between(2028y / 1 / 1, 2029y / 1 / 1, DayCount::actual_365) == 366.0 / 365);
    CHECK(years_between(2027y / 1 / 15, 2027y / 6 / 18, DayCount::actual_360) == 154.0 / 360);
}

TEST_CASE("30/360 follows the bond basis at the ends of months") {
    const auto years = [](Date start, Date end) {
        return years_between(start, end, DayCount::thirty_360);
    };
    CHECK(years(2027y / 1 / 15, 2027y / 7 / 15) == 0.5);
    CHECK(years(2027y / 1 / 31, 2027y / 3 / 31) == 60.0 / 360);
    CHECK(years(2027y / 1 / 31, 2027y / 2 / 28) == 28.0 / 360);
    CHECK(years(2027y / 2 / 28, 2027y / 8 / 31) == 183.0 / 360);
}
