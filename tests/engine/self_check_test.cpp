// A device that goes wrong is caught and, if it recovers, the result is the right one.
#include "engine/problems/positions_problem.hpp"
#include "engine/run/run_job.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

// Spoils a delivery, given the one before it.
using Fault = std::function<void(Delivery& delivery, const Delivery& previous)>;

const cpu::Stages& fastest_stages() {
    return cpu::stages_for(cpu::usable_isas().back());
}

// Stands where a GPU would, computes on the CPU, and then has its fault.
class FaultyDevice final : public cpu::CpuSimulator {
public:
    FaultyDevice(Fault fault, Range faulty_calls)
        : CpuSimulator(fastest_stages()), fault_(std::move(fault)), faulty_calls_(faulty_calls) {}

    [[nodiscard]] std::string name() const override { return "the faulty device"; }

    void finish(const Task& task, Delivery& delivery) override {
        CpuSimulator::finish(task, delivery);
        witnesses.push_back(task.witness->chunk);
        if (calls_ >= faulty_calls_.first && calls_ < faulty_calls_.end) {
            fault_(delivery, previous_);
        } else {
            previous_ = delivery;
        }
        ++calls_;
    }

    BatchResult run(Settings settings) {
        // A target makes rounds of the same size, the hardest case for spotting a stale result.
        settings.target_error = 0.05;
        DeviceGroup devices({.gpus = {this},
                             .stages = &fastest_stages(),
                             .speed = 1e9,
                             .verify = settings.verify,
                             .workspace = &workspace_});
        SingleRank alone;
        Checkpoint checkpoint(settings, alone);
        const PositionsProblem problem({&written_call, 1}, settings);
        return run_job(Job(problem, settings), checkpoint, alone, devices);
    }

    std::vector<std::uint64_t> witnesses;

private:
    Fault fault_;
    Range faulty_calls_;
    Delivery previous_;
    std::uint64_t calls_ = 0;
    Workspace workspace_;
};

constexpr Range once{2, 3};
constexpr Range from_then_on{2, 1000};

void flip_last_bit(double& value) {
    value = reinterpret<double>(reinterpret<std::uint64_t>(value) ^ 1);
}

void zeros(Delivery& delivery, const Delivery& /*previous*/) {
    delivery.tallies.reset(1, 1, 1);
    delivery.tallies.min[0] = delivery.tallies.max[0] = 0;
    delivery.witness = {};
    delivery.chunk_checksum = 0;
}

void stale(Delivery& delivery, const Delivery& previous) {
    delivery = previous;
}

const std::map<std::string, Fault> faults{
    {"zeros", zeros},
    {"stale results", stale},
    {"a sum that is NaN", [](Delivery& d, auto&) { d.tallies.moments[0].sum.add(std::nan("")); }},
    {"a maximum that is NaN", [](Delivery& d, auto&) { d.tallies.max[0] = std::nan(""); }},
    {"a flipped bit in the witness", [](Delivery& d, auto&) { flip_last_bit(d.witness.sums[0]); }},
    {"a mean above the maximum", [](Delivery& d, auto&) { d.tallies.moments[0].sum.add(1e9); }},
    {"a lost path", [](Delivery& d, auto&) { --d.tallies.paths[0]; }},
    {"the wrong chunk", [](Delivery& d, auto&) { ++d.chunk_checksum; }},
    {"a kept score out of place", [](Delivery& d, auto&) { d.tallies.kept[0][0] = 99; }},
};

Valuation unharmed(Settings settings) {
    settings.target_error = 0.05;
    settings.backend = Backend::cpu;
    return price(written_call, settings);
}

TEST_CASE("a fault that happens once is named, redone and counted") {
    for (const auto& fault : faults) {
        CAPTURE(fault.first);
        const BatchResult result = FaultyDevice(fault.second, once).run({});
        CHECK(result.run.retries == 1);
        CHECK(mentions(result.warnings, "rank 0, the faulty device"));
        CHECK(identical(result.positions[0], unharmed({})));
    }
}

TEST_CASE("a fault that persists ends the run at the third, with a checkpoint that resumes") {
    for (const auto& fault : faults) {
        CAPTURE(fault.first);
        const Scratch scratch;
        const Settings settings{.checkpoint = scratch / "run"};
        FaultyDevice device(fault.second, from_then_on);
        const std::string message = message_of<RunError>([&] { device.run(settings); });
        CHECK(mentions(message, "rank 0, the faulty device, three times in a row"));
        CHECK(device.witnesses.size() == 2 + 3);

        const BatchResult resumed = FaultyDevice(fault.second, {}).run(settings);
        CHECK(resumed.run.resumed_paths == 2 * max_chunk_paths);
        CHECK(identical(resumed.positions[0], unharmed({})));
    }
}

TEST_CASE("in single precision the witness allows rounding, but not zeros or stale results") {
    const Settings single{.precision = Precision::float32};
    CHECK(FaultyDevice(faults.at("a flipped bit in the witness"), once).run(single).run.retries ==
          0);
    CHECK(FaultyDevice(zeros, once).run(single).run.retries == 1);
    CHECK(FaultyDevice(stale, once).run(single).run.retries == 1);
}

TEST_CASE("a small error outside the witness passes the sampled check, and verify catches it") {
    const Fault slip = [](Delivery& d, auto&) { d.tallies.moments[0].sum.add(1e-6); };
    const BatchResult sampled = FaultyDevice(slip, once).run({});
    CHECK(sampled.run.retries == 0);
    CHECK(sampled.positions[0].digest != unharmed({}).digest);

    const BatchResult verified = FaultyDevice(slip, once).run({.verify = true});
    CHECK(verified.run.retries == 1);
    CHECK(identical(verified.positions[0], unharmed({})));
}

TEST_CASE("a sound device passes every check, in either precision") {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
        for (const double vol : {1e-6, 0.2, 4.0}) {
            const Settings settings{.paths = 500'000, .precision = precision, .greeks = true};
            const Position position = with(written_call, &Position::vol, vol);
            const Result verified = price(position, with(settings, &Settings::verify, true));
            CHECK(verified.run.retries == 0);
            CHECK(identical(verified, price(position, settings)));
        }
    }
}

}  // namespace
}  // namespace optmc::test
