#include "pricing/contracts/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "pricing/contracts/expression_parser.hpp"
#include "pricing/contracts/limits.hpp"

namespace optmc::contracts {
namespace {

class Parser {
public:
    explicit Parser(Script& script) : script_(script), cursor_(script.source) {}

    void run() {
        while (!cursor_.at(TokenType::text_end)) {
            if (cursor_.accept("terms")) {
                declare(Role::term);
            } else if (cursor_.accept("state")) {
                declare(Role::state);
            } else if (cursor_.accept("schedule")) {
                declare(Role::schedule);
            } else if (cursor_.accept("on")) {
                block();
            } else {
                cursor_.refuse_next("'terms', 'state', 'schedule' or a block such as 'on expiry:'");
            }
        }
    }

private:
    using Statements = std::vector<Statement>;

    int expression() { return parse_expression(cursor_, script_); }

    void end_line() {
        if (!cursor_.accept(TokenType::line_end)) cursor_.refuse_next("the end of the line");
    }

    void declare(Role role) {
        do {
            const Token& name = cursor_.expect_name("a name");
            Symbol symbol{.name = std::string{name.text}, .role = role, .place = name.place};
            if (role != Role::schedule && cursor_.accept("=")) {
                symbol.expression = expression();
            } else if (role == Role::state) {
                cursor_.refuse_next("'=' and the state's first value");
            }
            script_.symbols.push_back(std::move(symbol));
        } while (cursor_.accept(","));
        if (!cursor_.accept(TokenType::line_end)) cursor_.refuse_next("',' or the end of the line");
    }

    void block() {
        const Token& name = cursor_.expect_name("the name of some dates");
        if (script_.blocks.size() == most_blocks) {
            script_.source.refuse(name.place, "over-limit",
                                  fmt::format("a contract may have {} blocks", most_blocks));
        }
        script_.blocks.push_back(
            {.schedule = std::string{name.text}, .place = name.place, .statements = body()});
    }

    // A colon, and then indented lines or one statement on the same line.
    Statements body() {
        const Place colon = cursor_.peek().place;
        cursor_.expect(":");
        Statements statements;
        if (!cursor_.accept(TokenType::line_end)) {
            if (cursor_.at("if")) cursor_.refuse("begin this 'if' on a line of its own");
            statements.push_back(simple_statement());
            return statements;
        }
        if (!cursor_.accept(TokenType::indent)) {
            script_.source.refuse(colon, "malformed", "an indented line must follow this colon");
        }
        while (!cursor_.accept(TokenType::dedent)) {
            statements.push_back(cursor_.at("if") ? branch() : simple_statement());
        }
        return statements;
    }

    // An `elif` is an `if` within an `else`.
    Statement branch() {
        return cursor_.nested([&] {
            Statement statement{.action = Action::branch, .place = cursor_.take().place};
            statement.expression = expression();
            statement.then = body();
            if (cursor_.at("elif")) {
                statement.otherwise.push_back(branch());
            } else if (cursor_.accept("else")) {
                if (cursor_.at("if")) cursor_.refuse("write 'elif' for 'else if'");
                statement.otherwise = body();
            }
            return statement;
        });
    }

    std::optional<Action> accept_payment() {
        if (cursor_.accept("pay")) return Action::pay;
        if (cursor_.accept("exercise")) return Action::exercise;
        return cursor_.accept("redeem") ? std::optional{Action::redeem} : std::nullopt;
    }

    Statement simple_statement() {
        Statement statement{.place = cursor_.peek().place};
        if (const std::optional<Action> payment = accept_payment()) {
            statement.action = *payment;
            statement.expression = add_expression(
                script_,
                {.kind = Kind::payment, .place = statement.place, .operands = {expression()}});
        } else if (cursor_.at_name()) {
            statement.action = Action::assign;
            statement.name = cursor_.take().text;
            statement.expression = assigned_value(statement);
        } else if (!cursor_.accept("stop")) {
            refuse_statement();
        }
        end_line();
        return statement;
    }

    [[noreturn]] void refuse_statement() const {
        const std::string_view word = cursor_.peek().text;
        if (word == "else" || word == "elif") {
            cursor_.refuse(fmt::format("this '{}' lines up with no 'if'", word));
        }
        if (word == "terms" || word == "state" || word == "schedule" || word == "on") {
            cursor_.refuse(fmt::format("'{}' cannot be inside a block: remove its indent", word));
        }
        cursor_.refuse_next("'pay', 'stop', 'exercise', 'redeem', 'if' or NAME = VALUE");
    }

    int assigned_value(const Statement& statement) {
        if (cursor_.accept("=")) return expression();
        using Update = std::pair<std::string_view, Kind>;
        constexpr auto updates = std::to_array<Update>({{"+=", Kind::add},
                                                        {"-=", Kind::subtract},
                                                        {"*=", Kind::multiply},
                                                        {"/=", Kind::divide}});
        const auto* update = std::ranges::find(updates, cursor_.peek().text, &Update::first);
        if (update == updates.end()) refuse_assignment(statement);
        const Place place = cursor_.take().place;
        const int old = add_expression(
            script_, {.kind = Kind::name, .place = statement.place, .name = statement.name});
        return add_expression(
            script_, {.kind = update->second, .place = place, .operands = {old, expression()}});
    }

    [[noreturn]] void refuse_assignment(const Statement& statement) const {
        if (cursor_.at("[")) cursor_.refuse("a list is set as a whole, not by its elements");
        script_.source.refuse(
            statement.place, "malformed",
            statement.name == "for" || statement.name == "while"
                ? "there are no loops: arithmetic on lists goes by element, and a block runs on "
                  "each of its dates"
                : fmt::format("'{0}' begins no statement: use 'pay', 'stop', 'exercise', 'redeem', "
                              "'if' or {0} = VALUE",
                              statement.name));
    }

    Script& script_;
    Cursor cursor_;
};

}  // namespace

Script parse(Source source) {
    Script script{.source = std::move(source)};
    for (std::size_t role = 0; role < built_in_names.size(); ++role) {
        script.symbols.push_back(
            {.name = std::string{built_in_names.at(role)}, .role = static_cast<Role>(role)});
    }
    Parser(script).run();
    return script;
}

}  // namespace optmc::contracts
