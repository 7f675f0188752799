// Times Engine::batch on 8,192 distinct calls of 262,144 paths each, and the cost of the Greeks.
// Usage: book_speed cpu|cuda. Prints one CSV row per job: the median of warm calls.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <random>

#include "optmc/engine.hpp"
#include "optmc/names.hpp"

namespace {

using namespace optmc;

std::vector<Position> distinct_calls(double quantity) {
    std::mt19937_64 random(1);
    const auto between = [&](double low, double high) {
        return std::uniform_real_distribution<double>(low, high)(random);
    };
    std::vector<Position> book(8192);
    for (Position& position : book) {
        position = {.spot = between(80, 120),
                    .strike = between(80, 120),
                    .maturity = between(0.25, 3),
                    .rate = 0.05,
                    .vol = 0.2,
                    .quantity = quantity};
    }
    return book;
}

void report(Engine& engine, std::string_view job, std::span<const Position> book,
            const Settings& settings) {
    std::vector<std::pair<double, RunInfo>> calls(settings.backend == Backend::cuda ? 102 : 4);
    for (auto& [seconds, run] : calls) {
        const auto start = std::chrono::steady_clock::now();
        const BatchResult result = engine.batch(book, settings);
        seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        run = result.run;
    }
    std::ranges::sort(calls.begin() + 1, calls.end(), {}, &std::pair<double, RunInfo>::first);
    const auto& [median, run] = calls[calls.size() / 2];
    const auto paths = static_cast<double>(book.size() * settings.paths.value_or(default_paths));
    fmt::print("{},{},{},{:.3f},{:.3f},{:.3g}\n", job, name_of(settings.precision), run.threads,
               median * 1e3, run.phases.gpu_events.value_or(0) * 1e3, paths / median);
}

void report_all(Backend backend) {
    const Position headline{
        .spot = 100, .strike = 100, .maturity = 1, .rate = 0.05, .vol = 0.2, .quantity = -1};
    Engine engine;
    fmt::print("job,precision,threads,milliseconds,gpu_milliseconds,paths_per_second\n");
    for (const Precision precision : {Precision::float64, Precision::float32}) {
        Settings settings{.paths = 200'000'000, .precision = precision, .backend = backend};
        report(engine, "headline", {&headline, 1}, settings);
        Position bought = headline;
        bought.quantity = 1;
        report(engine, "headline bought", {&bought, 1}, settings);
        settings.greeks = true;
        report(engine, "headline with Greeks", {&headline, 1}, settings);

        settings = {.paths = 262'144, .precision = precision, .backend = backend};
        report(engine, "written book with tails", distinct_calls(-1), settings);
        report(engine, "bought book with tails", distinct_calls(1), settings);
        settings.confidence = {};
        report(engine, "book", distinct_calls(1), settings);
        settings.greeks = true;
        report(engine, "book with Greeks", distinct_calls(1), settings);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    const std::string_view backend = argc == 2 ? argv[1] : "";
    if (backend != "cpu" && backend != "cuda") {
        fmt::print(stderr, "usage: book_speed cpu|cuda\n");
        return 2;
    }
    report_all(backend == "cpu" ? Backend::cpu : Backend::cuda);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
