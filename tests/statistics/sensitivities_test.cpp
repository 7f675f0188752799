// Sensitivities against bumps on the same paths, and against formulas.
#include <fmt/format.h>

#include "tests/support/bumps.hpp"
#include "tests/support/early.hpp"

namespace optmc::test {
namespace {

std::vector<Sensitivity> rows_of(const RandomTrade& one, const Settings& settings) {
    return price(one.trade, one.market, with_sensitivities(settings)).sensitivities.value();
}

// The two errors are on the same paths, so their sum is cautious.
void check_against_bump(const RandomTrade& one, const Sensitivity& input, Estimate found,
                        double share, const Settings& settings, double bias) {
    const Estimate bump = bumped(one, input, share, settings);
    INFO(name_of(input));
    CHECK(found.value == within_errors(4, {bump.value, std::hypot(found.std_error, bump.std_error),
                                           bias * std::abs(bump.value) + 1e-6}));
}

// Every `stride`-th input, from the first that the seed chooses.
std::vector<Sensitivity> some_inputs_of(const RandomTrade& one, std::uint64_t seed,
                                        std::size_t most) {
    const std::vector<Sensitivity> all = inputs_of(one);
    const std::size_t stride = (all.size() + most - 1) / most;
    std::vector<Sensitivity> some;
    for (std::size_t i = seed % stride; i < all.size(); i += stride) some.push_back(all[i]);
    return some;
}

TEST_CASE("where nothing jumps, each adjoint is the bump on the same paths") {
    const int seeds = backend_under_test() == Backend::cuda ? 7 : 28;  // each compiles two kernels
    for (std::uint64_t seed = 0; seed < static_cast<std::uint64_t>(seeds); ++seed) {
        RandomTrade one = pinned(smooth_random_trade(seed));
        const Model model = one.trade.position.model;
        if (model == Model::local_vol) continue;
        if (seed % 3 == 0) {
            one.trade.position.rate = required;
            one.market.curves = {{.times = {0.2, 0.7, 3}, .rates = {0.01, 0.03, 0.04}}};
            one.market.underlyings.back().cash_dividends = {{0.1, 2}, {0.6, 3}};
            if (seed % 2 == 0 && model == Model::black_scholes)
                one.trade.dividend_model = DividendModel::spot;
        }
        const Settings settings{.paths = 200, .seed = seed, .antithetic = seed % 4 == 1};
        const Result result = price(one.trade, one.market, with_sensitivities(settings));
        const double size = std::max(result.payoff.max, -result.payoff.min);
        for (const Sensitivity& input : some_inputs_of(one, seed, 20)) {
            if (input.input == "jump_intensity") continue;
            INFO("seed ", seed, ": ", name_of(input));
            const Estimate bump = bumped(one, input, 1e-7, settings);
            CHECK(figure_of(input, result.sensitivities.value()).value ==
                  near(bump.value, 1e-4 * (std::abs(bump.value) + bump.std_error) + 1e-6 * size));
        }
    }
}

TEST_CASE("a random contract's sensitivities agree with bumps, jumps and all") {
    const int seeds = backend_under_test() == Backend::cuda ? 7 : 21;
    for (std::uint64_t seed = 0; seed < static_cast<std::uint64_t>(seeds); ++seed) {
        RandomTrade one = pinned(random_trade(seed));
        const Model model = one.trade.position.model;
        if (model != Model::heston) one.trade.substeps = 1;
        const Settings settings{.paths = 8192, .seed = seed};
        const std::vector<Sensitivity> rows = rows_of(one, settings);
        CAPTURE(seed);
        for (const Sensitivity& input : some_inputs_of(one, seed, 4))
            check_against_bump(one, input, figure_of(input, rows), 0.05, settings, 0.02);
    }
}

TEST_CASE("counts, flags, running extremes and paths that rest on a level keep their jumps") {
    const std::array contracts{
        "state n = 0\non dates:\n  if spot > 105: n = n + 1\non expiry: pay 1 if n >= 3 else 0",
        "state top = 0, hit = 0\non dates:\n  top = max(top, spot)\n  if top >= 115: hit = 1\n"
        "on expiry: pay hit",
        "on dates:\n  if low <= 90:\n    pay 1\n    stop",
        "on expiry: pay 1 if max(spot - 110, 0) > 0 else 0",
        "on expiry: pay 1 if min(spot, 110) == 110 else 0",
        "state lo = 1000\non dates:\n  lo = min(lo, spot)\n  if lo > 80: pay 0.05\n"
        "on expiry: pay 1 if lo > 80 else 0",
        "on expiry: pay 1 + sqrt(spot - 100) / 100 if spot > 100 else 0"};
    for (const std::string text : contracts) {
        RandomTrade one{.trade = trade_on(market_of(1, 0), text), .market = market_of(1, 0)};
        if (mentions(text, "on dates")) one.trade.position.steps = 8;
        const Settings settings{.paths = 3 << 17};
        const Sensitivity spot{"spot", "1"};
        const Estimate found = figure_of(spot, rows_of(one, settings));
        CAPTURE(text);
        CHECK(found.std_error < 0.03 * std::abs(found.value));
        check_against_bump(one, spot, found, 0.05, settings, 0);
    }
}

// Of 1 paid above the strike, on the first asset of market_of.
double digital_delta(double strike) {
    const double d = (std::log(100 / strike) + 0.03) / 0.2;
    return std::exp(-0.05 - d * d / 2) / std::sqrt(2 * std::numbers::pi) / 20;
}

Estimate delta_of(const std::string& contract, const Settings& settings = {.paths = 1 << 20}) {
    const MarketData market = market_of(1, 0);
    Trade trade = trade_on(market, contract);
    if (mentions(contract, "on dates")) trade.position.steps = 4;
    return total_of("spot", rows_of({trade, market}, settings));
}

TEST_CASE("one edge counts once, however many comparisons have it") {
    CHECK(3 * digital_delta(80) ==
          within_errors(4, delta_of("on dates:\n  if time > 0.9 and spot >= 80: pay 2\n"
                                    "on expiry: pay 1 if spot >= 80 else 0")));
    CHECK(digital_delta(110) ==
          within_errors(
              4, delta_of("on expiry: pay 1 if spot > 110 and spot >= 110 and 110 < spot else 0")));
    CHECK(-2 * digital_delta(100) ==
          within_errors(
              4, delta_of("on expiry:\n  if spot > 100: pay 1\n  elif spot / 100 <= 1: pay 3")));
}

TEST_CASE("so does one that is compared both before and after a floor, or in rounded forms") {
    const std::string plain = "  pay 1 if spot > 100 else 0\n";
    const std::string floored = "  pay 1 if max(spot - 100, 0) > 0 else 0\n";
    CHECK(2 * digital_delta(100) == within_errors(4, delta_of("on expiry:\n" + plain + floored)));
    CHECK(2 * digital_delta(100) == within_errors(4, delta_of("on expiry:\n" + floored + plain)));
    CHECK(digital_delta(70) ==
          within_errors(
              4, delta_of(
                     "on expiry:\n  x = spot / 100\n  pay 1 if x > 0.7 and x - 1 > -0.3 else 0")));
}

TEST_CASE("each of many assets' running lows keeps its own edge") {
    const MarketData market = market_of(5, 0.6);
    const std::string text =
        "state lo = initial\non dates:\n  lo = min(lo, spot)\n"
        "  if sum(1 if lo < 0.85 * initial else 0) >= 2: stop\non expiry: pay 1";
    RandomTrade one = pinned({.trade = trade_on(market, text), .market = market});
    one.trade.position.steps = 6;
    const Settings settings{.paths = 1 << 16};
    const Sensitivity spot{"spot", "2"};
    const Estimate found = figure_of(spot, rows_of(one, settings));
    CHECK(found.std_error < 0.08 * found.value);
    check_against_bump(one, spot, found, 0.1, settings, 0);
}

TEST_CASE("a kink at today's high leaves a near barrier its jump") {
    const MarketData market = market_of(1, 0);
    const RandomTrade one{trade_on(market, "on expiry: pay max(high - 100, 0) if low > 98 else 0"),
                          market};
    const Settings settings{.paths = 1 << 18};
    const Sensitivity vol{"vol", "1"};
    check_against_bump(one, vol, figure_of(vol, rows_of(one, settings)), 0.05, settings, 0);
}

TEST_CASE("paths may rest on an edge that few of them reach") {
    CHECK(digital_delta(55) ==
          within_errors(4, delta_of("on expiry: pay 1 if max(spot - 55, 0) > 0 else 0")));
    CHECK(digital_delta(190) ==
          within_errors(4, delta_of("on expiry: pay 1 if min(spot, 190) == 190 else 0")));
}

TEST_CASE("under Sobol the error allows for the bias of the bands") {
    const Estimate found = delta_of("on expiry: pay 1 if spot > 103 else 0",
                                    {.paths = 1 << 17, .generator = Generator::sobol});
    CHECK(digital_delta(103) == within_errors(2, found));
    CHECK(found.std_error < 0.01 * found.value);
}

TEST_CASE("a barrier beside the spot has its formula's sensitivities, and a hit stays a hit") {
    Position option = with(written_call, &Position::payoff, Payoff::barrier);
    option.monitoring = Monitoring::continuous;
    option.barrier_type = BarrierType::down_in;
    const Settings by_formula{.method = PricingMethod::formula};
    for (const double barrier : {99.97, 100.0, 100.1}) {
        option.barrier = barrier;
        CAPTURE(barrier);
        const double exact =
            price(option, with(by_formula, &Settings::greeks, true)).greeks.value().delta.value;
        CHECK(total_of("spot", rows_of({{option}, {}}, by_formula)).value == near(exact, 1e-4));
        const Estimate found = total_of("spot", rows_of({{option}, {}}, {.paths = 1 << 21}));
        CHECK(exact == within_errors(4, found));
        CHECK(found.std_error < 0.12);
    }
}

TEST_CASE("a trade that has begun, or is still to begin, agrees with bumps") {
    RandomTrade one{
        .trade = trade_on(market_of(1, 0),
                          "on dates:\n  if spot / initial >= 1.05:\n    pay 1\n    stop\n"
                          "on expiry: pay min(low / initial, 1)"),
        .market = market_of(1, 0)};
    one.market.underlyings[0].fixings = {{-0.5, 97}, {-0.125, 93}};
    one.trade.position.steps = 4;
    const Settings settings{.paths = 1 << 16};
    for (const double start : {-0.5, 0.25}) {
        one.trade.start = start;
        CAPTURE(start);
        const std::vector<Sensitivity> rows = rows_of(one, settings);
        for (const Sensitivity& input : inputs_of(one))
            check_against_bump(one, input, figure_of(input, rows), 0.03, settings, 0.01);
    }
}

TEST_CASE("a range that is narrower than the usual band has its delta") {
    const std::map<std::string, double> ranges{{"115 < spot < 115.5", 115.5},
                                               {"115 < spot and 2 * spot < 234", 117}};
    for (const auto& [range, top] : ranges) {
        CHECK(digital_delta(115) - digital_delta(top) ==
              within_errors(4, delta_of("on expiry: pay 1 if " + range + " else 0")));
    }
}

TEST_CASE("each model's sensitivities are those of its formula") {
    const Position call = with(written_call, &Position::strike, 105);
    Position barrier = with(call, &Position::payoff, Payoff::barrier);
    barrier.monitoring = Monitoring::continuous;
    barrier.barrier_type = BarrierType::down_out;
    barrier.barrier = 99.5;
    Position merton =
        with(with(call, &Position::model, Model::merton), &Position::payoff, Payoff::digital);
    merton.jump_intensity = 0.5;
    merton.jump_mean = -0.1;
    merton.jump_vol = 0.15;
    Position currency = with(call, &Position::model, Model::garman_kohlhagen);
    currency.foreign_rate = 0.02;
    const std::array positions{
        call, barrier, merton, currency,
        with(with(call, &Position::model, Model::bachelier), &Position::vol, 20)};
    for (const Position& position : positions) {
        const auto exact = rows_of({{position}, {}}, {.method = PricingMethod::formula});
        const auto found = rows_of({{position}, {}}, {.paths = 1 << 19});
        CHECK(found.size() == exact.size());
        for (const Sensitivity& row : exact) {
            INFO(name_of(row));
            CHECK(row.value == within_errors(4, figure_of(row, found)));
        }
    }
}

TEST_CASE("the standard errors match the spread over seeds, whatever the batches hold") {
    const Position digital = with(written_call, &Position::payoff, Payoff::digital);
    const double delta = std::exp(-0.05 - 0.15 * 0.15 / 2) / std::sqrt(2 * std::numbers::pi) / 20;
    const std::array jobs{Settings{.paths = 20'000}, Settings{.paths = 4096, .antithetic = true},
                          Settings{.paths = 4096, .generator = Generator::sobol}};
    for (Settings settings : jobs) {
        constexpr int seeds = 100;
        const bool is_sobol = settings.generator == Generator::sobol;
        // Under Sobol a smooth payoff shows whether each batch is one scramble. Its delta is
        // N(0.35).
        double squares = 0;
        for (settings.seed = 0; settings.seed < seeds; ++settings.seed) {
            const Estimate found =
                total_of("spot", rows_of({{is_sobol ? written_call : digital}, {}}, settings));
            squares +=
                std::pow((found.value - (is_sobol ? 0.636830651 : delta)) / found.std_error, 2);
        }
        CHECK(std::sqrt(squares / seeds) == near(1.03, 0.3));
    }
}

RandomTrade quoted_call(Model model, double maturity, double strike) {
    RandomTrade one{.trade = {.position = {.strike = strike, .maturity = maturity, .model = model},
                              .underlyings = {"1"}},
                    .market = live_market(1)};
    one.market.underlyings[0].vol = required;
    return one;
}

TEST_CASE("a vanilla under local vol has its vega on its own quote, and Black's other figures") {
    const Sensitivity quote{.input = "vol", .underlying = "1", .maturity = 1, .strike = 100};
    RandomTrade call = quoted_call(Model::black_scholes, 1, 100);
    const auto exact = rows_of(call, {.method = PricingMethod::formula});
    const double vega = figure_of(quote, exact).value;
    CHECK(total_of("vol", exact).value == vega);

    call.trade.position.model = Model::local_vol;
    call.trade.substeps = 1024;  // longer ones blur a quote into its neighbours
    const auto found = rows_of(call, {.paths = 1 << 16});
    CHECK(figure_of(quote, found).std_error < 0.1 * vega);
    CHECK(total_of("vol", found).value == near(vega, 0.02 * vega));
    for (const Sensitivity& row : found) {
        INFO(name_of(row));
        const double size = std::abs(total_of(row.input, exact).value);
        CHECK(row.value ==
              within_errors(4, {figure_of(row, exact).value, row.std_error.value(), 0.02 * size}));
    }
}

TEST_CASE("under local vol the buckets add up to the parallel bump, and each is its own bump") {
    RandomTrade asian = quoted_call(Model::local_vol, 2.5, 100);
    asian.trade.position.payoff = Payoff::asian;
    asian.trade.position.steps = 10;
    asian.trade.substeps = 3;
    const Settings settings{.paths = 1 << 15};
    const auto rows = rows_of(asian, settings);
    const Estimate total = total_of("vol", rows);
    CHECK(total.value ==
          near(bumped(asian, {"vol", "1"}, 0.01, settings).value, 0.01 * total.value));
    for (const Sensitivity& input : inputs_of(asian))
        check_against_bump(asian, input, figure_of(input, rows), 0.01, settings, 0.01);
    for (const double maturity : {0.25, 1.0, 2.0}) {
        const Sensitivity quote{
            .input = "vol", .underlying = "1", .maturity = maturity, .strike = 100};
        check_against_bump(asian, quote, figure_of(quote, rows), 0.002, settings, 0.05);
    }
}

TEST_CASE("an option between the quotes has the sensitivities of its interpolated vol") {
    for (const double maturity : {0.1, 0.7, 3.0}) {
        const RandomTrade call = quoted_call(Model::black_scholes, maturity, 97);
        const Settings settings{.paths = 512};
        const auto rows = rows_of(call, settings);
        const double vega = total_of("vol", rows).value;
        CAPTURE(maturity);
        CHECK(vega == near(bumped(call, {"vol", "1"}, 1e-4, settings).value, 0.002 * vega));
        const Sensitivity& largest = *std::ranges::max_element(
            rows, {}, [](const Sensitivity& row) { return row.strike ? row.value : 0; });
        CHECK(largest.value == near(bumped(call, largest, 1e-4, settings).value, 0.02 * vega));
        for (const Sensitivity& input : inputs_of(call)) {
            INFO(name_of(input));
            const double bump = bumped(call, input, 1e-4, settings).value;
            CHECK(figure_of(input, rows).value == near(bump, 0.002 * std::abs(bump) + 2e-4));
        }
    }
}

// The product of the prices is lognormal, so the option on its root has Black's formula.
TEST_CASE("the Greeks of many assets come from the reverse pass, and are a geometric basket's") {
    const MarketData market = market_of(5, 0.5);
    const Trade basket = trade_on(market, "on expiry: pay max(exp(mean(log(spot))) - 110, 0)");
    double spot = 1;
    double variance = 0;
    double yield = 0;
    for (const Underlying& one : market.underlyings) {
        spot *= std::pow(one.spot, 0.2);
        yield += (one.dividend + one.vol * one.vol / 2) / 5;
        for (const Underlying& other : market.underlyings)
            variance += one.vol * other.vol * (&one == &other ? 1 : 0.5) / 25;
    }
    const Position twin{.spot = spot,
                        .strike = 110,
                        .maturity = 1,
                        .rate = 0.05,
                        .vol = std::sqrt(variance),
                        .dividend = yield - variance / 2};
    const Greeks exact =
        price(twin, {.greeks = true, .method = PricingMethod::formula}).greeks.value();
    const Greeks found = price(basket, market, {.paths = 1 << 17, .greeks = true}).greeks.value();
    const auto check = [](const Greek& greek, double right) {
        CHECK(greek.value == within_errors(4, {right, greek.std_error.value()}));
        CHECK(greek.std_error.value() < 0.05 * std::abs(right));
    };
    check(found.theta, exact.theta.value);
    check(found.rho, exact.rho.value);
    for (std::size_t i = 0; i < 5; ++i) {
        const Underlying& one = market.underlyings[i];
        const double slope = spot / one.spot / 5;
        check(found.by_underlying[i].delta, exact.delta.value * slope);
        double by_vol = 0;  // of the variance
        for (std::size_t j = 0; j < 5; ++j) {
            const Underlying& other = market.underlyings[j];
            by_vol += other.vol * (i == j ? 2 : 1) / 25;
            const double bend = slope / other.spot * (i == j ? -0.8 : 0.2);
            if (i != j)
                check(found.by_underlying[i].gamma[j],
                      exact.gamma.value * slope * spot / other.spot / 5 + exact.delta.value * bend);
        }
        check(found.by_underlying[i].vega,
              exact.vega.value * by_vol / (2 * twin.vol) -
                  exact.delta.value * spot * (one.vol / 5 - by_vol / 2));
    }
}

}  // namespace
}  // namespace optmc::test
