// A checkpoint finishes under the arithmetic that it began with. These tests invent a correction,
// which halves the vol, so that they do not depend on the real ones.
#include "engine/devices/hardware.hpp"
#include "engine/problems/positions_problem.hpp"
#include "engine/problems/risk_problem.hpp"
#include "engine/run/driver.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

constexpr std::array<std::string_view, 1> one_correction{"the vol was twice too large"};
constexpr Position corrected_call = [] {
    Position halved = written_call;
    halved.vol /= 2;
    return halved;
}();

class CorrectedProblem final : public PositionsProblem {
public:
    CorrectedProblem(const Settings& settings, Arithmetic arithmetic)
        : PositionsProblem({&written_call, 1}, settings, arithmetic),
          corrected_({&corrected_call, 1}, settings, arithmetic) {}

    [[nodiscard]] Prepared prepare(std::size_t item) const override {
        return outline().arithmetic > 1 ? corrected_.prepare(item)
                                        : PositionsProblem::prepare(item);
    }

private:
    PositionsProblem corrected_;
};

struct LaterRelease {
    Scratch scratch;
    // The job of data/checkpoints/format-1.ckpt.
    Settings unsaved{.confidence = {0.95, 0.5}, .greeks = true, .target_error = 0.03};
    Settings saved = tested(with(unsaved, &Settings::checkpoint, scratch / "run"));

    static BatchResult run(const Settings& settings, Ranks& ranks) {
        Checkpoint checkpoint(settings, ranks, one_correction);
        const CorrectedProblem problem(settings, checkpoint.arithmetic());
        const Job job(problem, settings);
        Hardware hardware(ranks);
        DeviceGroup devices(hardware.place(job).devices);
        return run_job(job, checkpoint, ranks, devices);
    }

    [[nodiscard]] Arithmetic arithmetic_in_file() const {
        return versions_of(read_file(saved.checkpoint)).value().arithmetic;
    }
};

TEST_CASE_FIXTURE(LaterRelease,
                  "an old checkpoint keeps its arithmetic on every rank, and says so") {
    std::filesystem::copy_file("data/checkpoints/format-1.ckpt", saved.checkpoint);
    Settings one_round = saved;
    one_round.on_progress = [](const Progress&) { return false; };
    SingleRank alone;
    CHECK(run(one_round, alone).run.ending == Ending::cancelled);
    CHECK(arithmetic_in_file() == 1);

    on_ranks(3, [&](const std::shared_ptr<Ranks>& ranks) {
        const BatchResult result = run(saved, *ranks);
        CHECK(result.positions[0].digest == 0xb10ca5d702f0423a);
        CHECK(std::ranges::count(result.diagnostics, "old-arithmetic", &Diagnostic::code) == 1);
        CHECK(mentions(result.warnings, "the vol was twice too large"));
    });
}

TEST_CASE_FIXTURE(LaterRelease, "the fallback of a damaged checkpoint decides the arithmetic") {
    std::filesystem::copy_file("data/checkpoints/format-1.ckpt", scratch / "run.prev");
    write_file(saved.checkpoint, "damaged");
    SingleRank alone;
    CHECK(run(saved, alone).positions[0].digest == 0xb10ca5d702f0423a);
}

TEST_CASE_FIXTURE(LaterRelease, "a new checkpoint takes the newest arithmetic, with no warning") {
    SingleRank alone;
    const BatchResult result = run(saved, alone);
    CHECK(result.positions[0].digest == price(corrected_call, unsaved).digest);
    CHECK(arithmetic_in_file() == 2);
    CHECK(result.warnings.empty());
}

TEST_CASE("each kind of problem hands its arithmetic to the code that prepares it") {
    constexpr Arithmetic version = newest_arithmetic + 1;
    const Position digital = with(written_call, &Position::payoff, Payoff::digital);
    const Recipe recipe = PositionsProblem({&digital, 1}, {}, version).prepare(0).recipe;
    CHECK(std::get<Walked>(recipe).estimation.arithmetic == version);

    const std::vector<BookEntry> book{{"", "A", written_call}};
    const RiskRequest request{.moves = Factors{{{"A", 0.2}}}};
    CHECK(RiskProblem(book, request, {}, version).plan().arithmetic == version);
}

}  // namespace
}  // namespace optmc::test
