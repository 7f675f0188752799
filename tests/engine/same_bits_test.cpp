// One result, whatever the instruction set, threads, ranks, GPUs, launch shape or company.
#include <future>
#include <random>

#include "optmc/machine.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

struct Case {
    Position position;
    Settings settings;
};

std::vector<Case> cases(Precision precision) {
    std::vector<Case> all;
    for (const Generator generator : {Generator::mt19937, Generator::philox}) {
        const Settings settings{.paths = 100'003,
                                .generator = generator,
                                .precision = precision,
                                .confidence = {0.95, 0.6}};
        all.push_back({written_call, settings});
        all.push_back(
            {with(written_call, &Position::quantity, 1), with(settings, &Settings::greeks, true)});
        all.push_back(
            {with(written_call, &Position::steps, 7), with(settings, &Settings::paths, 20'001)});
        all.push_back(
            {with(written_call, &Position::steps, 300), with(settings, &Settings::paths, 1001)});
    }
    return all;
}

TEST_CASE("instruction sets and threads give the same bits, in either precision") {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
        for (Case job : cases(precision)) {
            job.settings.backend = Backend::cpu;
            const Result expected = price(job.position, job.settings);
            for (const Isa isa : cpu_info().isas) {
                for (const unsigned threads : {1, 2, 3}) {
                    job.settings.isa = isa;
                    job.settings.threads = threads;
                    CHECK(identical(price(job.position, job.settings), expected));
                }
            }
        }
    }
}

TEST_CASE("every rank gets the same bits, with more ranks than chunks too") {
    for (const int count : {2, 3, 9}) {
        on_ranks(count, [&](const std::shared_ptr<Ranks>& ranks) {
            Engine shared(ranks);
            for (const Case& job : cases(Precision::float64)) {
                const Result result = shared.price(job.position, tested(job.settings));
                CHECK(result.run.ranks == count);
                CHECK(identical(result, price(job.position, job.settings)));
            }
        });
    }
}

TEST_CASE("Greeks and tails never change the price, and seeds do") {
    const Result plain = price(written_call, {.paths = 50'000, .confidence = {}});
    const Result full = price(written_call, {.paths = 50'000, .confidence = {0.9}, .greeks = true});
    CHECK(plain.price == full.price);
    CHECK(plain.std_error == full.std_error);
    CHECK(price(written_call, {.paths = 50'000, .seed = 0}).price != plain.price);
}

TEST_CASE("a run is a prefix of every longer run") {
    for (const int steps : {1, 50}) {
        const Position position = with(written_call, &Position::steps, steps);
        std::vector<double> longer = engine().payoffs(position, {}, 40'000);
        longer.resize(17'001);
        CHECK(engine().payoffs(position, {}, 17'001) == longer);
    }
}

std::vector<Position> random_book(std::size_t size) {
    std::mt19937_64 random(7);
    std::uniform_real_distribution<double> near_one(0.6, 1.5);
    std::vector<Position> book(size, written_call);
    for (Position& position : book) {
        position.type = random() % 2 == 0 ? OptionType::call : OptionType::put;
        position.strike *= near_one(random);
        position.maturity = random() % 20 == 0 ? 0 : near_one(random);
        position.steps = random() % 4 == 0 ? 3 : 1;
        position.quantity = near_one(random) - 1;
    }
    return book;
}

TEST_CASE("a position in a book has the numbers that it has alone") {
    const std::vector<Position> book = random_book(300);
    for (const Settings& settings :
         {Settings{.paths = 20'000, .confidence = {0.95, 0.99}},
          Settings{.paths = 3000, .precision = Precision::float32, .greeks = true},
          Settings{.paths = 40'000, .confidence = {}},
          Settings{.paths = 100'000, .target_error = 0.08}}) {
        const BatchResult batch = engine().batch(book, tested(settings));
        REQUIRE(batch.positions.size() == book.size());
        for (std::size_t i = 0; i < book.size(); ++i) {
            CHECK(identical(batch.positions[i], price(book[i], settings)));
        }
        on_ranks(3, [&](const std::shared_ptr<Ranks>& ranks) {
            const BatchResult shared = Engine(ranks).batch(book, tested(settings));
            CHECK(std::ranges::equal(shared.positions, batch.positions, identical));
        });
    }
    CHECK(engine().batch({}).positions.empty());
}

TEST_CASE("threads that share an engine get the results that they would alone") {
    const auto price_seed = [](std::uint64_t seed) {
        return price(written_call, {.paths = 50'000, .seed = seed, .threads = 2});
    };
    std::array<std::future<Result>, 8> results;
    for (std::size_t i = 0; i < results.size(); ++i)
        results[i] = std::async(std::launch::async, price_seed, i);
    for (std::size_t i = 0; i < results.size(); ++i)
        CHECK(identical(results[i].get(), price_seed(i)));
}

TEST_SUITE("gpu") {
    TEST_CASE("the GPU gives the CPU's bits in double precision, and its rounding in single") {
        for (const Case& job : cases(Precision::float64)) {
            const Result on_gpu = price(job.position, job.settings);
            CHECK(on_gpu.run.backend == Backend::cuda);
            CHECK(identical(
                on_gpu, price(job.position, with(job.settings, &Settings::backend, Backend::cpu))));
            const Result single =
                price(job.position, with(job.settings, &Settings::precision, Precision::float32));
            CHECK(single.price == near(on_gpu.price, 100 * 0x1p-20));
            CHECK(single.tails[0].var == near(on_gpu.tails[0].var, 150 * 0x1p-18));
        }
    }

    TEST_CASE("launch shapes and a GPU named twice give the same bits, in either precision") {
        for (const Precision precision : {Precision::float64, Precision::float32}) {
            for (Case job : cases(precision)) {
                const Result expected = price(job.position, job.settings);
                CHECK(identical(
                    price(job.position, with(job.settings, &Settings::gpus, std::vector{0, 0})),
                    expected));
                for (const unsigned block : {32U, 96U, find_gpus().gpus[0].max_block_size}) {
                    for (const unsigned grid : {1U, 5U, 0x7fffffffU}) {
                        job.settings.block_size = block;
                        job.settings.grid_size = grid;
                        CHECK(identical(price(job.position, job.settings), expected));
                    }
                }
            }
        }
    }

    TEST_CASE("curand-mt19937 repeats itself and prices rightly") {
        for (const std::vector<int>& gpus : {std::vector{0}, std::vector{0, 0}}) {
            const Settings settings{
                .paths = 40'000'003, .generator = Generator::curand_mt19937, .gpus = gpus};
            const Result result = price(written_call, settings);
            CHECK(result.price == within_errors(5, {call_price, call_stdev / std::sqrt(4e7)}));
            CHECK(result.tails[0].var == within_errors(5, {call_var, 0.0092}));
            CHECK(identical(price(written_call, settings), result));
            CHECK(price(written_call, with(settings, &Settings::seed, 2)).price != result.price);
        }
    }

    TEST_CASE("curand-mt19937 on a few long paths prices rightly") {
        const Result result = price(with(written_call, &Position::steps, 20),
                                    {.paths = 10'001, .generator = Generator::curand_mt19937});
        CHECK(result.price == within_errors(5, {call_price, call_stdev / 100}));
    }

    TEST_CASE("a small book has the CPU's bits, from either generator") {
        const std::vector<Position> book = random_book(40);
        for (const Generator generator : {Generator::mt19937, Generator::philox}) {
            const Settings on_cpu{.paths = 17'000, .generator = generator, .backend = Backend::cpu};
            CHECK(std::ranges::equal(
                engine().batch(book, with(on_cpu, &Settings::backend, Backend::cuda)).positions,
                engine().batch(book, on_cpu).positions, identical));
        }
    }

    TEST_CASE("a million paths have the CPU's bits, where a large block selects") {
        const Settings on_cpu{.paths = 1'500'000, .confidence = {0.5}, .backend = Backend::cpu};
        CHECK(identical(price(written_call, with(on_cpu, &Settings::backend, Backend::cuda)),
                        price(written_call, on_cpu)));
    }

    TEST_CASE("a million paths' long tails are selected by many blocks, time after time") {
        const std::vector<double> five{0.3, 0.5, 0.6, 0.7, 0.8};
        for (const std::vector<double>& levels : {{0.6}, {0.5, 0.7, 0.999}, five, {0.6}}) {
            for (const double quantity : {-1, 1}) {
                const Position position = with(written_call, &Position::quantity, quantity);
                const Settings on_cpu{
                    .paths = 1'500'000, .confidence = levels, .backend = Backend::cpu};
                const Result result =
                    price(position, with(on_cpu, &Settings::backend, Backend::cuda));
                CHECK(result.run.replays + result.run.retries == 0);
                CHECK(identical(result, price(position, on_cpu)));
            }
        }
    }

    // Ten chunks, the last of them short, over six warps.
    TEST_CASE("chunks that two warps share have the CPU's bits, and so has a tail of zeros") {
        for (Case job : cases(Precision::float64)) {
            const int steps = static_cast<int>(job.position.steps.value_or(1));
            job.settings.paths = 9 * Layout{.draws = steps}.chunk_paths() + 100;
            job.settings.confidence = {0.95, 0.99};
            const Result expected =
                price(job.position, with(job.settings, &Settings::backend, Backend::cpu));
            job.settings.block_size = 96;
            job.settings.grid_size = 2;
            const Result result = price(job.position, job.settings);
            CHECK(result.run.replays + result.run.retries == 0);
            CHECK(identical(result, expected));
        }
    }

    TEST_CASE("a GPU that does not exist is refused by number") {
        CHECK(message_of<InputError>([] {
                  price(written_call, {.gpus = {99}});
              }).starts_with("gpus: 99 "));
    }
}

}  // namespace
}  // namespace optmc::test
