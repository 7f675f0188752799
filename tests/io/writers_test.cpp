// What the JSON and CSV writers write, an independent reader reads back.
#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <random>
#include <string>

#include "io/output/results.hpp"

using namespace optmc;
using namespace optmc::io;

namespace {

template <class Type>
nlohmann::json through_json(const Type& value) {
    JsonWriter json;
    json.object(JsonWriter::Layout::lines, [&] { json.field("key", value); });
    return nlohmann::json::parse(json.take()).at("key");
}

std::string through_csv(const std::string& text) {
    return csv_row({{"id", text}});
}

}  // namespace

TEST_CASE("any number reads back from JSON with the same bits, or is null") {
    std::mt19937_64 random{1};
    for (int i = 0; i < 3000; ++i) {
        const auto value = std::bit_cast<double>(random());
        REQUIRE(through_json(value) == (std::isfinite(value) ? nlohmann::json(value) : nullptr));
    }
    CHECK(through_json(HUGE_VAL).is_null());
    CHECK(through_json(std::optional<double>{}).is_null());
}

TEST_CASE("a whole number above 2^53 is a string in JSON") {
    CHECK(through_json(std::uint64_t{9'007'199'254'740'992}) == 9'007'199'254'740'992U);
    CHECK(through_json(std::uint64_t{9'007'199'254'740'993}) == "9007199254740993");
}

TEST_CASE("any bytes make a valid JSON string, and any ASCII reads back unchanged") {
    std::mt19937 random{2};
    for (int i = 0; i < 3000; ++i) {
        std::string bytes(random() % 10, ' ');
        std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
        REQUIRE(through_json(bytes).is_string());
        std::ranges::generate(bytes, [&] { return static_cast<char>(random() % 128); });
        REQUIRE(through_json(bytes) == bytes);
    }
}

TEST_CASE("text cannot become a formula, another cell or a terminal command in CSV") {
    CHECK(through_csv("=1+1") == "'=1+1\n");
    CHECK(through_csv("+1") == "'+1\n");
    CHECK(through_csv("-1") == "'-1\n");
    CHECK(through_csv(" @SUM(A1)") == "' @SUM(A1)\n");
    CHECK(through_csv("a;=1") == "\"a;=1\"\n");
    CHECK(through_csv("a,\"b\"\nc") == "\"a,\"\"b\"\"\nc\"\n");
    CHECK(through_csv("\x1b[2J\r") == "\\x1b[2J\\x0d\n");
    CHECK(csv_row({{"loss", -1.5}, {"none", {}}, {"complete", true}}) == "-1.5,,true\n");
}

TEST_CASE("a position's row has the documented columns, with Greeks in the desk's units") {
    const Holding holding{.position = {.quantity = -2, .multiplier = 50}, .id = "T1"};
    const Settings settings{.confidence = {0.975}, .greeks = true};
    Valuation valuation{.price = 3, .paths = 10, .complete = true, .digest = 255};
    valuation.tails = {{.confidence = 0.975, .var = 7, .es = 8}};
    valuation.greeks = Greeks{{0.5}, {0.25}, {20}, {-73}, {400}};
    const Record record = to_record(holding, settings, valuation);
    CHECK(csv_header(record) ==
          "id,underlying,price,std_error,closed_form,position_value,loss_min,loss_max,loss_mean,"
          "var_97.5,es_97.5,paths,digest,warnings,error,delta,delta_std_error,gamma,"
          "gamma_std_error,vega,vega_std_error,theta,theta_std_error,rho,rho_std_error,"
          "position_delta,position_gamma,position_vega_per_point,position_theta_per_day,"
          "position_rho_per_bp,complete\n");
    CHECK(csv_row(record) ==
          "T1,,3,,,-300,0,0,0,7,8,10,00000000000000ff,,,0.5,,0.25,,20,,-73,,400,,"
          "-50,-25,-20,20,-4,true\n");
    CHECK(csv_header(to_record(holding, settings, {})) == csv_header(record));
    CHECK(csv_row(to_record(holding, settings, {})).starts_with("T1,,,,"));
}
