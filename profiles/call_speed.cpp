// Times a warm call of 1,000 paths, as a risk tool would make many.
// Usage: call_speed [auto|cpu|cuda]. Prints a CSV row; call_speed.py prints Python's.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include "optmc/engine.hpp"
#include "optmc/names.hpp"

int main(int argc, char** argv) try {
    using namespace optmc;
    const auto* const backend = std::ranges::find(names<Backend>, argc > 1 ? argv[1] : "auto");
    if (backend == names<Backend>.end()) throw InputError("backend", "use auto, cpu or cuda");
    const Position call{.spot = 100, .strike = 100, .maturity = 1, .rate = 0.05, .vol = 0.2};
    Settings settings{.paths = 1'000,
                      .backend = static_cast<Backend>(backend - names<Backend>.begin())};

    Engine engine;
    std::vector<double> microseconds(20'000);
    for (double& taken : microseconds) {
        ++settings.seed;
        const auto start = std::chrono::steady_clock::now();
        engine.price(call, settings);
        taken = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
                    .count();
    }
    std::ranges::sort(microseconds);
    fmt::print("job,backend,median_us,p99_us\nC++ price,{},{:.1f},{:.1f}\n", *backend,
               microseconds[microseconds.size() / 2], microseconds[microseconds.size() * 99 / 100]);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
