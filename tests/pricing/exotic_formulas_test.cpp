// The closed forms beyond Black's: against the reference tables, parities, limits and extremes.
#include <array>
#include <numbers>
#include <random>

#include "optmc/errors.hpp"
#include "pricing/analytic/closed_form.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

constexpr Position plain_call{.spot = 100, .strike = 100, .maturity = 1, .rate = 0.05, .vol = 0.2};
constexpr std::array barrier_types{BarrierType::up_in, BarrierType::up_out, BarrierType::down_in,
                                   BarrierType::down_out};

double formula_of(const Position& position) {
    validate(position);
    return closed_form_price(position).value();
}

Position as_put(const Position& position) {
    return with(position, &Position::type, OptionType::put);
}

Position as_digital(const Position& position) {
    return with(position, &Position::payoff, Payoff::digital);
}

Position as_barrier(Position position, BarrierType type, double level) {
    position.payoff = Payoff::barrier;
    position.barrier = level;
    position.barrier_type = type;
    position.monitoring = Monitoring::continuous;
    return position;
}

Position as_lookback(Position position) {
    position.payoff = Payoff::lookback;
    position.strike = required;
    position.monitoring = Monitoring::continuous;
    return position;
}

Position as_average(const Position& position, Payoff payoff, std::uint32_t dates) {
    return with(with(position, &Position::payoff, payoff), &Position::steps, dates);
}

Position under_heston(Position position, double kappa, double xi, double rho) {
    position.model = Model::heston;
    position.v0 = position.theta = position.vol * position.vol;
    position.vol = required;
    position.kappa = kappa;
    position.xi = xi;
    position.rho = rho;
    return position;
}

Position under_merton(Position position, double intensity, double mean, double vol) {
    position.model = Model::merton;
    position.jump_intensity = intensity;
    position.jump_mean = mean;
    position.jump_vol = vol;
    return position;
}

TEST_CASE("each reference row has its closed form, or none where it has no formula") {
    for (const auto& rows : {path_rows(), model_rows()}) {
        for (const ReferenceRow& row : rows) {
            CAPTURE(row.cells.at("id"));
            const std::string method = row.cells.at("ref_method");
            if (method == "asian-convolution" || method == "barrier-quadrature") {
                CHECK(!closed_form_price(row.position()));
                CHECK(!closed_form_greeks(row.position()));
            } else {
                CHECK(formula_of(row.position()) == near(row["ref_price"], row["ref_error"]));
                CHECK(closed_form_greeks(row.position()));
            }
        }
    }
}

TEST_CASE("under each model, calls less puts are forwards, and a digital is a tight spread") {
    for (const ReferenceRow& row : model_rows()) {
        CAPTURE(row.cells.at("id"));
        const Position call = with(row.position(), &Position::type, OptionType::call);
        const double discount = std::exp(-call.rate * call.maturity);
        const double yield = call.model == Model::bachelier ? call.rate : call.dividend;
        const double forward =
            call.spot * std::exp(-yield * call.maturity) - call.strike * discount;
        CHECK(formula_of(call) - formula_of(as_put(call)) ==
              near(forward, 1e-12 * std::abs(call.spot)));

        const double gap = 1e-5 * std::abs(call.strike);
        const double spread = (formula_of(with(call, &Position::strike, call.strike - gap)) -
                               formula_of(with(call, &Position::strike, call.strike + gap))) /
                              (2 * gap);
        CHECK(formula_of(as_digital(call)) == near(spread, 1e-7));
        CHECK(formula_of(as_digital(as_put(call))) == near(discount - spread, 1e-7));
    }
}

TEST_CASE("a knock-in and a knock-out make the vanilla, whichever side the strike is on") {
    for (const ReferenceRow& row : european_rows()) {
        CAPTURE(row.cells.at("id"));
        const Position vanilla = row.position();
        for (const double level : {0.7 * vanilla.spot, 0.98 * vanilla.spot, 1.2 * vanilla.spot}) {
            for (const std::size_t in : {0, 2}) {
                CHECK(formula_of(as_barrier(vanilla, barrier_types.at(in), level)) +
                          formula_of(as_barrier(vanilla, barrier_types.at(in + 1), level)) ==
                      near(row["ref_price"], row["ref_error"]));
            }
        }
    }
}

