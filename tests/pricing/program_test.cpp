// The recorder, the simplifier and the interpreter, against the same code run on plain numbers.
#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "pricing/program/evaluate.hpp"
#include "pricing/program/simplify.hpp"

namespace optmc {
namespace {

double first_channel(Recorder& recorder, const std::function<double(std::size_t)>& normal) {
    return evaluate(path_program(recorder.finish()), 1, normal)[0];
}

double counting_up(std::size_t draw) {
    return static_cast<double>(draw + 1);
}

TEST_CASE("each row of a loop has its own constants, and runs as often as it says") {
    Recorder recorder;
    const Variable sum(recorder, 0.0);
    const std::vector<double> weights{10, 100, 1000};
    recorder.repeat(3, [&](std::size_t row) {
        sum.set(fma(recorder.draw(), Traced::constant(weights[row]), sum.get()));
        recorder.when(row == 1,
                      [&] { sum.set(sum.get() + Traced::constant(0.25 * weights[row])); });
        return row == 1 ? 2 : 1;
    });
    recorder.output(0, sum.get());
    CHECK(first_channel(recorder, counting_up) == 10 + (200 + 25) + (300 + 25) + 4000);
}

TEST_CASE("trades that differ only in their numbers share a program") {
    const auto record = [](double strike, std::size_t dates) {
        Recorder recorder;
        const Variable sum(recorder, 0.0);
        recorder.repeat(dates, [&](std::size_t row) {
            sum.set(sum.get() +
                    recorder.draw() * Traced::constant(1 / static_cast<double>(row + 1)));
            return 1;
        });
        recorder.output(0, max(sum.get() - Traced::constant(strike), 0.0));
        return recorder.finish();
    };
    CHECK(record(1, 2).trace == record(5, 300).trace);
    CHECK(record(1, 2).table != record(5, 2).table);
}

TEST_CASE("a loop whose rows differ in their operations is refused") {
    Recorder recorder;
    const Variable sum(recorder, 0.0);
    const auto body = [&](std::size_t row) {
        sum.set(row == 0 ? sum.get() + recorder.draw() : sum.get() * recorder.draw());
        return 1;
    };
    CHECK_THROWS_AS(recorder.repeat(2, body), std::logic_error);
}

// Random statements on a few variables, with loops, done once on Traced values and once on doubles.
class RandomStatements {
public:
    explicit RandomStatements(unsigned seed) : random_(seed) {
        for (int i = 0; i < variable_count; ++i) variables_.emplace_back(recorder_, 1.0 + i);
    }

    void check() {
        const Block program = block(0);
        std::vector<double> plain{1, 2, 3, 4};
        std::size_t drawn = 0;
        run(program, plain, {}, drawn);
        record(program, {});
        for (int i = 0; i < variable_count; ++i) recorder_.output(i, variables_[i].get());
        CHECK(evaluate(path_program(recorder_.finish()), variable_count, normal) == plain);
    }

private:
    static constexpr int variable_count = 4;

    enum class Kind { read, draw, subtract, write, loop };
    struct Statement {
        Kind kind;
        std::size_t a;
        std::size_t b;
        std::vector<Statement> body{};
    };
    using Block = std::vector<Statement>;

    static double normal(std::size_t draw) { return std::sin(static_cast<double>(draw)); }

    Block block(int depth) {
        Block statements{{Kind::read, random_(), 0}};
        for (int i = 0; i < 12; ++i) {
            statements.push_back(
                {static_cast<Kind>(random_() % (depth < 2 ? 5 : 4)), random_(), random_()});
            if (statements.back().kind == Kind::loop) statements.back().body = block(depth + 1);
        }
        return statements;
    }

    static void run(const Block& statements, std::vector<double>& variables,
                    std::vector<double> values, std::size_t& drawn) {
        for (const auto& [kind, a, b, body] : statements) {
            if (kind == Kind::read) values.push_back(variables[a % variable_count]);
            if (kind == Kind::draw) values.push_back(normal(drawn++));
            if (kind == Kind::subtract)
                values.push_back(values[a % values.size()] - values[b % values.size()]);
            if (kind == Kind::write) variables[a % variable_count] = values[b % values.size()];
            for (int pass = 0; kind == Kind::loop && pass < 4; ++pass)
                run(body, variables, values, drawn);
        }
    }

    void record(const Block& statements, std::vector<Traced> values) {
        for (const Statement& statement : statements) {
            const auto& [kind, a, b, body] = statement;
            if (kind == Kind::read) values.push_back(variables_[a % variable_count].get());
            if (kind == Kind::draw) values.push_back(recorder_.draw());
            if (kind == Kind::subtract)
                values.push_back(values[a % values.size()] - values[b % values.size()]);
            if (kind == Kind::write) variables_[a % variable_count].set(values[b % values.size()]);
            if (kind != Kind::loop) continue;
            recorder_.repeat(2, [&](std::size_t /*row*/) {
                record(statement.body, values);
                return 2;
            });
        }
    }

    std::mt19937 random_;
    Recorder recorder_;
    std::vector<Variable> variables_;
};

TEST_CASE("removing copies and sharing registers changes no value of a random program") {
    for (unsigned seed = 0; seed < 500; ++seed) {
        CAPTURE(seed);
        RandomStatements(seed).check();
    }
}

}  // namespace
}  // namespace optmc
