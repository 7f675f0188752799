// Each mistake in a contract is refused at its line and column, and so is one past each limit.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "optmc/errors.hpp"
#include "pricing/contracts/limits.hpp"
#include "tests/contracts/one_path.hpp"
#include "tests/support/backend.hpp"

namespace optmc::test {
namespace {

// Three assets and three dates, with a list `four` and the number `two`.
OnePath path_for_mistakes() {
    OnePath path = yearly({1, 1, 1});
    path.inputs.initial = path.today = {100, 100, 100};
    path.inputs.terms = {{"four", {1, 2, 3, 4}}, {"two", {2}}};
    return path;
}

Diagnostic refusal_of(const std::string& text, const OnePath& path = path_for_mistakes()) {
    try {
        recorded(Contract(text, "my.contract"), path);
    } catch (const InputError& error) {
        return error.diagnostic();
    }
    return {.code = "accepted"};
}

// The text has an @ before the character at fault.
struct Mistake {
    std::string text;
    std::string code;
    std::string words;
};

void check_refusals(const std::vector<Mistake>& mistakes) {
    for (auto [text, code, words] : mistakes) {
        const std::string before = text.substr(0, text.find('@'));
        const Diagnostic error = refusal_of(text.erase(before.size(), 1));
        const std::string shown = text + "\n" + error.message.text;
        INFO(shown);
        CHECK(error.code == code);
        CHECK(error.line == 1 + std::ranges::count(before, '\n'));
        CHECK(error.message.text.starts_with(
            fmt::format("column {}: ", before.size() - before.rfind('\n'))));
        CHECK(mentions(error.message.text, words));
    }
}

TEST_CASE("an error shows the file, the line, the column and a caret") {
    CHECK(message_of<InputError>([] {
              const Contract contract("# é\r\non expiry:\r\n\tpay max(sopt - 1, 0)  # é\r\n",
                                      "a.contract");
          }) ==
          "a.contract, line 3: column 10: unknown name 'sopt': did you mean spot?\n"
          "     pay max(sopt - 1, 0)  # é\n"
          "             ^");
}

TEST_CASE("an error cuts a long line short, and cannot control a terminal") {
    const std::string blanks(500, ' ');
    const Diagnostic error = refusal_of("on expiry: pay" + blanks + "\x1b[2J" + blanks + "1");
    CHECK(error.message.text.starts_with("column 515: "));
    CHECK(mentions(error.message.text, "\n    ..." + blanks.substr(0, 80) + "\\x1b[2J "));
    CHECK(error.message.text.ends_with("...\n    " + blanks.substr(0, 83) + "^"));
}

TEST_CASE("symbols from other languages are refused with the one to use") {
    check_refusals({
        {"on expiry: pay spot @^ 2", "malformed", "write **"},
        {"on expiry: pay 1 if spot > 1 @&& spot < 2 else 0", "malformed", "write 'and'"},
        {"on expiry:\n  if spot @= 1: pay 1", "malformed", "write =="},
        {"on expiry:\n  if spot @=> 1: pay 1", "malformed", "write >="},
        {"on expiry: pay spot @\u2212 1", "malformed", "plain -"},
        {"on expiry: pay @\u201c1\u201d", "malformed", "no quoted text"},
        {"on expiry: pay count @% 2", "malformed", "no remainder"},
        {"on expiry: pay 1@; stop", "malformed", "a line of its own"},
        {"on expiry: pay 1 @// one", "malformed", "begins with #"},
        {"on expiry: pay @\u03b1", "malformed", "only in a comment"},
        {"on expiry: pay max(spot, 1,@000)", "malformed", "'000' is not a number"},
        {"on expiry: pay @2spot", "malformed", "'2spot' is not a number"},
        {"on expiry: pay @1.2.3", "malformed", "is not a number"},
        {"on expiry: pay @1e999", "not-allowed", "too large"},
        {std::string("o@\0n", 4), "unreadable", "UTF-8"},
    });
}

TEST_CASE("a contract that breaks the grammar is refused") {
    check_refusals({
        {"@pay 1", "malformed", "'on expiry:'"},
        {"on expiry@\n  pay 1", "malformed", "expected ':'"},
        {"on expiry@:\npay 1", "malformed", "an indented line"},
        {"on expiry@:", "malformed", "an indented line"},
        {"on expiry:\n  pay 1\n    @pay 2", "malformed", "opens no block"},
        {"on expiry:\n    pay 1\n  @pay 2", "malformed", "indent"},
        {"on expiry:\n    pay 1\n\t@pay 2", "malformed", "tabs and spaces"},
        {"on expiry:\n  pay max@(1, 2\n  stop", "malformed", "never closed"},
        {"on expiry: pay (1@]", "malformed", "matches none"},
        {"on expiry: pay 1 +@", "malformed", "the end of the line"},
        {"on expiry: pay 1 @2", "malformed", "found '2'"},
        {"on expiry: pay 1 if count > 1@", "malformed", "'else'"},
        {"on expiry: pay max(@)", "malformed", "expected a number"},
        {"on expiry: pay @log(2, 10)", "malformed", "one argument"},
        {"on expiry: pay @ln(2)", "unknown-name", "exp, log"},
        {"on expiry: pay @[1, 2]", "malformed", "as a term"},
        {"on expiry: pay (spot + 1)@[1]", "malformed", "only a name"},
        {"on expiry: @if count > 1: pay 1", "malformed", "a line of its own"},
        {"on expiry:\n  if count > 1: pay 1\n  else @if count > 0: pay 2", "malformed", "'elif'"},
        {"on expiry:\n  pay 1\n  @else: pay 2", "malformed", "no 'if'"},
        {"on expiry:\n  @state x = 1", "malformed", "inside a block"},
        {"on expiry:\n  @for x in spot: pay x", "malformed", "no loops"},
        {"on expiry: @return 1", "malformed", "'pay'"},
        {"on expiry: x@[1] = 2", "malformed", "as a whole"},
        {"state x@", "malformed", "first value"},
        {"terms a @b", "malformed", "','"},
        {"terms @stop", "malformed", "a word of the language"},
        {"@exercise 1", "malformed", "a block such as"},
        {"on dates: redeem spot @> 1", "not-allowed", "where a number is needed"},
    });
}

TEST_CASE("a name that is unknown, unset or not to be set is refused") {
    check_refusals({
        {"on expiry: pay @notional", "unknown-name", "add 'terms notional'"},
        {"on expiry: pay @Strike", "unknown-name", "did you mean strike?"},
        {"state hit = @False", "unknown-name", "1 or 0"},
        {"on @expirey: pay 1", "unknown-name", "did you mean expiry?"},
        {"on @coupons: pay 1", "unknown-name", "'schedule coupons'"},
        {"on dates:\n  if count > 1: x = 1\n  pay @x", "missing", "may be unset"},
        {"on dates:\n  if count > 1: x = 1\n  else: pay @x", "missing", "may be unset"},
        {"on dates: x = 1\non expiry: pay @x", "missing", "'state x = ...'"},
        {"on dates:\n  @total += 1\n  pay total", "missing", "'state total = ...'"},
        {"on dates: strike = 1\non expiry: pay @strike", "missing", "unset"},
        {"state x = @y, y = 1", "missing", "not set yet"},
        {"state x = @x", "missing", "not set yet"},
        {"state x = @low", "not-allowed", "at the start"},
        {"state x = @count", "not-allowed", "at the start"},
        {"terms a, b = @a", "not-allowed", "default"},
        {"terms a\non dates: @a = 1", "not-allowed", "is a term"},
        {"on dates: @spot = 1", "not-allowed", "built-in"},
        {"state @count = 0", "repeated", "built-in"},
        {"terms a\nstate @a = 0", "repeated", "already a term"},
        {"schedule @dates\non dates: pay 1", "repeated", "no declaration"},
        {"schedule s\non s: pay @s", "not-allowed", "schedule"},
    });
}

TEST_CASE("conditions and numbers do not stand for each other") {
    check_refusals({
        {"on expiry: pay count @> 1", "not-allowed", "1 if CONDITION else 0"},
        {"on expiry: pay 2 * (count @> 1)", "not-allowed", "is a condition"},
        {"on expiry:\n  if @count: pay 1", "not-allowed", "compare it"},
        {"on expiry:\n  if count == 1 or @2: pay 1", "not-allowed", "compare it"},
        {"state hit = 0\non dates: @hit = count > 1", "conflict", "holds a number"},
    });
}

TEST_CASE("what can have no effect is refused where it hides a mistake") {
    check_refusals({
        {"@", "missing", "never pays"},
        {"on @dates: stop", "missing", "never pays"},
        {"schedule @coupons\non expiry: pay 1", "unused", "'on coupons:'"},
        {"state total = 0\non dates: @totl = total + 1\non expiry: pay total", "unused",
         "did you mean total?"},
    });
}

TEST_CASE("a mistake that only the terms show is refused before any path is run") {
    check_refusals({
        {"terms @cap\non expiry: pay cap", "missing", "the term 'cap'"},
        {"on expiry: pay @strike", "missing", "the term 'strike'"},
        {"terms four\non expiry: pay sum(spot @* four)", "conflict", "3 and 4"},
        {"terms four\nstate x = spot\non dates: @x = four\non expiry: pay 1", "conflict",
         "3 and 4"},
        {"on expiry: @pay spot", "conflict", "a list of 3"},
        {"on expiry:\n  if spot @> 1: pay 1", "conflict", "a list of 3"},
        {"state x = 0\non dates: @pay x\non dates: x = spot", "conflict", "a list of 3"},
        {"on expiry: pay spot[@initial]", "conflict", "an index"},
        {"on expiry: pay @spot[0]", "not-allowed", "from 1 to 3"},
        {"on expiry: pay @spot[4]", "not-allowed", "no element 4"},
        {"on expiry: pay @spot[1.5]", "not-allowed", "no element 1.5"},
        {"terms two\non dates: pay @two[count]", "not-allowed", "only index is 1"},
        {"terms four\non dates:\n  if spot[1] > 1: pay @four[count + 2]", "not-allowed",
         "element 5"},
        {"on expiry: pay initial[@spot[1]]", "not-allowed", "cannot depend on the prices"},
        {"terms two\non expiry: pay 1 @/ (two - 2)", "contract-fault", "divides by 0"},
        {"on dates: pay 1 @/ (count - 3)", "contract-fault", "on every path"},
        {"terms a = @log(0)\non expiry: pay a", "contract-fault", "log"},
    });
    CHECK(refusal_of("terms cap\non expiry: pay cap").field == "cap");
}

std::string repeated(const std::string& pattern, std::size_t count) {
    std::string text;
    for (std::size_t i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
    return text;
}

void check_limit(std::size_t most, const std::function<std::string(std::size_t)>& text_of,
                 const OnePath& path = path_for_mistakes()) {
    INFO(text_of(2));
    CHECK(refusal_of(text_of(most), path).code == "accepted");
    CHECK(refusal_of(text_of(most + 1), path).code == "over-limit");
}

TEST_CASE("a contract at each limit on its text is accepted, and one past it is refused") {
    using namespace contracts;
    const std::string pay = "on expiry: pay ";
    check_limit(most_bytes,
                [&](auto n) { return (pay + "1 #" + std::string(n, 'x')).substr(0, n); });
    check_limit((most_tokens - 3) / 2,
                [](auto n) { return "on expiry:\n" + repeated(" pay 1\n", n); });
    check_limit(most_blocks, [&](auto n) { return repeated(pay + "1\n", n); });
    check_limit(most_names, [&](auto n) { return repeated("terms a{} = 1\n", n) + pay + "1"; });
    check_limit(longest_name,
                [&](auto n) { return pay + "1\nstate " + std::string(n, 'x') + "=1"; });
    check_limit(most_nesting,
                [&](auto n) { return pay + repeated("(", n) + "1" + repeated(")", n); });
    check_limit(most_nesting, [&](auto n) { return pay + repeated("-", n) + "1"; });
    check_limit(most_nesting, [&](auto n) { return pay + repeated("1 ** ", n) + "1"; });
    check_limit(most_nesting, [&](auto n) { return pay + repeated("1 if 1 > 2 else ", n) + "1"; });
    check_limit(most_nesting - 1, [](auto n) {
        return "on dates:\n if count < 0: stop\n" + repeated(" elif count == {}: pay 1\n", n);
    });
    check_limit(most_height - 3,
                [&](auto n) { return pay + "sum(spot" + repeated(" + 1", n) + ")"; });
}

OnePath path_with_assets(std::size_t assets, std::size_t dates) {
    OnePath path = yearly(std::vector<double>(dates, 1));
    path.inputs.initial = path.today = std::vector<double>(assets, 100);
    return path;
}

TEST_CASE("a contract that would trace too much is refused") {
    const auto lists = [](std::size_t n) {
        return "on expiry:\n pay 1\n" + repeated(" x{} = spot\n", n);
    };
    check_limit(contracts::most_kept / 1000, lists, path_with_assets(1000, 1));

    // Each `elif` selects among all the names that are set below it.
    const Diagnostic selects = refusal_of(
        "on dates:\n pay 1\n" + repeated(" x{} = 1\n", 200) + " if count < 0: pay 1\n" +
        repeated(" elif spot[1] < {}: pay 1\n", 60) + " else:\n" + repeated("  x{} = 2\n", 200));
    CHECK(mentions(selects.message.text, "program may have 10000 operations"));

    OnePath path = path_with_assets(1, 1);
    path.inputs.terms["many"].resize(contracts::longest_list);
    const std::string sum = "terms many\non dates: pay sum(many)";
    CHECK(refusal_of(sum, path).code == "accepted");
    path.inputs.terms["many"].push_back(0);
    CHECK(mentions(refusal_of(sum, path).message.text, "has 100001 numbers"));
}

}  // namespace
}  // namespace optmc::test
