// A config file reads the same however it was saved, or is refused with its line.
#include "io/fields/config.hpp"

#include <doctest/doctest.h>

#include <array>
#include <random>
#include <string>

#include "io/text/encoding.hpp"
#include "tests/io/tags.hpp"

using namespace optmc;
using namespace optmc::io;
using namespace std::string_literals;

namespace {

Inputs parsed(const std::string& bytes) {
    return parse_config(bytes, "job.ini",
                        fields_in(std::array{Group::position, Group::simulation, Group::program}));
}

std::string refusal_of(const std::string& bytes) {
    Inputs inputs;
    try {
        inputs = parsed(bytes);
        read_settings(inputs);
    } catch (const InputError& error) {
        return inputs.explain(error);
    }
    return "accepted";
}

}  // namespace

TEST_CASE("a line may be written in any of the usual ways") {
    for (const std::string text :
         {"foreign_rate=4%", "foreign_rate\u00a0=\u00a04%\u00a0;\u00a0euros",
          "Foreign Rate : 4%\r\n", "# euros\r[job]\r--foreign-rate = '4%'\r",
          "\xef\xbb\xbf\tforeign_rate\t=\t4%  ; euros\n\n",
          "foreign_rate = \u201c4%\u201d #euros"}) {
        CAPTURE(text);
        CHECK(parsed(text).text(Field::foreign_rate) == "4%");
    }
    CHECK(parsed("greeks").get<bool>(Field::greeks) == true);
    CHECK(parsed("greeks = Off").get<bool>(Field::greeks) == false);
}

TEST_CASE("text keeps its own comment marks and separators") {
    CHECK(parsed("id = Trade #5; a=b  # mine").text(Field::id) == "Trade #5; a=b");
    CHECK(parsed("id = \"a # b\"").text(Field::id) == "a # b");
    CHECK(parsed("id = #5").text(Field::id) == "#5");
}

TEST_CASE("UTF-16 and Windows-1252 become UTF-8") {
    CHECK(to_utf8("\xff\xfeZ\0\xfc\0\xac\x20\x3d\xd8\xc8\xdc"s) == "Z\u00fc\u20ac\U0001F4C8");
    CHECK(to_utf8("\xfe\xff\0Z\0\xfc"s) == "Z\u00fc");
    CHECK(to_utf8("Z\0\xfc\0"s) == "Z\u00fc");
    CHECK(to_utf8("Z\xfc\x80\x9f") == "Z\u00fc\u20ac\u0178");
    CHECK(to_utf8("Z\u00fc") == "Z\u00fc");
}

TEST_CASE("a code unit that is not part of a character is replaced, and the rest is kept") {
    CHECK(to_utf8("\x81\x8d\x8f\x90\x9dZ") == "\ufffd\ufffd\ufffd\ufffd\ufffdZ");  // unassigned
    CHECK(to_utf8("Z\0\x3d\xd8Y\0\xc8\xdcX\0"s) == "Z\ufffdY\ufffdX");  // halves of a pair
    CHECK(to_utf8("Z\0\x3d\xd8Y"s) == "Z\ufffd\ufffd");                 // cut short
    std::string euros;
    for (int i = 0; i < 5000; ++i) euros += "\u20ac";
    CHECK(to_utf8(std::string(5000, '\x80')) == euros);
}

TEST_CASE("a fault is reported with its file and line") {
    CHECK(refusal_of("\r\npaths = -1").starts_with("job.ini, line 2: paths: '-1' is not allowed"));
    CHECK(refusal_of("stirke = 1").ends_with("did you mean strike?"));
    CHECK(refusal_of("seed = 1\nseed = 2").starts_with("job.ini, line 2: seed: given twice"));
    CHECK(refusal_of("seed 1").starts_with("job.ini, line 1: 'seed 1' is not allowed"));
    CHECK(refusal_of("seed =").starts_with("job.ini, line 1: seed: '' is not allowed"));
    CHECK(refusal_of("config = job.ini").starts_with("job.ini, line 1: 'config' is not a key"));

    const auto tag = [](const char* text) {
        return test::tag_of(test::error_of([&] { parsed(text); }));
    };
    CHECK(tag("stirke = 1") == "1 not-allowed");
    CHECK(tag("seed = 1\nseed = 2") == "2 seed repeated");
    CHECK(tag("\nseed 1") == "2 malformed");
}

TEST_CASE("a damaged file is read or refused with a line, and nothing worse") {
    const std::string good =
        "[job]\nid = \"a b\" # note\npaths = 2e8\ngreeks\nconfidence: 95%,0.99\n";
    std::mt19937 random{1};
    for (int i = 0; i < 2000; ++i) {
        std::string bytes = good.substr(0, 1 + random() % good.size());
        for (int edits = 0; edits < 2; ++edits) {
            bytes[random() % bytes.size()] = static_cast<char>(random());
        }
        const std::string outcome = refusal_of(bytes);
        CAPTURE(outcome);
        REQUIRE((outcome == "accepted" || outcome.starts_with("job.ini, line ")));
    }
}
