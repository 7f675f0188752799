// A random book, written in a random dialect, reads back the same.
#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "tests/io/books/reading.hpp"

namespace optmc::io::test {
namespace {

using namespace std::chrono;
using Words = std::vector<std::string>;

class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}
    int below(std::size_t count) { return static_cast<int>(engine_() % count); }
    bool toss() { return below(2) == 1; }
    std::string pick(const Words& words) { return words[below(words.size())]; }

private:
    std::mt19937 engine_;
};

// A trade is held in whole numbers, so that each expected double is one correctly rounded division.
struct Trade {
    std::string id;
    bool is_call;
    int strike_cents;
    int days_left;
    int vol_basis_points;
    int quantity;
};

std::vector<Trade> random_book(Dice& dice) {
    std::vector<Trade> trades(1 + dice.below(8));
    for (Trade& trade : trades) {
        trade = {
            dice.pick({"T", "a,b", "x;y", "say \"hi\"", "Z\xc3\xbcrich", "two\nlines", "=1+1"}),
            dice.toss(),
            1 + dice.below(2'000'000),
            dice.below(900),
            1 + dice.below(19'000),
            dice.below(6000) - 3000};
    }
    trades.back().days_left = 63;  // 19 March, which settles the order of day and month
    return trades;
}

class Dialect {
public:
    explicit Dialect(Dice& dice)
        : separator_(dice.pick({",", ";", "\t", "|"})),
          line_end_(dice.pick({"\n", "\r\n", "\r"})),
          decimal_(dice.pick({".", ","})),
          thousands_(dice.pick({"", decimal_ == "." ? "," : ".", "'", "\xc2\xa0"})),
          price_(dice.pick({"{}", "${}", "{} EUR"})),
          negative_(dice.pick({"-{}", "({})", "{}-"})),
          date_(dice.pick({"{0}-{1:02}-{2:02}", "{1}/{2}/{0}", "{2:02}.{1:02}.{0}", "{3} {2}, {0}",
                           "{2}-{3}-{0}", "{4}", "{0}{1:02}{2:02}", "{0}-{1:02}-{2:02} 16:00:00"})),
          vol_header_(dice.pick({"vol", "Implied Volatility", "IV (%)"})),
          types_(dice.toss() ? Words{"put", "call"} : Words{"P", "C"}),
          headers_{dice.pick({"id", "Trade ID"}),
                   dice.pick({"type", "Call/Put", "RIGHT"}),
                   dice.pick({"strike", "strikePrice"}),
                   dice.pick({"expiry", "Exp Date", "maturity"}),
                   vol_header_,
                   dice.pick({"quantity", "Qty"}),
                   "Comment"},
          first_column_(dice.below(headers_.size())),
          quote_all_(dice.toss()),
          decorated_(dice.toss()),
          encoding_(dice.below(5)) {}

    [[nodiscard]] std::string write(const std::vector<Trade>& trades) const {
        std::string text = decorated_ ? "Positions, as of today" + line_end_ + line_end_ : "";
        text += line(headers_);
        for (const Trade& trade : trades) {
            const std::string size = grouped(std::abs(trade.quantity));
            text +=
                line({trade.id, types_[trade.is_call ? 1 : 0],
                      fmt::format(fmt::runtime(price_), scaled(trade.strike_cents, 2)),
                      date(trade.days_left), vol(trade.vol_basis_points),
                      trade.quantity < 0 ? fmt::format(fmt::runtime(negative_), size) : size, ""});
        }
        return encoded(decorated_ ? text + "Total" + line_end_ : text);
    }

private:
    [[nodiscard]] std::string grouped(int count) const {
        return count < 1000 ? fmt::to_string(count)
                            : fmt::format("{}{}{:03}", count / 1000, thousands_, count % 1000);
    }

    [[nodiscard]] std::string scaled(int count, int places) const {
        const int unit = places == 2 ? 100 : 10'000;
        return fmt::format("{}{}{:0{}}", grouped(count / unit), decimal_, count % unit, places);
    }

    [[nodiscard]] std::string vol(int basis_points) const {
        return vol_header_ == "vol"
                   ? scaled(basis_points, 4)
                   : scaled(basis_points, 2) + (vol_header_ == "IV (%)" ? "" : "%");
    }

    [[nodiscard]] std::string date(int days_left) const {
        constexpr std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";
        constexpr int serial_of_valuation_date = 46'402;
        const year_month_day day{sys_days{2027y / 1 / 15} + days{days_left}};
        const unsigned month{day.month()};
        return fmt::format(fmt::runtime(date_), int{day.year()}, month, unsigned{day.day()},
                           months.substr(3 * (month - 1), 3), serial_of_valuation_date + days_left);
    }

    [[nodiscard]] std::string line(Words cells) const {
        std::rotate(cells.begin(), cells.begin() + first_column_, cells.end());
        for (std::string& cell : cells) {
            if (quote_all_ || cell.find_first_of(separator_ + "\"\n") != std::string::npos) {
                std::string quoted = "\"";
                for (const char c : cell) {
                    quoted.append(c == '"' ? 2 : 1, c);
                }
                cell = quoted + '"';
            }
        }
        return fmt::format("{}{}", fmt::join(cells, separator_), line_end_);
    }

    // Every character here is below U+0100.
    [[nodiscard]] std::string encoded(const std::string& utf8) const {
        if (encoding_ < 2) {
            return (encoding_ == 0 ? "" : "\xef\xbb\xbf") + utf8;
        }
        std::string bytes = Words{"", "\xff\xfe", "\xfe\xff"}[encoding_ - 2];
        for (std::size_t at = 0; at < utf8.size(); ++at) {
            char code = utf8[at];
            if ((code & 0x80) != 0) {
                code = static_cast<char>((code & 3) << 6 | (utf8[++at] & 0x3f));
            }
            bytes.append(encoding_ == 4 ? 1 : 0, '\0')
                .append(1, code)
                .append(encoding_ == 3 ? 1 : 0, '\0');
        }
        return bytes;
    }

    std::string separator_, line_end_, decimal_, thousands_, price_, negative_, date_, vol_header_;
    Words types_, headers_;
    int first_column_;
    bool quote_all_, decorated_;
    int encoding_;  // UTF-8, the same with a mark, Windows-1252, UTF-16LE, UTF-16BE
};

TEST_CASE("a random book in a random dialect reads back the same") {
    for (unsigned seed = 0; seed < 400; ++seed) {
        Dice dice{seed};
        const std::vector<Trade> trades = random_book(dice);
        const std::string text = Dialect{dice}.write(trades);
        INFO("seed ", seed, ":\n", text);
        const Reading reading = read(text);
        REQUIRE(reading.faults() == "");
        REQUIRE(reading.book.options.size() == trades.size());
        for (std::size_t i = 0; i < trades.size(); ++i) {
            const Position& option = reading.option(i);
            CHECK(reading.book.id(i) == trades[i].id);
            CHECK((option.type == OptionType::call) == trades[i].is_call);
            CHECK(option.strike == trades[i].strike_cents / 100.0);
            CHECK(option.maturity == trades[i].days_left / 365.0);
            CHECK(option.vol == trades[i].vol_basis_points / 10'000.0);
            CHECK(option.quantity == trades[i].quantity);
        }
    }
}

}  // namespace
}  // namespace optmc::io::test
