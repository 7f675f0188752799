// What the JSON and CSV writers write, an independent reader reads back.
#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <random>
#include <string>

#include "io/output/find_path.hpp"
#include "io/output/json_writer.hpp"
#include "io/output/results.hpp"

using namespace optmc;
using namespace optmc::io;

namespace {

template <class Type>
nlohmann::json through_json(const Type& value) {
    return nlohmann::json::parse(to_json([&](TreeWriter& out) { out.value(value); }));
}

std::string csv_row(const Record& record) {
    const std::string text = to_csv(std::array{record});
    return text.substr(text.find('\n') + 1);
}

std::string through_csv(const std::string& text) {
    return csv_row({{"id", text}});
}

// The header and the row of one position.
std::pair<std::string, std::string> position_csv(const Position& position, const Settings& settings,
                                                 const Valuation& valuation) {
    const auto row_at = [&](std::size_t /*row*/) {
        return PositionRow{"T1", "", position, valuation};
    };
    std::string text;
    write_csv({1, position_columns(row_at, settings, Spelling::flags)}, 1,
              [&](std::string_view piece) { text += piece; });
    const std::size_t end = text.find('\n') + 1;
    return {text.substr(0, end), text.substr(end)};
}

// {"rows": [{"square": 0, "BRK": 1, "BRK.B": [2, 3]}, {"square": 1, ...}, ...], "last": true}
void write_squares(TreeWriter& out, std::size_t count) {
    out.object(TreeWriter::Layout::lines, [&] {
        out.key("rows").objects(count, [](TreeWriter& item, std::size_t i) {
            item.field("square", std::uint64_t{i * i});
            item.field("BRK", 1);
            item.field("BRK.B", std::vector{2, 3});
        });
        out.field("last", true);
    });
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

TEST_CASE("a list that is written in pages, on several threads, reads back in order") {
    std::string text;
    JsonWriter json{[&](std::string_view piece) { text += piece; }, 3};
    write_squares(json, 4321);
    const auto read = nlohmann::json::parse(text);
    REQUIRE(read.at("rows").size() == 4321);
    for (std::size_t i = 0; i < 4321; ++i) REQUIRE(read["rows"][i]["square"] == i * i);
    CHECK(std::ranges::count(text, '\n') == 4321 + 5);
}

TEST_CASE("a path finds one value, even under a key that has dots") {
    const auto at = [](std::string_view path) {
        const auto describe = [](TreeWriter& out) { write_squares(out, 1'000'000'000); };
        bool found = false;
        const std::string text =
            to_json([&](TreeWriter& out) { found = find_path(describe, path, out); });
        return found ? text : "nothing";
    };
    CHECK(at("rows.9999999.square") == "99999980000001");
    CHECK(at("rows.7.BRK") == "1");
    CHECK(at("rows.7.BRK.B.1") == "3");
    CHECK(at("rows.7") == "{\"square\": 49, \"BRK\": 1, \"BRK.B\": [2, 3]}\n");
    CHECK(at("last") == "true");
    for (const char* path :
         {"row", "rows.1000000000", "rows.7.last", "rows.7.BRK.A", "rows..", "."}) {
        CHECK(at(path) == "nothing");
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
    const Position position{.quantity = -2, .multiplier = 50};
    const Settings settings{.confidence = {0.975}, .greeks = true};
    Valuation valuation{.price = 3, .paths = 10, .complete = true, .digest = 255};
    valuation.tails = {{.confidence = 0.975, .var = 7, .es = 8}};
    valuation.greeks = Greeks{{0.5}, {0.25}, {20}, {-73}, {400}};
    valuation.full_digest = 171;
    const auto [header, row] = position_csv(position, settings, valuation);
    CHECK(header ==
          "id,underlying,price,std_error,closed_form,position_value,loss_min,loss_max,loss_mean,"
          "var_97.5,es_97.5,paths,digest,warnings,error,delta,delta_std_error,gamma,"
          "gamma_std_error,vega,vega_std_error,theta,theta_std_error,rho,rho_std_error,"
          "position_delta,position_gamma,position_vega_per_point,position_theta_per_day,"
          "position_rho_per_bp,complete,full_digest\n");
    CHECK(row ==
          "T1,,3,,,-300,0,0,0,7,8,10,00000000000000ff,,,0.5,,0.25,,20,,-73,,400,,"
          "-50,-25,-20,20,-4,true,00000000000000ab\n");
    CHECK(position_csv(position, settings, {}).first == header);
    CHECK(position_csv(position, settings, {}).second.starts_with("T1,,,,"));
}