TEST_CASE("a barrier that is near, or already crossed") {
    CHECK(formula_of(as_barrier(plain_call, BarrierType::down_out, 95)) == near(5.636258109, 1e-9));
    const Position fallen = with(plain_call, &Position::spot, 85);
    CHECK(formula_of(as_barrier(fallen, BarrierType::down_out, 90)) == 0);
    CHECK(formula_of(as_barrier(fallen, BarrierType::down_in, 90)) == near(3.213598553, 1e-9));
    CHECK(formula_of(as_barrier(plain_call, BarrierType::up_out, 100)) == 0);
}

TEST_CASE("a lookback with no carry is the limit of those with some") {
    for (const Position& side : {plain_call, as_put(plain_call)}) {
        const Position stock = as_lookback(side);
        const double between = (formula_of(with(stock, &Position::dividend, 0.047)) +
                                formula_of(with(stock, &Position::dividend, 0.053))) /
                               2;
        const double future = formula_of(with(stock, &Position::model, Model::black76));
        CHECK(future == near(between, 1e-3));
        // By quadrature over the law of the extremum.
        CHECK(future ==
              near(side.type == OptionType::call ? 14.253482409204 : 16.155941258205, 1e-10));
        CHECK(formula_of(with(stock, &Position::dividend, 0.05 + 1e-13)) == near(future, 1e-10));
    }
}

TEST_CASE("a Bachelier average over two dates has five eighths of the variance") {
    const Position normal{
        .spot = -5, .strike = -5, .maturity = 4, .rate = 0, .vol = 3, .model = Model::bachelier};
    CHECK(formula_of(as_average(normal, Payoff::asian, 2)) ==
          near(std::sqrt(36 * 5.0 / 8 / (2 * std::numbers::pi)), 1e-14));
}

TEST_CASE("Heston with the Feller condition broken, and at the ends of its ranges") {
    const Position no_rate = with(plain_call, &Position::rate, 0);
    CHECK(formula_of(under_heston(no_rate, 0.5, 1, 0.1)) == near(5.531208, 1e-6));
    // By Lewis's integral along the real axis, in 30 digits.
    CHECK(formula_of(under_heston(no_rate, 0, 2, -0.9)) == near(2.1038425309886, 1e-10));
    CHECK(formula_of(under_heston(no_rate, 0.1, 3, 0.95)) == near(2.2657956637319, 1e-10));
    for (const double xi : {0.0, 1e-200, 1e-12}) {
        CHECK(formula_of(under_heston(plain_call, 0, xi, -1)) == near(call_price, 1e-9));
    }
}

// Each of these is the vanilla in disguise, and reaches the Greeks through another formula.
TEST_CASE("Greeks by differences match the reference Greeks") {
    const std::array columns{"ref_delta", "ref_gamma", "ref_vega", "ref_theta", "ref_rho"};
    for (const ReferenceRow& row : european_rows()) {
        CAPTURE(row.cells.at("id"));
        const Position vanilla = row.position();
        std::vector disguises{as_average(vanilla, Payoff::asian_geometric, 1),
                              as_barrier(vanilla, BarrierType::down_out, 1e-9 * vanilla.spot)};
        if (vanilla.model == Model::black_scholes) {
            disguises.push_back(under_heston(vanilla, 0, 1e-12, 0.5));
            disguises.push_back(under_merton(vanilla, 3, 0, 0));
        }
        for (const Position& position : disguises) {
            const GreekValues greeks = closed_form_greeks(position).value();
            for (std::size_t i = 0; i < columns.size(); ++i) {
                CHECK(greeks[i] == near(row[columns[i]], 1e-7 * std::abs(row[columns[i]])));
            }
        }
    }
}

TEST_CASE("a barrier's Greeks obey the Black-Scholes equation, a hair from the barrier too") {
    for (const BarrierType type : barrier_types) {
        const double side = type == BarrierType::up_in || type == BarrierType::up_out ? 1 : -1;
        for (const double distance : {15.0, 1e-6}) {
            const Position position =
                as_barrier(with(plain_call, &Position::strike, 90), type, 100 + side * distance);
            const auto [delta, gamma, vega, theta, rho] = closed_form_greeks(position).value();
            CHECK(theta + 0.05 * 100 * delta + 0.04 * 100 * 100 * gamma / 2 ==
                  near(0.05 * formula_of(position), 1e-7));
            CHECK(delta != 0);
        }
    }
}

