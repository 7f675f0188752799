#include "pricing/contracts/expression_parser.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "pricing/contracts/limits.hpp"

namespace optmc::contracts {
namespace {

// In the order of Relation, and of Kind from `abs` on.
constexpr std::array<std::string_view, 6> relation_texts{"<", "<=", ">", ">=", "==", "!="};
constexpr std::array<std::string_view, 8> function_names{"abs", "exp", "log", "sqrt",
                                                         "min", "max", "sum", "mean"};

// One function for each level of binding, from the loosest.
class ExpressionParser {
public:
    ExpressionParser(Cursor& cursor, Script& script) : cursor_(cursor), script_(script) {}

    int choice() {
        const int chosen = alternatives();
        if (!cursor_.at("if")) return chosen;
        const Place place = cursor_.take().place;
        const int condition = alternatives();
        if (!cursor_.accept("else")) cursor_.refuse_next("'else', as in A if CONDITION else B");
        return add(Kind::choose, place, {condition, chosen, inner(&ExpressionParser::choice)});
    }

private:
    using Level = int (ExpressionParser::*)();
    using Operator = std::pair<std::string_view, Kind>;

    int add(Kind kind, Place place, std::vector<int> operands) {
        return add_expression(script_,
                              {.kind = kind, .place = place, .operands = std::move(operands)});
    }

    int inner(Level level) {
        return cursor_.nested([&] { return (this->*level)(); });
    }

    int from_the_left(Level operand, std::initializer_list<Operator> operators) {
        int left = (this->*operand)();
        while (true) {
            const auto* found = std::ranges::find(operators, cursor_.peek().text, &Operator::first);
            if (found == operators.end()) return left;
            const Place place = cursor_.take().place;
            left = add(found->second, place, {left, (this->*operand)()});
        }
    }

    int alternatives() {
        return from_the_left(&ExpressionParser::conjunction, {{"or", Kind::either}});
    }

    int conjunction() { return from_the_left(&ExpressionParser::negation, {{"and", Kind::both}}); }

    int negation() {
        if (!cursor_.at("not")) return comparison();
        const Place place = cursor_.take().place;
        return add(Kind::invert, place, {inner(&ExpressionParser::negation)});
    }

    int comparison() {
        const int first = sum();
        Expression chain{.kind = Kind::compare, .place = cursor_.peek().place, .operands = {first}};
        while (true) {
            if (cursor_.at("=")) cursor_.refuse("'=' sets a name: write == to compare");
            const auto* found = std::ranges::find(relation_texts, cursor_.peek().text);
            if (found == relation_texts.end()) break;
            cursor_.take();
            chain.relations.push_back(static_cast<Relation>(found - relation_texts.begin()));
            chain.operands.push_back(sum());
        }
        return chain.relations.empty() ? first : add_expression(script_, std::move(chain));
    }

    int sum() {
        return from_the_left(&ExpressionParser::product, {{"+", Kind::add}, {"-", Kind::subtract}});
    }

    int product() {
        return from_the_left(&ExpressionParser::factor,
                             {{"*", Kind::multiply}, {"/", Kind::divide}});
    }

    // -2 ** -3 is -(2 ** (-3)).
    int factor() {
        const Place start = cursor_.peek().place;
        if (cursor_.accept("+")) return inner(&ExpressionParser::factor);
        if (cursor_.accept("-"))
            return add(Kind::negate, start, {inner(&ExpressionParser::factor)});
        const int base = atom();
        if (cursor_.at("[")) cursor_.refuse("only a name may have an index: name this list first");
        if (!cursor_.at("**")) return base;
        const Place place = cursor_.take().place;
        return add(Kind::power, place, {base, inner(&ExpressionParser::factor)});
    }

    int atom() {
        if (cursor_.at(TokenType::number)) {
            const Token& token = cursor_.take();
            return add_expression(script_, {.place = token.place, .number = token.number});
        }
        if (cursor_.accept("(")) return closed_by(")");
        if (cursor_.at("[")) cursor_.refuse("a list cannot be written out: give it as a term");
        if (!cursor_.at_name()) cursor_.refuse_next("a number, a name or '('");
        const Token& word = cursor_.take();
        if (cursor_.accept("(")) return call(word);
        const int name = add_expression(
            script_, {.kind = Kind::name, .place = word.place, .name = std::string{word.text}});
        return cursor_.accept("[") ? add(Kind::index, word.place, {name, closed_by("]")}) : name;
    }

    int closed_by(std::string_view bracket) {
        const int inside = inner(&ExpressionParser::choice);
        cursor_.expect(bracket);
        return inside;
    }

    int call(const Token& word) {
        const auto* found = std::ranges::find(function_names, word.text);
        if (found == function_names.end()) {
            script_.source.refuse(word.place, "unknown-name",
                                  fmt::format("there is no function '{}': use one of {}", word.text,
                                              fmt::join(function_names, ", ")));
        }
        const auto kind =
            static_cast<Kind>(static_cast<int>(Kind::abs) + (found - function_names.begin()));
        std::vector<int> arguments;
        do {
            arguments.push_back(inner(&ExpressionParser::choice));
        } while (cursor_.accept(",") && !cursor_.at(")"));
        if (!cursor_.accept(")")) cursor_.refuse_next("',' or ')'");
        if (kind < Kind::min && arguments.size() > 1) {
            script_.source.refuse(
                word.place, "malformed",
                fmt::format("{} takes one argument, not {}", word.text, arguments.size()));
        }
        return add(kind, word.place, std::move(arguments));
    }

    Cursor& cursor_;
    Script& script_;
};

}  // namespace

int add_expression(Script& script, Expression expression) {
    for (const int operand : expression.operands) {
        expression.height = std::max(expression.height, script.expressions[operand].height + 1);
    }
    if (expression.height > most_height) {
        script.source.refuse(
            expression.place, "over-limit",
            fmt::format("an expression may chain {} operations: name a part of it", most_height));
    }
    script.expressions.push_back(std::move(expression));
    return static_cast<int>(script.expressions.size()) - 1;
}

int parse_expression(Cursor& cursor, Script& script) {
    return ExpressionParser(cursor, script).choice();
}

}  // namespace optmc::contracts
