// A whole contract in one cell, as brokers spell it.
#include <fmt/format.h>

#include <array>
#include <random>

#include "io/books/contract_name.hpp"
#include "tests/io/books/reading.hpp"

namespace optmc::io::test {
namespace {

Reading read_contracts(const std::string& text, Flags flags = {}) {
    flags.insert(flags.end(), {{Field::spot, "100"},
                               {Field::vol, "20%"},
                               {Field::rate, "3%"},
                               {Field::valuation_date, "2027-01-15"}});
    return read_bare(text, flags);
}

TEST_CASE("any contract reads back from each broker's spelling") {
    constexpr std::array months{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    // 0 root, 1 year, 2 month, 3 its name, 4 day, 5 strike, 6 C or P, 7 Call or Put, 8 thousandths
    constexpr std::array spellings{"{0} {2:02}/{4:02}/20{1} {5:.2f} {6}",
                                   "{0} {4:02}{3}{1} {5} {6}",
                                   "{0} {3}{4:02}'{1} {5} {7}",
                                   "{0} {3} {4} '{1} ${5} {7}",
                                   "{0} {3} {4}, 20{1} {5:.1f} {7}",
                                   "{0} {2}/{4}/20{1} {7} ${5:.2f}",
                                   "{0} 100 (Weeklys) {4} {3} {1} {5} {7}",
                                   "{0} {4} {3} {1} {5} {7}",
                                   "{0} US {2:02}/{4:02}/{1} {6}{5} Equity",
                                   "{0}-{4}{3}{1}-{5}-{6}",
                                   "{0}_{2:02}{4:02}{1}{6}{5}",
                                   "{0}_{1}{2:02}{4:02}{6}{5}",
                                   "{0}\u00a0{4}{3}{1}\u00a0{5}\t{6}",
                                   "{0} [{0}\u00a0{1}{2:02}{4:02}{6}{8:08}\u00a0100]",
                                   "{0} {1}{2:02}{4:02}{6}{5}",
                                   "{0}{4:02}{3}{1}{6}{5:.2f}",
                                   "{7} {0} {2:02}/{4:02}/{1} {5}",
                                   "{0} 20{1}-{2:02}-{4:02} {5} {7}",
                                   "{0} 20{1}{2:02}{4:02} {5} {6}",
                                   "{0} {5}{6} {2}/{4}/{1}",
                                   "{0} ${5} {7} {3} {4} 20{1}",
                                   "{0} {3}20{1} {5} {6} [{0:6}{1}{2:02}{4:02}{6}{8:08} 100]"};
    constexpr std::array roots{"ACME", "C", "P", "BRK.B", "MAR"};
    std::mt19937 random{7};
    const auto from = [&](int low, int high) {
        return low + static_cast<int>(random() % static_cast<unsigned>(high - low + 1));
    };
    for (int trial = 0; trial < 100; ++trial) {
        const std::string_view root = roots.at(random() % roots.size());
        const int year = from(27, 35);
        const int month = from(1, 12);
        const int day = from(1, 28);
        const int halves = from(1, trial % 2 == 0 ? 70 : 9000);
        const bool is_call = random() % 2 == 0;
        for (const char* const spelling : spellings) {
            const std::string text = fmt::format(
                fmt::runtime(spelling), root, year, month, months.at(month - 1), day, halves / 2.0,
                is_call ? 'C' : 'P', is_call ? "Call" : "Put", halves * 500);
            INFO(text);
            const ContractName name = parse_contract_name(text).value_or(ContractName{});
            REQUIRE(name.root == root);
            CHECK(name.expiry.month_first == std::chrono::year{2000 + year} / month / day);
            CHECK(name.strike == halves / 2.0);
            CHECK((name.type == OptionType::call) == is_call);
        }
    }
}

TEST_CASE("a name that lacks a term, or has one too many, is no contract") {
    for (const char* const text : {"ACME MAR2027 130 C",
                                   "ACME MAR 27 130 C",
                                   "ACME 100 MAR 27 50 CALL",
                                   "ACME 3/19 130 C",
                                   "ACME 19MAR27 130",
                                   "ACME 19MAR27 130/135 C",
                                   "ACME 19MAR27 130 135 C",
                                   "ACME",
                                   "",
                                   "C",
                                   "ACME 19MAR27 130 C ADJ",
                                   "ACME 19MAR27 130 C P",
                                   "ACME270319C0013000",
                                   "Call Put",
                                   "ACME 46465 130 C",
                                   "-2 ACME 19MAR27 130 C",
                                   "ACME 100/50 19 MAR 27 130 CALL",
                                   "/ES 19MAR27 5000 C",
                                   "ACME 31FEB27 130 C",
                                   "ACME [ACME  270319C00130000 0]"}) {
        CHECK_MESSAGE(!parse_contract_name(text), text);
    }
}

TEST_CASE("a name's multiplier is its own, else the flag's, else 100 with a warning") {
    const std::string book =
        "Description\nX 10 19 MAR 27 90 CALL\n\"X 03/19/2027 Put $1,050.00\"\nX-19MAR27-90-C\n";
    const Reading reading = read_contracts(book);
    CHECK(reading.option(0).multiplier == 10);
    CHECK(reading.option(1).multiplier == 100);
    CHECK(reading.option(1).strike == 1050);
    CHECK(reading.option(2).multiplier == 1);
    CHECK(reading.warnings_with("states no multiplier") == "3 multiplier assumed");
    const Reading stated = read_contracts(book, {{Field::multiplier, "50"}});
    CHECK(stated.option(0).multiplier == 10);
    CHECK(stated.option(1).multiplier == 50);
    CHECK(stated.warnings_with("multiplier").empty());
}

TEST_CASE("the order of a name's day and month comes from its column, or is asked for") {
    const std::string book = "Symbol\nX 03/04/2027 90 C\n";
    check_error(error_of([&] { read_contracts(book); }), "2 date_order ambiguous", "--date-order");
    CHECK(read_contracts(book + "X 03/19/2027 90 C\n").option(0).maturity == 48.0 / 365);
    CHECK(read_contracts(book + "X 19/03/2027 90 C\n").option(0).maturity == 78.0 / 365);
    const Reading stated = read_contracts(book, {{Field::date_order, "dmy"}});
    CHECK(stated.option(0).maturity == 78.0 / 365);
    CHECK(stated.warnings_with("--date-order").empty());
}

TEST_CASE("names mix with symbols and stock, and never overrule a book's own columns") {
    const Reading mixed = read_contracts(
        "Symbol,Sec Type,Underlying\nX270319C00090000,OPT,\nX 19MAR27 91 P,OPT,\nX,STK,\n"
        "X MAR27 92 C,OPT,\nX 19MAR27 93 P,OPT,Y\n");
    CHECK(mixed.option(1).strike == 91);
    CHECK(mixed.book.stocks.size() == 1);
    CHECK(mixed.faults() == "5 type missing; 6 underlying conflict");
    const Reading described =
        read_contracts("Description,type,strike,days\nX 19MAR27 91 P,put,91,63\n");
    CHECK(described.option(0).multiplier == 1);
    CHECK(described.book.unread_columns == std::vector<std::string>{"Description"});
}

TEST_CASE("an adjusted root is a bad row until the row has its own multiplier") {
    const Reading reading = read_contracts(
        "symbol,underlying,contractSize\nACME1 270319C00090000,ACME,\n"
        "ACME7270319C00090000,,REGULAR\nACME2 03/19/2027 90 C,ACME,\n"
        "ACME1 270319C00090000,ACME,150\nACME1 270319C00090000,ACME1,150\n"
        "ACME1 [ACME1 270319C00090000 150],ACME,\n",
        {{Field::multiplier, "100"}});
    CHECK(reading.faults() == "2 multiplier missing; 3 multiplier missing; 4 multiplier missing");
    REQUIRE(reading.book.options.size() == 3);
    for (const Position& option : reading.book.options.unpacked()) CHECK(option.multiplier == 150);
}

TEST_CASE("an index's series are not adjusted contracts") {
    const Reading reading = read_contracts(
        "symbol,underlying\nSPXW  270319C00090000,SPX\nSPXPM 270319C00090000,^SPX\n"
        "SPXW  270319C00090000,SPX Index\n");
    REQUIRE(reading.faults().empty());
    for (const Position& option : reading.book.options.unpacked()) CHECK(option.multiplier == 100);
}

}  // namespace
}  // namespace optmc::io::test