TEST_CASE("with no vol or no time, a formula gives the one path's payoff, and no Greeks") {
    for (const double vol : {0.0, 1e-200, 1e-13}) {
        const Position sure = with(plain_call, &Position::vol, vol);
        const double discount = std::exp(-0.05);
        const double gain = 100 - 100 * discount;
        CHECK(formula_of(as_digital(sure)) == near(discount, 1e-14));
        CHECK(formula_of(as_barrier(sure, BarrierType::up_out, 105)) == 0);
        CHECK(formula_of(as_barrier(sure, BarrierType::up_out, 106)) == near(gain, 1e-12));
        CHECK(formula_of(as_barrier(sure, BarrierType::up_in, 105)) == near(gain, 1e-12));
        CHECK(formula_of(as_lookback(sure)) == near(gain, 1e-12));
        CHECK(formula_of(as_average(sure, Payoff::asian_geometric, 2)) ==
              near(100 * discount * std::expm1(0.0375), 1e-12));
        CHECK(!closed_form_greeks(as_digital(sure)));
    }
    const Position today = with(with(plain_call, &Position::maturity, 0), &Position::spot, 105);
    CHECK(formula_of(under_heston(today, 1, 1, 0)) == 5);
    CHECK(formula_of(under_merton(today, 1, -0.1, 0.1)) == 5);
    CHECK(formula_of(with(today, &Position::model, Model::bachelier)) == 5);
    CHECK(formula_of(as_lookback(today)) == 0);
    CHECK(formula_of(as_digital(with(today, &Position::spot, 100))) == 0);
}

TEST_CASE("at the ends of every range, a closed form is finite and within its bounds") {
    std::mt19937 dice{1};
    const auto any = [&](std::initializer_list<double> values) {
        return values.begin()[dice() % values.size()];
    };
    int priced = 0;
    for (int trial = 0; trial < 1500; ++trial) {
        const auto price = [&] { return any({1e-100, 0.9, 1, 1, 1.1, 1e100}); };
        const Position vanilla{.type = dice() % 2 == 0 ? OptionType::call : OptionType::put,
                               .spot = price(),
                               .strike = price(),
                               .maturity = any({0, 1e-300, 1e-6, 1, 1}),
                               .rate = any({-100, 0, 0.05, 100}),
                               .vol = any({0, 1e-99, 1e-8, 0.2, 10, 100}),
                               .dividend = any({-100, 0, 0.05, 100})};
        for (const Position& position :
             {as_digital(vanilla), as_lookback(vanilla),
              as_average(vanilla, Payoff::asian_geometric, 100'000),
              as_barrier(vanilla, barrier_types.at(dice() % 4), price()),
              with(with(vanilla, &Position::dividend, 0), &Position::model, Model::bachelier),
              under_merton(vanilla, any({0, 1, 500}), any({-3, 0, 3}), any({0, 2})),
              under_heston(vanilla, any({0, 2e4}), any({1e-9, 1, 2e4}), any({-1, 0, 1}))}) {
            try {
                validate(position);
            } catch (const InputError&) {
                continue;
            }
            CAPTURE(trial);
            const auto value = closed_form_price(position);
            CHECK((value || position.model == Model::heston));
            const double most = std::max({vanilla.spot, vanilla.strike, vanilla.vol, 1.0}) * 1e4 *
                                std::exp(std::max({0.0, -vanilla.rate, -vanilla.dividend}));
            CHECK((value.value_or(0) >= 0 && value.value_or(0) <= most));
            if (trial % 10 == 0) {
                for (const double greek : closed_form_greeks(position).value_or(GreekValues{})) {
                    CHECK(std::isfinite(greek));
                }
            }
            priced += value ? 1 : 0;
        }
    }
    CHECK(priced > 9000);
}

}  // namespace
}  // namespace optmc::test
