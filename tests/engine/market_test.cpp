// Trades on a real market have the same bits anywhere, and a past is the same however it is stated.
#include "optmc/machine.hpp"
#include "tests/support/markets.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

const Settings few_paths{.paths = 2000};

Trade seasoned_note(const MarketData& market) {
    Trade note = autocallable_on(market);
    note.position.rate = required;
    note.start = days(-99);
    note.dates = {days(-70), days(-14), 0.2, 0.6, 1};
    note.terms["call_level"] = {1.2};
    return note;
}

std::vector<Trade> one_of_each_kind(const MarketData& market) {
    Trade local_note = under_local_vol(seasoned_note(market));
    local_note.substeps = 5;
    Trade local_barrier =
        under_local_vol(live_barrier(BarrierType::down_in, 85, Monitoring::continuous));
    local_barrier.substeps = 1;
    Trade dropping = live_barrier(BarrierType::down_out, 85, Monitoring::discrete);
    dropping.position.steps = 4;
    dropping.dividend_model = DividendModel::spot;
    dropping.rebate = 2;
    Trade later = trade_on(market, "on expiry:\n  pay max(mean(spot / initial) - 1, 0)");
    later.start = 0.4;
    return {local_note, local_barrier, dropping, later};
}

TEST_CASE("a trade on a real market has the same bits on each instruction set and GPU") {
    for (const int assets : {2, 5}) {
        const MarketData market = live_market(assets);
        std::vector<Trade> trades = one_of_each_kind(market);
        trades.resize(assets == 2 ? trades.size() : 1);
        for (const Trade& trade : trades) {
            Settings settings{.paths = 300, .greeks = assets == 2, .control_variate = true};
            const Result found = price(trade, market, settings);
            CHECK(found.run.retries == 0);
            const Result rounded =
                price(trade, market, {.paths = 300, .precision = Precision::float32});
            CHECK(rounded.run.retries == 0);
            CHECK(rounded.payoff.mean == near(found.payoff.mean, found.payoff.stdev.value() / 100));
            settings.backend = Backend::cpu;
            for (const Isa isa : cpu_info().isas)
                CHECK(identical(found, price(trade, market, with(settings, &Settings::isa, isa))));
        }
    }
}

TEST_CASE("a book on a real market gives each trade its own numbers") {
    const MarketData market = live_market(2);
    std::vector<Trade> book = one_of_each_kind(market);
    book.push_back(live_call());
    book.push_back(with(live_call(), &Trade::linear_type, LinearType::forward));
    book.push_back(with(book[0], &Trade::start, days(-90)));
    const BatchResult together = engine().batch_trades(book, market, tested(few_paths));
    for (std::size_t i = 0; i < book.size(); ++i)
        CHECK(identical(together.positions[i], price(book[i], market, few_paths)));
}

double close_on(const MarketData& market, int day) {
    return market.underlyings[0].fixings.at(100 + day).price;
}

TEST_CASE("a seasoned Asian is a share of a new one with another strike") {
    const MarketData market = live_market(1);
    Trade seasoned = live_call(Payoff::asian);
    seasoned.dates = {days(-60), days(-30), 0, 0.5, 1};
    const double so_far = close_on(market, -60) + close_on(market, -30) + 100;
    Trade stated = with(seasoned, &Trade::dates, std::vector{0.5, 1.0});
    Trade fresh = stated;
    stated.fixings_done = 3;
    stated.average_so_far = so_far / 3;
    fresh.position.strike = (5 * 100 - so_far) / 2;

    const double expected = 0.4 * price(fresh, market, few_paths).price;
    CHECK(price(seasoned, market, few_paths).price == near(expected, 1e-11));
    CHECK(price(stated, market, few_paths).price == near(expected, 1e-11));
}

TEST_CASE(
    "a seasoned note remembers the coupons that it missed, and one that was called is worth 0") {
    const MarketData market = live_market(1);
    Trade seasoned = seasoned_note(market);
    seasoned.terms["coupon_level"] = {0.95};
    REQUIRE(close_on(market, -70) < 0.95 * close_on(market, -99));
    REQUIRE(close_on(market, -14) < 0.95 * close_on(market, -99));
    std::string text = seasoned.contract.value().text();
    text.replace(text.find("missed = 0"), 10, "missed = 2");
    Trade restated = seasoned;
    restated.contract = Contract(text);
    restated.start.reset();
    restated.dates = {0.2, 0.6, 1};
    restated.initial = {close_on(market, -99)};
    CHECK(price(seasoned, market, few_paths).digest == price(restated, market, few_paths).digest);

    seasoned.terms["call_level"] = {0.5};
    const Result called = price(seasoned, market, few_paths);
    CHECK(called.payoff.max == 0);
    CHECK(called.diagnostics.at(0).code == "ended");
}

