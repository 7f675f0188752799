// Misspelt names are recognised, and users' text is safe to display.
#include "io/text/text.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <random>

using namespace optmc::io;

TEST_CASE("a slip, an abbreviation or a longer word finds the name that was meant") {
    constexpr std::array<std::string_view, 5> names{"spot", "strike", "vol", "dividend", "paths"};
    CHECK((closest("stirke", names) == "strike"));
    CHECK((closest("PATH", names) == "paths"));
    CHECK((closest("div", names) == "dividend"));
    CHECK((closest("volatility", names) == "vol"));
    CHECK_FALSE(closest("barrier", names).has_value());
    CHECK_FALSE(closest("", names).has_value());
}

TEST_CASE("control characters are spelt out and letters are kept") {
    CHECK(printable("Z\u00fcrich \u20ac \U0001F4C8") == "Z\u00fcrich \u20ac \U0001F4C8");
    CHECK(printable("a\x1b[2J\n") == "a\\x1b[2J\\x0a");
    CHECK(printable("\xc2\x9b") == "\\x9b");
}

TEST_CASE("bytes that are not UTF-8 are replaced") {
    CHECK(printable("Z\xfcrich") == "Z\ufffdrich");
    CHECK(printable("\xc0\xaf") == "\ufffd\ufffd");                      // overlong
    CHECK(printable("\xed\xa0\x80") == "\ufffd\ufffd\ufffd");            // a surrogate
    CHECK(printable("\xf4\x90\x80\x80") == "\ufffd\ufffd\ufffd\ufffd");  // past U+10FFFF
    CHECK(printable("\xe2\x82") == "\ufffd\ufffd");                      // cut short
}

TEST_CASE("no bytes at all leave a control character in printable text") {
    std::mt19937 random{1};
    for (int i = 0; i < 5000; ++i) {
        std::string bytes(random() % 12, ' ');
        std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
        const std::string shown = printable(bytes);
        REQUIRE(std::ranges::none_of(shown, [](unsigned char c) { return c < 0x20 || c == 0x7f; }));
        REQUIRE(printable(shown) == shown);
    }
}
