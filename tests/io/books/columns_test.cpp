// Which column is which field, and how its numbers and dates are spelt.
#include <string>

#include "tests/io/books/reading.hpp"

namespace optmc::io::test {
namespace {

TEST_CASE("headers are known by their aliases, in any case and spacing") {
    const Reading reading = read(
        "Trade ID,underlyingSymbol,PUT/CALL,Underlying Last Price,exercise_price,DTE,Mark IV,"
        "Risk-Free Rate,Div Rate,Holding,Contract Size\nA,X,pe,101,99,73,0.3,0.02,0.01,-4,50\n");
    const Position& option = reading.option(0);
    CHECK(reading.book.id(0) == "A");
    CHECK(reading.book.underlyings.at(0) == "X");
    CHECK(option.type == OptionType::put);
    CHECK(std::vector{option.spot, option.strike, option.maturity, option.vol, option.rate,
                      option.dividend, option.quantity, option.multiplier} ==
          std::vector<double>{101, 99, 0.2, 0.3, 0.02, 0.01, -4, 50});
}

TEST_CASE("values settle a misleading header") {
    CHECK(read("Vol,IV\n1,0.3\n2,0.4\n").option(0).vol == 0.3);
    CHECK(read("Underlying,strike\n125.5,130\n").option(0).spot == 125.5);
    CHECK(read("Underlying,spot\n7203,2500\n").book.underlyings.at(0) == "7203");
    CHECK(read("Underlying\n7203\n", {}, "underlying,spot\n7203,2500\n").option(0).spot == 2500);
    CHECK(read("maturity\n2027-03-29\n").option(0).maturity == 0.2);
    CHECK(read("Maturity (days)\n73\n").option(0).maturity == 0.2);
    CHECK(read("Type,Right\nOption,P\n").option(0).type == OptionType::put);
    CHECK(read("Side,Qty\nput,2\n").option(0).type == OptionType::put);
    CHECK(read("Price,CurrentPrice,strike\n3.5,3.5,130\n").option(0).spot == 100);
}

TEST_CASE("what values cannot settle is asked for, and --column answers") {
    check_refused("IV,sigma\n0.2,0.3\n", "vol ambiguous",
                  "--column vol='IV' or --column vol='sigma'");
    check_refused("Underlying\n7203\n", "underlying ambiguous", "--column underlying=");
    check_refused("Strike (%)\n105\n", "strike doubtful-unit", "--column strike=");
    check_refused("Maturity (months)\n6\n", "maturity doubtful-unit", "--column maturity=");
    check_refused("IV,strike,iv\n0.2,1,0.3\n", "repeated", "repeated header 'iv'");
    check_refused("strike\n1\n", "column missing", "no column 'Sigma'",
                  {{Field::column, "vol=Sigma"}});
    check_refused("strike\n1\n", "column not-allowed", "'colour=x' is not allowed",
                  {{Field::column, "colour=x"}});
    const Flags named{{Field::column, "vol=Sigma"}, {Field::column, "spot=Px, mid"}};
    const Position option = read("IV;sigma;Px, mid\n0.2;0.3;7\n", named).option(0);
    CHECK(option.vol == 0.3);
    CHECK(option.spot == 7);
    CHECK(read("Vol,strike\n300,1\n", {{Field::column, "vol="}}).option(0).vol == 0.2);
}

TEST_CASE("a near miss draws a hint, and other unknown columns none") {
    const Reading reading = read("strike,divdend,Volume,Bid,Delta,Theta,Rho\n1,0.02,5,1,1,1,1\n");
    CHECK(reading.warnings_with("--column dividend='divdend'") == "dividend ignored-column");
    CHECK(reading.warnings_with("is ignored") == "dividend ignored-column");
}

TEST_CASE("an American option is read under any header") {
    for (const std::string header : {"exercise", "Style", "Option Type", "Ausuebung"}) {
        CHECK(read("strike," + header + "\n1,European\n1,American\n").exercises() ==
              "european american");
    }
    CHECK(read("strike,style\n1,E\n1,A\n1,Bermudan\n", {{Field::steps, "4"}}).exercises() ==
          "european american bermudan");
    CHECK(read("strike,is_american\n1,true\n1,FALSE\n1,1\n1,0\n").exercises() ==
          "american european american european");
}

TEST_CASE("one cell may give the exercise and the type") {
    for (const std::string header : {"type", "Style", "Product"}) {
        const Reading reading = read(header + ",strike\nEuropean Call,1\nAmerican Put,1\n");
        CHECK(reading.exercises() == "european american");
        CHECK(reading.option(1).type == OptionType::put);
    }
    CHECK(read("type,Style\ncall,American Call\ncall,American Put\n").faults() ==
          "3 exercise conflict");
    CHECK(read("a,b\nAmerican Put,E\n", {{Field::column, "type=a"}, {Field::column, "exercise=b"}})
              .faults() == "2 exercise conflict");
}

TEST_CASE("a decimal mark comes from the column, then from the file, then from the flag") {
    CHECK(read("strike\n\"1,234\"\n5.5\n").option(0).strike == 1234);
    CHECK(read("strike;id\n1,234;a\n5,5;b\n").option(0).strike == 1.234);
    CHECK(read("strike;Last\n4.400;3,46\n").option(0).strike == 4400);
    CHECK(read("strike,id\n4.400,a\n").option(0).strike == 4.4);
    check_refused("strike;id\n4.400;1.1\n", "2 decimal ambiguous",
                  "--decimal point or --decimal comma");
    check_refused("strike,id\n\"1,234\",a\n", "2 decimal ambiguous",
                  "--decimal point or --decimal comma");
    CHECK(read("strike;id\n4.400;a\n", {{Field::decimal, "comma"}}).option(0).strike == 4400);
    CHECK(read("strike;id\n1,5;a\n2,5;b\n3.5;c\n").faults() == "4 strike not-allowed");
}

TEST_CASE("a date order comes from the column, then from the file, then from the flag") {
    const auto days = [](const Reading& reading) { return reading.option(0).maturity; };
    const double to_march_4 = 48.0 / 365;
    const double to_april_3 = 78.0 / 365;
    CHECK(days(read("expiry\n03/04/2027\n3/19/2027\n")) == to_march_4);
    CHECK(days(read("expiry,traded\n03/04/2027,14/01/2027\n")) == to_april_3);
    CHECK(days(read("expiry,symbol\n03/04/2027,X270403C00001000\n")) == to_april_3);
    CHECK(days(read("Expiry (mm/dd/yyyy)\n03/04/2027\n")) == to_march_4);
    CHECK(days(read("expiry\n03/04/2027\n", {{Field::date_order, "dmy"}})) == to_april_3);
    check_refused("expiry\n03/04/2027\n", "2 date_order ambiguous",
                  "--date-order dmy or --date-order mdy");
    CHECK(read("expiry\n3/19/2027\n3/20/2027\n21/3/2027\n").faults() == "4 expiry not-allowed");
}

TEST_CASE("a percentage is the same double as its fraction, wherever its unit is stated") {
    for (const std::string text : {"rate\n4.1%\n", "Rate (%)\n4.1\n", "rate_pct\n4.1\n",
                                   "Rate in %\n4.1%\n", "rate [bp]\n410\n", "rate;id\n4,1 %;a\n"}) {
        CHECK_MESSAGE(read(text).option(0).rate == 0.041, text);
    }
    CHECK(read("rate\n4.1\n", {{Field::rate_unit, "percent"}}).option(0).rate == 0.041);
}

TEST_CASE("a size that suggests percent warns, or refuses the whole column") {
    CHECK(read("vol\n2.5\n3.5\n").warnings_with("lines 2 and 3") == "2 vol doubtful-unit");
    CHECK(read("vol\n25%\n1.5\n").warnings_with("no % sign") == "3 vol doubtful-unit");
    CHECK(read("Vol (%)\n0.25\n").warnings_with("1% or less") == "2 vol doubtful-unit");
    CHECK(read("T\n90\n").warnings_with("--column days=") == "2 maturity doubtful-unit");
    check_refused("vol\n0.2\n16\n", "3 vol doubtful-unit", "--vol-unit percent");
    check_refused("dividend\n0.01\n1\n", "3 dividend doubtful-unit", "--rate-unit percent");
    CHECK(read("vol\n16\n", {{Field::vol_unit, "fraction"}}).option(0).vol == 16);
    CHECK(read("strike,dividend,quantity\n105%,$0.12,$50\n").faults() ==
          "2 strike not-allowed; 2 dividend not-allowed; 2 quantity not-allowed");
}

}  // namespace
}  // namespace optmc::io::test
