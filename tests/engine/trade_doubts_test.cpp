// The warnings and the refusals of trades.
#include "tests/support/reference.hpp"
#include "tests/support/trades.hpp"

namespace optmc::test {
namespace {

TEST_CASE("an error that rests on few paths, or on a tail that none reaches, draws a warning") {
    MarketData market = market_of(1, 0);
    const auto warnings = [&](const char* text) {
        return price(trade_on(market, text), market, {.paths = 10'000}).warnings;
    };
    CHECK(mentions(warnings("on expiry:\n  pay 1 if spot > 40 else -1000"), "pays the same"));
    CHECK(mentions(warnings("on expiry:\n  pay 1 if spot > 56 else -1000"), "it rests on about"));
    market.underlyings[0].vol = 3;
    CHECK(mentions(warnings("on expiry:\n  pay spot"), "rarer than any"));
    CHECK(warnings("on expiry:\n  pay min(spot, 100)").empty());
}

TEST_CASE("terms and markets that may not mean what they seem to draw a warning") {
    MarketData market = market_of(2, 0.9);
    const auto warnings = [&](const Trade& trade) {
        return price(trade, market, {.paths = 2000, .backend = Backend::cpu}).warnings;
    };
    CHECK(mentions(warnings(trade_on(market, "terms rate = 3%\non expiry:\n  pay rate")),
                   "own rate, 0.05"));
    CHECK(warnings(trade_on(market, "terms rate\non expiry:\n  pay rate")).empty());

    Trade note = autocallable_on(market);
    note.contract.reset();
    note.position.payoff = Payoff::autocallable;
    note.position.model = Model::heston;
    CHECK(warnings(note).empty());
    note.terms["knock_in"] = {60};
    CHECK(mentions(warnings(note), "write 60%"));
    market.underlyings[1].rho = 0;  // the other's is -0.6, so the prices keep 0.8 of it
    CHECK(mentions(warnings(note), "have 0.72, not 0.90"));
}

TEST_CASE("a bad trade is refused, with its field and what is allowed") {
    const MarketData market = market_of(3, 0.5);
    const Trade good = autocallable_on(market);
    const auto refusal = [&](const auto& change, const Settings& settings = {.paths = 2}) {
        Trade trade = good;
        MarketData own = market;
        change(trade, own);
        return message_of<InputError>([&] { price(trade, own, settings); });
    };
#define REFUSED(change, words)                                                               \
    CHECK(mentions(                                                                          \
        refusal([&]([[maybe_unused]] Trade& t, [[maybe_unused]] MarketData& m) { change; }), \
        words))
    REFUSED(t.terms.erase("coupon"), "coupon: is missing");
    REFUSED(t.terms["cupon"] = {1}, "cupon: is not used");
    REFUSED(t.terms["coupon"] = {required}, "coupon: nan is not allowed");
    REFUSED(t.position.strike = 100, "strike: is not used");
    REFUSED(t.position.type = OptionType::put, "type: is not used");
    REFUSED(t.position.vol = 0.2, "vol: 0.2 is not used by a trade with underlyings");
    REFUSED(t.position.monitoring = Monitoring::continuous, "monitoring: continuous is not used");
    REFUSED(t.position.steps = 4, "4 beside dates");
    REFUSED(t.position.payoff = Payoff::asian, "asian beside a contract");
    REFUSED(t.dates.clear(), "steps: is missing");
    REFUSED(t.dates[0] = -0.1, "start: is missing");
    REFUSED(t.start = 0.3, "dates after the start");
    REFUSED(t.dates[1] = 0.1, "dates that rise");
    REFUSED(t.dates[3] = 1.1, "up to the expiry");
    REFUSED(t.initial = {100}, "each of the 3 underlying");
    REFUSED(t.initial = std::vector(3, 0.0), "a price above 0");
    REFUSED(t.substeps = 100'000, "at most 1000000 normals");
    REFUSED(t.substeps = 1; t.position.model = Model::heston, "2 or more");
    REFUSED(t.underlyings[1] = "1", "'1' twice");
    REFUSED(t.underlyings[1] = "9", "no underlying '9'");
    REFUSED(m.underlyings[2].vol = -1, "(for the underlying '3')");
    REFUSED(m.correlation = -0.6, "-0.5 or more");
    REFUSED(m.correlation.reset(), "correlations: is missing");
    const Correlations impossible{{"1", "2", "3"}, {1, 0.9, 0.9, 0.9, 1, -0.9, 0.9, -0.9, 1}};
    REFUSED(m.correlations = impossible, "beside a matrix");
    REFUSED(m.correlations = impossible; m.correlation.reset(), "smallest eigenvalue is -0.8");
#undef REFUSED
    CHECK(mentions(refusal([](Trade& t, MarketData& /*m*/) { t.substeps = 400; },
                           {.generator = Generator::sobol}),
                   "at most 3667"));
    const MarketData wide = market_of(51, 0.2);
    CHECK(mentions(
        message_of<InputError>([&] { price(autocallable_on(wide), wide, {.greeks = true}); }),
        "at most 50"));
}

}  // namespace
}  // namespace optmc::test