TEST_CASE("a block's past extremes count once, and a discrete watch does not see today's spot") {
    MarketData market = live_market(1);
    market.underlyings[0].vols.reset();
    market.underlyings[0].cash_dividends.clear();
    market.underlyings[0].vol = 0;
    Trade trade = trade_on(market, "on dates:\n  pay high\n");
    trade.position.rate = 0;
    trade.start = days(-90);
    trade.dates = {days(-60), 0.5, 1};
    double highest = 100;
    for (int day = -60; day < 0; ++day) highest = std::max(highest, close_on(market, day));
    const Result watched = price(trade, market, few_paths);
    CHECK(watched.cash_flows.at(0).payment == near(highest, 1e-11));
    CHECK(watched.cash_flows.at(1).payment == near(100, 1e-11));

    trade.contract = Contract("on expiry:\n  pay low\n");
    trade.position.monitoring = Monitoring::discrete;
    trade.position.rate = 0.1;
    trade.start = days(-99);
    trade.dates = {days(-40), 1};
    const double lowest =
        std::min({close_on(market, -99), close_on(market, -40), 100 * std::exp(0.1)});
    REQUIRE(lowest > 101);
    CHECK(price(trade, market, few_paths).price == near(lowest * std::exp(-0.1), 1e-11));
}

TEST_CASE("a knock-out pays its rebate if today's spot is its first hit, and else nothing") {
    const MarketData market = live_market(1);
    for (const Monitoring monitoring : {Monitoring::continuous, Monitoring::discrete}) {
        Trade trade = live_barrier(BarrierType::down_out, 80, monitoring);
        trade.position.spot = 79;
        trade.dates = {days(-50), 0.5};
        trade.rebate = 3;
        CHECK(price(trade, market, few_paths).price == near(3, 1e-14));
        trade.dates = {days(-50), 0};
        CHECK(price(trade, market, few_paths).price == near(3, 1e-14));
        trade.dates = {days(-14), 0.5};
        trade.position.barrier = 95;
        CHECK(price(trade, market, few_paths).price == 0);
        trade.position.spot = 100;
        trade.dates = {0.5};
        trade.knocked = true;
        CHECK(price(trade, market, few_paths).price == 0);
    }
}

TEST_CASE("what a market lacks is refused by name") {
    MarketData market = live_market(1);
    market.today = std::chrono::year{2027} / 1 / 15;
    const auto refusal = [&](const Trade& trade) {
        return message_of<InputError>([&] { validate(trade, market); });
    };
    Trade asian = live_call(Payoff::asian);
    asian.dates = {days(-101), 1};
    CHECK(mentions(refusal(asian), "'1' has no close on 2026-10-06"));
    CHECK(mentions(refusal(with(seasoned_note(market), &Trade::start, std::nullopt)), "start"));
    CHECK(mentions(refusal(with(live_call(), &Trade::rebate, 1)), "rebate"));
    CHECK(mentions(refusal(with(live_call(), &Trade::underlying, "2")), "no underlying '2'"));
    CHECK(mentions(refusal(with(under_local_vol(live_call()), &Trade::underlying, "")), "vols"));
    market.curves[0].currency = "USD";
    CHECK(mentions(refusal(with(live_call(), &Trade::currency, "EUR")), "no pillar for 'EUR'"));
    market.underlyings[0].cash_dividends.push_back({0.9, 110});
    CHECK(mentions(refusal(live_call()), "more than the stock's price"));
}

TEST_CASE("an expiry beyond the quotes is priced with a warning") {
    const MarketData market = live_market(1);
    Trade trade = live_call();
    trade.position.vol = required;
    CHECK(price(trade, market, few_paths).warnings.empty());
    trade.position.maturity = 3;
    CHECK(mentions(price(trade, market, few_paths).warnings, "before the expiry"));
    CHECK(mentions(price(under_local_vol(trade), market, few_paths).warnings, "before the expiry"));
}

TEST_CASE("a checkpoint refuses a trade whose curve, dividends, quotes or fixings have changed") {
    const Scratch scratch;
    const MarketData market = live_market(1);
    const Trade trade = under_local_vol(seasoned_note(market));
    const Settings settings{.paths = 200, .checkpoint = scratch / "run"};
    const Result first = price(trade, market, settings);
    CHECK(identical(price(trade, live_market(1), settings), first));
    std::vector<MarketData> changed(4, market);
    changed[0].curves[0].rates[0] += 1e-4;
    changed[1].underlyings[0].cash_dividends[1].amount += 0.01;
    changed[2].underlyings[0].vols = VolSurface({{1, 100, 0.2}});
    changed[3].underlyings[0].fixings[1].price += 0.01;
    for (const MarketData& other : changed)
        CHECK_THROWS_AS(price(trade, other, settings), InputError);
}

}  // namespace
}  // namespace optmc::test
