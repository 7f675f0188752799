// A sale is read as one, or refused, or draws a warning: it is never a purchase in silence.
#include <random>

#include "tests/io/books/reading.hpp"

namespace optmc::io::test {
namespace {

const std::vector<std::pair<std::string, std::string>> side_codes{
    {"BTO", "STO"},
    {"BTC", "STC"},
    {"BOT", "SLD"},
    {"B", "S"},
    {"L", "S"},
    {"long", "SHORT"},
    {"Buy to Open", "Sell to Open"},
    {"BUY_TO_CLOSE", "SELL_TO_CLOSE"},
    {"Buy to Cover", "Sell Short"},
    {"YOU BOUGHT OPENING", "YOU SOLD OPENING TRANSACTION"}};
const std::vector<std::string> side_headers{
    "Side", "B/S", "Action", "Trans Code", "TransactionType", "Buy/Sell Flag", "L/S Ind"};
const std::vector<std::string> other_headers{"Code", "Trade", "Trade Type", "Type", "Op", ""};

std::string book_of_sides(const std::string& header, const std::vector<std::string>& codes) {
    std::string text = "strike," + header + ",right,qty\n";
    for (const std::string& code : codes) text.append("90,").append(code).append(",C,10\n");
    return text;
}

TEST_CASE("a purchase and a sale cancel, in every code and under any header") {
    for (const auto& headers : {side_headers, other_headers}) {
        for (const std::string& header : headers) {
            for (const auto& [buy, sell] : side_codes) {
                const std::string text = book_of_sides(header, {buy, sell});
                INFO(text);
                const Reading reading = read(text);
                REQUIRE(reading.faults().empty());
                CHECK(reading.option(0).quantity == 10);
                CHECK(reading.option(1).quantity == -10);
            }
        }
    }
}

TEST_CASE("under a header that speaks of sides, an unknown code is a bad row") {
    for (const std::string& header : side_headers) {
        const Reading reading = read(book_of_sides(header, {"STO", "OEXP", "Close Long"}));
        CHECK_MESSAGE(reading.faults() == "3 side not-allowed; 4 side not-allowed", header);
        CHECK(reading.option(0).quantity == -10);
    }
}

TEST_CASE("any mix of known and unknown codes sells, is refused or draws a warning") {
    std::mt19937 random{13};
    const auto pick = [&](const auto& list) { return list[random() % list.size()]; };
    for (int trial = 0; trial < 300; ++trial) {
        const auto [buy, sell] = pick(side_codes);
        const std::vector<std::string> others{buy, sell, "", buy, sell, "EXP"};
        const std::string text = book_of_sides(pick(trial % 2 == 0 ? side_headers : other_headers),
                                               {sell, pick(others), pick(others), buy});
        const Reading reading = read(text);
        const bool is_bought =
            reading.book.entries[0].kind == Entry::Kind::option && reading.option(0).quantity > 0;
        CHECK_MESSAGE((!is_bought || !reading.warnings_with("of a sale").empty()), text);
    }
}

TEST_CASE("a side that cannot be read draws a warning") {
    for (const std::string column : {"Direction\n-1", "Sign\n-1", "is_short\ntrue", "Action\nV",
                                     "Trans Code\n2", "Code\nSTO", "Code\nS"}) {
        std::string text = "qty," + column + "\n";
        text.insert(text.find('\n') + 1, "10,");
        CHECK_MESSAGE(read(text).warnings_with("of a sale") == "side ignored-column", column);
    }
    CHECK(read("qty,Code\n1,B\n1,S\n").warnings_with("the letters") == "side assumed");
}

TEST_CASE("what only looks like a side changes no quantity") {
    CHECK(read("qty,Exchange\n10,STO\n").option(0).quantity == 10);
    for (const std::string text :
         {"qty,Holding Period\n10,Short\n10,Long\n", "qty,Rating\n10,Sell\n10,Buy\n",
          "qty,Book\n10,S\n-10,L\n", "qty,Description\n10,Sold 10 at 2\n"}) {
        CHECK_MESSAGE(read(text).option(0).quantity == 10, text);
        CHECK_MESSAGE(read(text).warnings_with("of a sale") == "side ignored-column", text);
    }
    const Reading ruled_out = read("qty,Size Class\n10,S\n10,L\n", {{Field::column, "side="}});
    CHECK(ruled_out.option(0).quantity == 10);
    CHECK(ruled_out.warnings_with("column").empty());
    CHECK(read("qty,Transaction Date,Short Name,bs_price,Coin,Action\n1,2027-01-04,X,2,BTC,Buy\n")
              .warnings_with("ignored")
              .empty());
}

}  // namespace
}  // namespace optmc::io::test
