// Inputs that other pricers have got wrong.
#include "engine/devices/node.hpp"
#include "optmc/machine.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

const Position bought_call = with(written_call, &Position::quantity, 1);

TEST_CASE("with no vol the price is certain, and a warning asks whether 0 means missing") {
    const Result result =
        price({.spot = 100, .strike = 102, .maturity = 1, .rate = 0.05, .vol = 0, .dividend = 0.02},
              {.greeks = true});
    CHECK(result.price == near(0.994466032, 1e-9));
    CHECK(result.std_error == 0);
    CHECK(result.greeks->delta.value == near(0.980198673, 1e-9));
    CHECK(result.greeks->gamma.value == 0);
    CHECK(result.paths == default_paths);
    CHECK(mentions(result.warnings, "vol is 0"));
}

TEST_CASE("on its expiry day an option is worth what it pays") {
    const Result result = price(
        with(with(bought_call, &Position::spot, 105), &Position::maturity, 0), {.greeks = true});
    CHECK(result.price == 5);
    CHECK(result.std_error == 0);
    CHECK(result.greeks->delta.value == 1);
    CHECK(result.greeks->vega.value == 0);
    CHECK_FALSE(result.z_score);
}

TEST_CASE("one path has no error") {
    const Result result = price(written_call, {.paths = 1, .greeks = true});
    CHECK(result.paths == 1);
    CHECK_FALSE(result.std_error);
    CHECK_FALSE(result.payoff.stdev);
    CHECK_FALSE(result.tails[0].es_std_error);
    CHECK_FALSE(result.greeks->delta.std_error);
    CHECK(result.price == result.payoff.max);
}

TEST_CASE("a tiny variance beside a large mean does not cancel") {
    const Result result =
        price({.spot = 600, .strike = 100, .maturity = 1, .rate = 0, .vol = 1e-9}, {});
    CHECK(result.price == within_errors(5, {500, 6e-10}));
    CHECK(*result.std_error == within_errors(5, {6e-10, 6e-10 / std::sqrt(2e6)}));
    CHECK(result.warnings.empty());
}

TEST_CASE("a price that the sample cannot see comes with a warning") {
    CHECK(mentions(price(with(bought_call, &Position::strike, 300), {}).warnings, "no path pays"));
    CHECK(mentions(price(with(bought_call, &Position::strike, 250), {}).warnings,
                   "cannot be trusted"));
    for (const Precision precision : {Precision::float64, Precision::float32}) {
        for (const double vol : {3.0, 30.0}) {
            const Position wild =
                with(with(written_call, &Position::vol, vol), &Position::maturity, 10);
            const Result result = price(wild, {.precision = precision, .greeks = true});
            CHECK(mentions(result.warnings, "cannot be trusted"));
            CHECK(std::isfinite(result.price + *result.std_error + result.tails[0].es));
        }
    }
    const Position wild_put{
        .type = OptionType::put, .spot = 1, .strike = 100, .maturity = 10, .rate = 0, .vol = 2};
    CHECK(mentions(price(wild_put, {.paths = 10'000}).warnings, "cannot be trusted"));
    CHECK(price(written_call, {}).warnings.empty());
}

TEST_CASE("prices and Greeks scale with the size of spot and strike, however large or small") {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
        const Settings settings{.paths = 20'000, .precision = precision, .greeks = true};
        const Result usual = price(written_call, settings);
        for (const double scale : {0x1p-990, 0x1p-130, 0x1p120, 0x1p990}) {
            const Result scaled = price(with(with(written_call, &Position::spot, 100 * scale),
                                             &Position::strike, 100 * scale),
                                        settings);
            CHECK(scaled.price / scale == usual.price);
            CHECK(scaled.tails[0].es / scale == usual.tails[0].es);
            CHECK(scaled.greeks->delta.value == usual.greeks->delta.value);
            CHECK(scaled.greeks->gamma.value * scale == usual.greeks->gamma.value);
            CHECK(scaled.greeks->theta.value / scale == usual.greeks->theta.value);
        }
    }
}

TEST_CASE("a spot out of all proportion to the strike gives the right price and delta") {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
        const Settings settings{.precision = precision, .greeks = true};
        for (const double spot : {1e37, 1e300}) {
            const Result call = price(with(written_call, &Position::spot, spot), settings);
            CHECK(call.price / spot == within_errors(5, {1, 0.202e-3}));
            CHECK(call.greeks->delta.value == within_errors(5, {1, 0.202e-3}));
        }
        const Result put = price(
            with(with(written_call, &Position::spot, 1e-300), &Position::type, OptionType::put),
            settings);
        CHECK(put.price == near(95.122942450, 1e-5));
        CHECK(put.greeks->delta.value == within_errors(5, {-1, 0.202e-3}));
        CHECK(std::isfinite(put.greeks->gamma.value));
    }
}

TEST_CASE("Greeks that would overflow are refused") {
    const Position extreme{.spot = 1e-300, .strike = 1e6, .maturity = 1, .rate = 0, .vol = 1e-17};
    CHECK(
        message_of<InputError>([&] { price(extreme, {.greeks = true}); }).starts_with("greeks: "));
}

TEST_CASE("a bought option whose quantile is on the zero payoff risks exactly its premium") {
    const Result result = price(bought_call, {});
    CHECK(result.tails[0].var == result.price);
    CHECK(result.tails[0].es == result.price);
}

TEST_CASE("the longest walk has the right price") {
    const Result result = price(with(written_call, &Position::steps, max_steps), {.paths = 256});
    CHECK(result.price == within_errors(5, {call_price, call_stdev / 16}));
}

TEST_CASE("a book's first bad position is named by its index") {
    std::vector<Position> book(1000, written_call);
    book[700].vol = book[900].vol = -1;
    CHECK(mentions(message_of<InputError>([&] { engine().batch(book); }), "(at index 700)"));
}

TEST_CASE("the cuda backend without a GPU is an error, never a quiet run on the CPU") {
    const bool has_gpu = !find_gpus().gpus.empty();
    const std::string message =
        message_of<RunError>([] { price(written_call, {.paths = 10, .backend = Backend::cuda}); });
    CHECK(mentions(message, has_gpu ? "no error" : "needs a GPU"));
}

TEST_CASE("a node's GPUs are shared out among its ranks") {
    const std::vector<int> four{0, 1, 2, 3};
    CHECK(NodeShare{}.own_gpus(four) == four);
    CHECK(NodeShare{.gpu_rank = 1, .gpu_ranks = 2}.own_gpus(four) == std::vector{1, 3});
    CHECK(NodeShare{.gpu_rank = 2, .gpu_ranks = 3}.own_gpus(four) == std::vector{2});
    CHECK(NodeShare{.gpu_rank = 5, .gpu_ranks = 6}.own_gpus(four) == std::vector{1});
}

}  // namespace
}  // namespace optmc::test
