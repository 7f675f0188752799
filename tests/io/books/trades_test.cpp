// Books whose rows have contracts, terms, dates or several underlyings.
#include <cmath>
#include <map>
#include <random>

#include "io/market/correlations.hpp"
#include "tests/io/books/reading.hpp"

namespace optmc::io::test {
namespace {

using Numbers = std::vector<double>;
using Named = std::map<std::string, Numbers>;

const std::string three_assets =
    "underlying,spot,vol,dividend\nA,100,0.2,0.01\nB,50,0.3,\nC,20,,\n";

// `quotes` and `matrix` are the texts of those files.
Reading read_trades(const std::string& text, Flags flags = {}, const std::string& quotes = "",
                    const std::string& matrix = "") {
    flags.insert(flags.end(), {{Field::rate, "4%"}, {Field::maturity, "2"}});
    flags.emplace_back(Field::valuation_date, "2027-01-15");
    if (quotes.empty()) flags.insert(flags.end(), {{Field::spot, "100"}, {Field::vol, "0.2"}});
    Reading reading;
    const BookOptions options = options_of(flags, reading.diagnostics);
    Market rows =
        quotes.empty() ? Market{} : read_market({"market", quotes}, options, reading.diagnostics);
    if (matrix.empty()) {
        rows.correlation = 0.5;
    } else {
        add_correlations(Source{"matrix", matrix}, {}, rows, reading.diagnostics);
    }
    reading.book = read_book(Source{"book", text}, rows, options, reading.diagnostics);
    return reading;
}

// The flag for a contract that declares these and reads `names`.
Flags contract_with(const std::string& declarations, const std::string& names) {
    return {{Field::contract, fmt::format("{}\non expiry:\n    pay {}\n", declarations, names)}};
}

const DatedTrade& trade_in(const Reading& reading, std::size_t entry) {
    REQUIRE_MESSAGE(reading.book.trade(entry) != nullptr, reading.faults());
    return *reading.book.trade(entry);
}

TEST_CASE("a term takes numbers, percentages and lists from its column, else from the flag") {
    Flags flags = contract_with("terms coupon, levels, bonus = 1", "coupon + sum(levels) + bonus");
    flags.emplace_back(Field::term, "coupon=3%");
    const Reading reading = read_trades("Coupon,Levels (%)\n4.1%,90;80\n,70\n", flags);
    CHECK(trade_in(reading, 0).terms == Named{{"coupon", {0.041}}, {"levels", {0.9, 0.8}}});
    CHECK(trade_in(reading, 1).terms == Named{{"coupon", {0.03}}, {"levels", {0.7}}});
    CHECK(reading.book.unread_columns.empty());
    CHECK(reading.warnings_with("column").empty());
}

TEST_CASE("a term wins over an alias, which keeps its meaning in the other rows") {
    const Reading reading =
        read_trades("payoff,type,K,sigma,vol\n,,7,8,0.3\nvanilla,call,95,,0.4\n",
                    contract_with("terms K, sigma", "K + sigma"));
    CHECK(trade_in(reading, 0).terms == Named{{"K", {7}}, {"sigma", {8}}});
    CHECK(std::isnan(reading.option(0).strike));
    CHECK(reading.option(0).vol == 0.3);
    CHECK(reading.book.trade(1) == nullptr);
    CHECK(reading.option(1).strike == 95);
    CHECK(reading.option(1).vol == 0.4);
}

TEST_CASE("the columns of trades change nothing in a book of plain positions") {
    const Reading reading = read("contract,Start,Dates,weights,initial\nT1,2020-01-01,soon,x,y\n");
    REQUIRE(reading.faults().empty());
    CHECK(reading.book.trades.empty());
    CHECK(reading.book.id(0) == "T1");
    CHECK(reading.book.unread_columns.size() == 4);
}

TEST_CASE("type and strike are needed only by the contracts that use them") {
    const Reading reading = read_trades(
        "payoff,steps,vol_strike\nvariance-swap,4,20%\naverage-strike,4,\nvariance-swap,4,\n");
    CHECK(reading.faults() == "3 type missing; 4 vol_strike missing");
    CHECK(trade_in(reading, 0).terms.at("vol_strike") == Numbers{0.2});
}

TEST_CASE("dates are counted as an expiry is, in the order that their column shows") {
    const Reading reading = read_trades(
        "payoff,vol_strike,day_count,dates\n"
        "variance-swap,0.2,act/360,03/04/2027;25/04/2027\nvariance-swap,0.2,,0.5;2028-01-15\n");
    CHECK(trade_in(reading, 0).dates == Numbers{78.0 / 360, 100.0 / 360});
    CHECK(trade_in(reading, 1).dates == Numbers{0.5, 1});
    check_error(
        error_of([] {
            read_trades("payoff,vol_strike,dates\nvariance-swap,0.2,03/04/2027;05/06/2027\n");
        }),
        "2 date_order ambiguous", "column 'dates'");
}

TEST_CASE("a row's dates replace the flag's steps, and its steps the flag's dates") {
    const std::string book =
        "payoff,type,strike,steps,dates\nasian,call,90,,1;2\nasian,call,90,3,\n";
    for (const Flags& flags : {Flags{{Field::steps, "5"}}, Flags{{Field::dates, "0.5"}}}) {
        const Reading reading = read_trades(book, flags);
        CHECK(trade_in(reading, 0).dates == Numbers{1, 2});
        CHECK(!reading.option(0).steps);
        CHECK(reading.book.trade(1) == nullptr);
        CHECK(reading.option(1).steps == 3);
    }
}

TEST_CASE(
    "a row is refused for a missing fixing, for a bad list, and for what the engine would refuse") {
    const Reading reading = read_trades(
        "payoff,vol_strike,start,dates,steps,frequency\n"
        "variance-swap,0.2,2027-01-15,1;2,,\n"
        "variance-swap,0.2,2026-06-17,1;2,,\n"
        "variance-swap,0.2,2027-06-17,1;2,,\n"
        "variance-swap,0.2,,2027-01-15;2028-01-14,,\n"
        "variance-swap,0.2,,1;;2,,\n"
        "variance-swap,0.2,,\"1,2\",,\n"
        "variance-swap,0.2,,2;1,,\n"
        "variance-swap,0.2,,1;2,2,\n"
        "variance-swap,0.2,,,2,monthly\n"
        "variance-swap,#N/A,,,2,\n");
    CHECK(reading.faults() ==
          "3 fixings missing; 6 dates not-allowed; 7 dates not-allowed; 8 dates not-allowed; "
          "9 dates conflict; 11 vol_strike not-allowed");
    CHECK(reading.book.options.size() == 4);
    CHECK(reading.book.trades.size() == 4);
}

TEST_CASE("a cell that would change a trade's price is not misread, nor dropped in silence") {
    const std::string asian = "payoff,type,strike,dates\nasian,call,100,";
    CHECK(read_trades(asian + "\"1,2\"\n").faults() == "2 dates not-allowed");
    CHECK(trade_in(read_trades(asian + "\"0,5;1,5\"\n"), 0).dates == std::vector{0.5, 1.5});

    const auto basket_with = [](const std::string& title, const std::string& cell) {
        return read_trades(fmt::format(
            "payoff,type,strike,underlyings,{}\nbasket,call,100,A;B,{}\n", title, cell));
    };
    CHECK(basket_with("correlation", "-0.9").faults() == "2 correlation not-allowed");
    CHECK(basket_with("Basket Weighting", "0.9;0.1").warnings_with("if it is weights") ==
          "weights ignored-column");
}

TEST_CASE("a term's flag that no contract has is refused, and a misspelt or idle cell warns") {
    const std::string book = "payoff,steps,vol_strike,periods_per_yaer\nvariance-swap,4,0.2,52\n";
    check_error(error_of([&] {
                    read_trades(book, {{Field::term, "vol_strik=1"}});
                }),
                "term unused", "did you mean vol_strike?");
    CHECK(read_trades(book).warnings_with("if it is periods_per_year") ==
          "periods_per_year ignored-column");
    CHECK(read_trades(
              "payoff,type,steps,vol_strike\nvariance-swap,,4,0.2\naverage-strike,put,4,0.3\n")
              .warnings_with("not used") == "3 vol_strike unused");
}

TEST_CASE("each underlying takes its terms from the market, else from the flag") {
    const Reading reading =
        read_trades("payoff,type,strike,underlyings,weights\nbasket,call,60,c;A,60%;0.4\n",
                    {{Field::vol, "45%"}}, three_assets);
    const DatedTrade& trade = trade_in(reading, 0);
    CHECK(trade.underlyings == std::vector<std::string>{"C", "A"});
    CHECK(trade.weights == Numbers{0.6, 0.4});
    CHECK(std::isnan(trade.position.spot));
    CHECK(std::isnan(trade.position.vol));
    const std::vector<Underlying>& assets = reading.book.market->underlyings;
    REQUIRE(assets.size() == 2);
    CHECK(Numbers{assets[0].spot, assets[0].vol, assets[0].dividend} == Numbers{100, 0.2, 0.01});
    CHECK(Numbers{assets[1].spot, assets[1].vol, assets[1].dividend} == Numbers{20, 0.45, 0});
    CHECK(reading.book.holding(0).underlying == "C;A");
    CHECK(reading.warnings_with("--vol").empty());
}

TEST_CASE("a row on several underlyings is refused if the market cannot serve it") {
    const Reading reading = read_trades(
        "payoff,underlyings,underlying,vol\nbasket,A;Z,,\nbasket,A;C,,\nbasket,A;B,,0.5\n"
        "basket,A;B,A,\nbasket,A;a,,\nvanilla,A;B,,\nvanilla,B,,\n",
        {{Field::type, "call"}, {Field::strike, "60"}}, three_assets);
    CHECK(reading.faults() ==
          "2 underlyings missing; 3 underlyings missing; 4 vol conflict; 5 underlyings conflict; "
          "6 underlyings not-allowed; 7 underlyings not-allowed");
    CHECK(reading.option(0).spot == 50);
}

TEST_CASE("the underlyings of a trade share one model, with their own fields") {
    const Reading reading = read_trades(
        "payoff,underlyings\nbest-of,H;G\nbest-of,H;L\n",
        {{Field::type, "put"}, {Field::strike, "9"}},
        "underlying,spot,vol,model,v0,kappa,theta,xi,rho\nH,10,,heston,0.04,2,0.05,0.3,-0.5\n"
        "G,11,,heston,0.09,1,0.06,0.4,-0.6\nL,12,0.2,,,,,,\n");
    CHECK(reading.faults() == "3 model conflict");
    CHECK(reading.option(0).model == Model::heston);
    const Underlying& first = reading.book.market->underlyings.at(0);
    CHECK(Numbers{first.v0, first.kappa, first.theta, first.xi, first.rho} ==
          Numbers{0.09, 1, 0.06, 0.4, -0.6});
}

TEST_CASE("a matrix of correlations may be whole or half, in any order and dialect") {
    const auto read_with = [](const std::string& matrix) {
        return read_trades("payoff,type,strike,underlyings\nbasket,call,60,A;B\n", {}, three_assets,
                           matrix);
    };
    for (const std::string matrix : {"underlying,A,B\nA,1,-0.25\nB,-0.25,1\n",
                                     ",A,B\nA,1\nB,-25%,1\n", "Ticker;b;a\na;-0,25;1\nb;1;\n",
                                     R"([{"name":"A","A":1,"B":-0.25},{"name":"B","B":1}])"}) {
        CAPTURE(matrix);
        const Reading reading = read_with(matrix);
        REQUIRE(reading.faults().empty());
        CHECK(reading.book.market->correlations.underlyings == std::vector<std::string>{"A", "B"});
        CHECK(reading.book.market->correlations.values == Numbers{1, -0.25, -0.25, 1});
    }
    CHECK(read_with(",A,C\nA,1,0\nC,0,1\n").faults() == "2 correlations missing");
    const auto refused = [&](const std::string& matrix) {
        return error_of([&] { read_with(matrix); });
    };
    check_error(refused(",A,B\nA,1,0.2\nB,0.3,1\n"), "3 correlation conflict", "matrix, line 3");
    check_error(refused(",A,B\nA,0.04,0.01\nB,0.01,0.09\n"), "2 correlation not-allowed",
                "not covariances");
    check_error(refused("underlying,other,correlation\nA,B,0.5\nB,C,0.2\n"), "correlation missing",
                "a matrix");
    check_error(refused(",A,B,C\nA,1\nB,0.9,1\nC,-0.9,0.9,1\n"), "correlations not-allowed",
                "matrix: ");
}

TEST_CASE("random lists read the same from CSV, a decimal-comma CSV and JSON") {
    std::mt19937 random{14};
    const Flags flags = contract_with("terms levels", "sum(levels)");
    for (int round = 0; round < 40; ++round) {
        Numbers levels(1 + random() % 5);
        for (double& level : levels) level = (static_cast<double>(random() % 400'000) - 1e5) / 1000;
        const std::string cell = fmt::to_string(fmt::join(levels, ";"));
        std::string with_commas = cell;
        std::ranges::replace(with_commas, '.', ',');
        for (const std::string& book :
             {fmt::format("quantity,levels\n1.5,{}\n", cell),
              fmt::format("quantity;levels\n1,5;\"{}\"\n", with_commas),
              fmt::format(R"([{{"levels": [{}], "quantity": 1.5}}])", fmt::join(levels, ", "))}) {
            CAPTURE(book);
            CHECK(trade_in(read_trades(book, flags), 0).terms.at("levels") == levels);
        }
    }
}

TEST_CASE("a list in JSON is no value of a field that takes one") {
    CHECK(read(R"([{"strike": [90]}, {"strike": 90}, {"strike": 90}])").faults() ==
          "1 strike not-allowed");
    CHECK(read_trades(R"([{"levels": [1, [2]]}, {"levels": [1, null]}, {"levels": ["1;2"]}])",
                      contract_with("terms levels", "sum(levels)"))
              .faults() == "1 levels not-allowed; 1 levels not-allowed; 1 levels not-allowed");
}

TEST_CASE("trades keep their rows across the pages of a long book") {
    std::string text = "type,strike,payoff,dates\n";
    for (int number = 1; number <= 2100; ++number) {
        text += fmt::format("call,{},{}\n", 50 + number / 32.0,
                            number % 700 == 0   ? "asian,2;1"
                            : number % 450 == 0 ? "asian,1;2"
                                                : "vanilla,");
    }
    const Reading reading = read_trades(text);
    CHECK(reading.book.bad_rows() == 3);
    for (std::size_t number = 1; number <= 2100; ++number) {
        const DatedTrade* const trade = reading.book.trade(number - 1);
        REQUIRE((trade != nullptr) == (number % 450 == 0));
        if (trade != nullptr)
            CHECK(trade->position.strike == 50 + static_cast<double>(number) / 32);
    }
}

}  // namespace
}  // namespace optmc::io::test
