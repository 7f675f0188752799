// Books that mix payoffs and models.
#include <cmath>

#include "tests/io/books/reading.hpp"

namespace optmc::io::test {
namespace {

TEST_CASE("each row takes the columns of its own payoff and model, and needs no others") {
    const Reading reading = read_bare(
        "Payoff,Model,Strike,Vol,Fixings,Barrier Level,Barrier Type,Monitoring,v0,kappa,theta,"
        "Vol of Vol,rho,jump_intensity,jump_mean,jump_vol\n"
        "Barrier,Heston,90,,12,80,Down-and-Out,Discrete,0.01,2,0.03,0.4,-0.5,,,\n"
        "lookback,bs,,0.2,,,,continuous,,,,,,,,\n"
        "Binary,merton,95,0.3,,,,,,,,,,6,-0.07,0.08\n",
        {{Field::type, "put"}, {Field::spot, "100"}, {Field::days, "9"}, {Field::rate, "0"}});
    REQUIRE(reading.faults() == "");
    CHECK(reading.diagnostics.warnings.empty());
    const Position& barrier = reading.option(0);
    CHECK(barrier.barrier_type == BarrierType::down_out);
    CHECK(barrier.monitoring == Monitoring::discrete);
    CHECK(barrier.steps == 12);
    CHECK(std::vector{barrier.barrier, barrier.v0, barrier.kappa, barrier.theta, barrier.xi,
                      barrier.rho} == std::vector<double>{80, 0.01, 2, 0.03, 0.4, -0.5});
    CHECK(reading.option(1).payoff == Payoff::lookback);
    const Position& digital = reading.option(2);
    CHECK(digital.payoff == Payoff::digital);
    CHECK(std::vector{digital.jump_intensity, digital.jump_mean, digital.jump_vol} ==
          std::vector<double>{6, -0.07, 0.08});
}

TEST_CASE("a row that lacks its payoff's terms is bad alone, and a cell not used warns") {
    const Reading reading = read("payoff,barrier\nvanilla,120\nasian,\nbarrier,120\nvanilla,0\n");
    CHECK(reading.faults() == "3 steps missing; 4 barrier_type missing");
    CHECK(std::isnan(reading.option(0).barrier));
    CHECK(reading.warnings_with("column 'barrier' is used by no position") == "barrier unused");
    CHECK(read("payoff,strike\nlookback,95\nvanilla,95\n", {{Field::monitoring, "continuous"}})
              .warnings_with("line 2: column 'strike': not used") == "2 strike unused");
    CHECK(read("strike,Product\n95,Asian\n").warnings_with("--column payoff='Product'") ==
          "payoff ignored-column");
}

TEST_CASE("beside other Greeks, theta and rho are not Heston's") {
    const Flags heston{
        {Field::model, "heston"}, {Field::v0, "0.04"}, {Field::kappa, "1"}, {Field::xi, "0.5"}};
    CHECK(read("theta,rho\n0.02,0.3\n", heston).option(0).theta == 0.02);
    const Reading greeks = read("strike,Delta,theta,rho\n90,0.5,0.02,0.3\n", heston);
    REQUIRE(greeks.faults() == "2 theta missing");
    CHECK(contains(greeks.book.errors[0].message.text, "is a Greek"));
    const Reading both =
        read("vega,theta,rho,heston_theta,heston_rho\n9,-3,40,0.05,-0.6\n", heston);
    CHECK(both.option(0).theta == 0.05);
    CHECK(both.option(0).rho == -0.6);
    CHECK(read("quantity,theta,rho\n1,-3,40\n").faults() == "");
}

TEST_CASE("only under Bachelier may a price be 0 or negative") {
    const Reading reading =
        read("type,model,spot,strike\nput,bachelier,-37,0\nput,black76,-37,1\nstock,,-37,\n");
    CHECK(reading.faults() == "3 spot not-allowed; 4 spot not-allowed");
    CHECK(reading.option(0).spot == -37);
}

TEST_CASE("a vol's size is judged under the model of the position that takes it") {
    const Reading mixed = read("model,vol\nbachelier,710\nblack76,0.2\nbachelor,710\n");
    CHECK(mixed.option(0).vol == 710);
    CHECK(mixed.faults() == "4 model not-allowed");
    CHECK(mixed.warnings_with("means").empty());
    check_refused("model,vol\nbachelier,710\nmerton,20\n", "3 vol doubtful-unit",
                  "line 3: column 'vol': 20 means 2000%");
    CHECK(read("model,vol\nbachelier,20%\nblack76,20%\n").warnings_with("line 2: column 'vol'") ==
          "2 vol doubtful-unit");

    CHECK(read("model\nbachelier\n", {{Field::vol, "710"}}).option(0).vol == 710);
    check_refused("model\nbachelier\nblack76\n", "vol doubtful-unit", "710 means 71000%",
                  {{Field::vol, "710"}});

    const std::string market = "underlying,vol\nOIL,710\nACME,0.2\n";
    CHECK(read("underlying,model\nOIL,bachelier\nACME,bs\n", {}, market).option(0).vol == 710);
    check_refused("underlying,model\nOIL,bachelier\nOIL,bs\n", "2 vol doubtful-unit",
                  "market, line 2", {}, market);
    CHECK(read("underlying,vol\nOIL,710\n", {}, "underlying,model\nOIL,bachelier\n").faults() ==
          "");
}

}  // namespace
}  // namespace optmc::io::test
