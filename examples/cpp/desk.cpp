// Prices a position, a book and a contract, measures the book's risk, and stops a long run.
#include <cinttypes>
#include <cstdio>
#include <optmc/engine.hpp>
#include <vector>

int main() try {
    optmc::Engine engine;  // keep it: it holds the threads and the GPU's context

    const optmc::Position call{
        .spot = 100, .strike = 100, .maturity = 1, .rate = 0.05, .vol = 0.2, .quantity = -1};
    const optmc::Result result = engine.price(call, {.paths = 200'000'000});
    std::printf("price %.4f, 95%% loss quantile %.4f, digest %016" PRIx64 "\n", result.price,
                result.tails[0].var, result.digest);

    optmc::Position put = call;
    put.type = optmc::OptionType::put;
    for (const optmc::Valuation& leg :
         engine.batch(std::vector{call, put}, {.greeks = true}).positions) {
        std::printf("leg %.4f, delta %.4f\n", leg.price, leg.greeks.value().delta.value);
    }

    const optmc::Trade note{
        .position = {.maturity = 1, .rate = 0.04},
        .contract = optmc::Contract{"terms floor\n"
                                    "on expiry:\n"
                                    "    pay max(min(spot / initial), floor)\n"},
        .terms = {{"floor", {0.9}}},
        .underlyings = {"ACME", "BRIX"}};
    const optmc::MarketData market{.underlyings = {{.name = "ACME", .spot = 125, .vol = 0.27},
                                                   {.name = "BRIX", .spot = 4210, .vol = 0.18}},
                                   .correlation = 0.65};
    const optmc::Result priced = engine.price_trade(note, market);
    std::printf("note %.4f, expected to pay %.4f\n", priced.price,
                priced.cash_flows.back().payment);

    const std::vector<optmc::BookEntry> book{
        {.id = "call", .underlying = "ACME", .terms = call},
        {.id = "hedge", .underlying = "ACME", .terms = optmc::Stock{.spot = 100, .quantity = 0.6}}};
    const optmc::Factors factors{.factors = {{.underlying = "ACME", .vol = 0.2}}};
    const optmc::RiskResult risk = engine.risk(book, {.moves = factors, .horizon_days = 10});
    std::printf("ten-day expected shortfall %.4f\n", risk.tails[0].es);

    const auto for_a_moment = [](const optmc::Progress& now) { return now.seconds < 0.1; };
    const optmc::Result partial =
        engine.price(call, {.paths = optmc::max_paths, .on_progress = for_a_moment});
    std::printf("stopped after %" PRIu64 " paths\n", partial.paths);

    try {
        engine.price({.spot = -1});
    } catch (const optmc::InputError& error) {
        std::printf("refused: %s\n", error.what());
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
