// A checkpoint finishes under the arithmetic that it began with. tests/release holds each corrected
// job's figures to those of the release that began it.
#include "engine/checkpoint/format.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

// The job of this file, whose theta was about -7.1 under arithmetic 1, and is about -14.6.
struct OldTheta {
    static constexpr const char* file = "data/checkpoints/arithmetic-1-theta.ckpt";
    Scratch scratch;
    Position asian{.spot = 100,
                   .strike = 100,
                   .maturity = 120.0 / 365,
                   .rate = 0.04,
                   .vol = 0.25,
                   .payoff = Payoff::asian,
                   .steps = 4};
    Settings saved = tested({.paths = 100'000,
                             .confidence = {},
                             .greeks = true,
                             .target_error = 1e-9,
                             .checkpoint = scratch / "run"});

    [[nodiscard]] Arithmetic arithmetic_in_file() const {
        return versions_of(read_file(saved.checkpoint)).value().arithmetic;
    }

    static auto corrections_lacked(const Result& result) {
        return std::ranges::count(result.diagnostics, "old-arithmetic", &Diagnostic::code);
    }
};

TEST_CASE_FIXTURE(OldTheta, "an old checkpoint keeps its arithmetic on every rank, and says so") {
    std::filesystem::copy_file(file, saved.checkpoint);
    Settings one_round = saved;
    one_round.on_progress = [](const Progress&) { return false; };
    CHECK(price(asian, one_round).run.ending == Ending::cancelled);
    CHECK(arithmetic_in_file() == 1);

    on_ranks(3, [&](const std::shared_ptr<Ranks>& ranks) {
        const Result result = Engine(ranks).price(asian, saved);
        CHECK(result.greeks.value().theta.value == near(-7.09, 0.2));
        CHECK(corrections_lacked(result) == 1);
        CHECK(mentions(result.warnings, "theta moves today"));
    });
}

TEST_CASE_FIXTURE(OldTheta, "the fallback of a damaged checkpoint decides the arithmetic") {
    std::filesystem::copy_file(file, scratch / "run.prev");
    write_file(saved.checkpoint, read_file(file).substr(0, 100));
    CHECK(price(asian, saved).greeks.value().theta.value == near(-7.09, 0.2));
}

TEST_CASE_FIXTURE(OldTheta, "a new checkpoint takes the newest arithmetic, with no warning") {
    const Result result = price(asian, saved);
    CHECK(result.greeks.value().theta.value == near(-14.553, 0.8));
    CHECK(arithmetic_in_file() == newest_arithmetic);
    CHECK(corrections_lacked(result) == 0);
}

}  // namespace
}  // namespace optmc::test
