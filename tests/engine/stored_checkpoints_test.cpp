// Walks and risk, saved by the first release, still end in its figures. These jobs must never
// change.
#include "engine/serial/checksum.hpp"
#include "engine/serial/records.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/early.hpp"
#include "tests/support/exotics.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/trades.hpp"

namespace optmc::test {
namespace {

Settings resuming(const Scratch& scratch, const std::string& name, Settings settings) {
    settings.checkpoint = scratch / name;
    std::filesystem::copy_file("data/checkpoints/" + name, settings.checkpoint);
    return tested(settings);
}

// Of every figure that the arithmetic decides, so not of closed forms.
std::uint64_t checksum_of(const BatchResult& result) {
    std::string bytes;
    for (const Valuation& one : result.positions) {
        bytes += to_bytes(one.digest, one.price, one.std_error);
        if (one.greeks)
            bytes += to_bytes(one.greeks->gamma.value, one.greeks->vega.value,
                              one.greeks->theta.value, one.greeks->rho.value);
    }
    return checksum(bytes);
}

const std::vector<Position> stored_walks{
    exotic(Model::black_scholes, Payoff::digital),
    exotic(Model::black76, Payoff::asian),
    exotic(Model::garman_kohlhagen, Payoff::asian_geometric),
    exotic(Model::bachelier, Payoff::barrier, Monitoring::continuous),
    exotic(Model::heston, Payoff::lookback),
    exotic(Model::merton, Payoff::vanilla)};

TEST_CASE("stored checkpoints of walks still end in their figures") {
    const Scratch scratch;
    const Settings sobol{.paths = 17'000,
                         .generator = Generator::sobol,
                         .confidence = {},
                         .control_variate = true,
                         .target_error = 1e-9};
    const BatchResult one =
        engine().batch(stored_walks, resuming(scratch, "format-1-sobol.ckpt", sobol));
    CHECK(one.run.resumed_paths == 16'384);
    CHECK(checksum_of(one) == 0x6af279d4e24325b4);

    const Settings paired{.paths = 17'000,
                          .confidence = {},
                          .greeks = true,
                          .antithetic = true,
                          .target_error = 1e-9};
    const BatchResult other =
        engine().batch(stored_walks, resuming(scratch, "format-1-antithetic.ckpt", paired));
    CHECK(other.run.resumed_paths == 16'384);
    CHECK(checksum_of(other) == 0x2f7d53f4a5850699);
}

// Their first two positions had ended, each with a warning, and their third was under way.
TEST_CASE("stored results keep their warnings and have their full digests, in either format") {
    const Position call = exotic(Model::black_scholes, Payoff::vanilla);
    const std::vector<Position> book{with(call, &Position::vol, 0),
                                     with(call, &Position::strike, 175), call};
    const Settings settings{.confidence = {0.9999}, .greeks = true, .target_error = 0.02};
    const BatchResult unbroken = engine().batch(book, tested(settings));
    const std::map<std::string, std::string> codes{{"format-1-warnings.ckpt", "stored"},
                                                   {"format-2.ckpt", "thin-tail"}};
    for (const auto& [name, code] : codes) {
        const Scratch scratch;
        const BatchResult resumed = engine().batch(book, resuming(scratch, name, settings));
        CHECK(resumed.run.resumed_paths > 2 * max_chunk_paths);
        for (std::size_t i = 0; i < book.size(); ++i) {
            CHECK(resumed.positions[i].full_digest == unbroken.positions[i].full_digest);
            CHECK(resumed.positions[i].warnings == unbroken.positions[i].warnings);
        }
        CHECK(resumed.positions[1].diagnostics.at(0).code == code);
    }
}

// Its first trade had ended, and its second was under way.
TEST_CASE("a stored checkpoint of trades still ends in their figures") {
    const Scratch scratch;
    const MarketData market = market_of(2, 0.5);
    const std::vector<Trade> book{trade_on(market, "on expiry:\n  pay min(spot / initial) / 100"),
                                  autocallable_on(market)};
    const Settings settings{.confidence = {}, .greeks = true, .target_error = 3e-4};
    const BatchResult resumed =
        engine().batch_trades(book, market, resuming(scratch, "format-3-trades.ckpt", settings));
    const BatchResult unbroken = engine().batch_trades(book, market, tested(settings));
    CHECK(resumed.run.resumed_paths > max_chunk_paths);
    for (std::size_t i = 0; i < book.size(); ++i)
        CHECK(identical(resumed.positions[i], unbroken.positions[i]));
}

// It had ended, with Greeks that a reverse pass now finds.
TEST_CASE("a stored result keeps its policy's figures and its bumped Greeks") {
    const Scratch scratch;
    const MarketData market = market_of(4, 0.5);
    const Trade trade = bermudan_on(market, Payoff::best_of, OptionType::call, 2);
    const Settings settings{.paths = 1000, .greeks = true, .training_paths = 1024};
    const Result resumed =
        engine().price_trade(trade, market, resuming(scratch, "format-4-greeks.ckpt", settings));
    const Result fresh = price(trade, market, settings);
    CHECK(resumed.run.resumed_paths == 1000);
    CHECK(mentions(resumed.warnings, "come from the reverse pass"));
    CHECK(resumed.digest == fresh.digest);
    CHECK(resumed.exercise.value().probability == fresh.exercise.value().probability);
    const Greek& delta = resumed.greeks.value().delta;
    CHECK(fresh.greeks.value().delta.value ==
          within_errors(4, {delta.value, delta.std_error.value()}));
}

TEST_CASE("a stored checkpoint of risk, in its second pass, still ends in its figures") {
    const Scratch scratch;
    const std::vector<BookEntry> book{{"", "A", exotic(Model::black_scholes, Payoff::vanilla)},
                                      {"", "A", exotic(Model::bachelier, Payoff::digital)},
                                      {"", "B", Stock{.spot = 40, .quantity = -1}}};
    const RiskRequest request{.moves = Factors{{{"A", 0.2, 0.05}, {"B", 0.3, 0}}, {1, 0.5, 0.5, 1}},
                              .horizon_days = 10};
    const RiskResult result =
        engine().risk(book, request, resuming(scratch, "format-1-risk.ckpt", {.paths = 270'000}));
    CHECK(result.run.resumed_paths == 270'000);
    CHECK(result.digest == engine().risk(book, request, tested({.paths = 270'000})).digest);
    CHECK(checksum(to_bytes(result.digest, result.tails[0].contributions,
                            result.worst.at(9).number)) == 0xb361e31e3048b2c9);
}

}  // namespace
}  // namespace optmc::test
