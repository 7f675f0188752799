#include "tests/support/backend.hpp"

#include <barrier>
#include <cstdlib>
#include <future>

#include "engine/devices/hardware.hpp"
#include "engine/problems/positions_problem.hpp"
#include "engine/run/run_job.hpp"
#include "engine/serial/records.hpp"

namespace optmc::test {
namespace {

struct Table {
    explicit Table(int count) : seats(count), everyone(count) {}
    std::vector<std::string> seats;
    std::barrier<> everyone;
};

class ThreadRanks final : public Ranks {
public:
    ThreadRanks(Table& table, int rank) : table_(table), rank_(rank) {}

    [[nodiscard]] int rank() const override { return rank_; }
    [[nodiscard]] int size() const override { return static_cast<int>(table_.seats.size()); }

    void reduce_sum(std::span<std::int64_t> values) override { reduce(values, std::plus{}); }
    void reduce_min(std::span<double> values) override { reduce(values, std::ranges::min); }
    void reduce_max(std::span<double> values) override { reduce(values, std::ranges::max); }

    std::vector<std::string> gather(const std::string& bytes) override {
        std::vector<std::string> all = exchange(bytes);
        if (rank_ != 0) all.clear();
        return all;
    }

    void broadcast(std::string& bytes) override { bytes = exchange(bytes)[0]; }

private:
    std::vector<std::string> exchange(const std::string& bytes) {
        table_.seats[rank_] = bytes;
        table_.everyone.arrive_and_wait();
        std::vector<std::string> all = table_.seats;
        table_.everyone.arrive_and_wait();
        return all;
    }

    template <class T, class Combine>
    void reduce(std::span<T> values, Combine combine) {
        std::vector<T> theirs(values.begin(), values.end());
        const std::vector<std::string> all = gather(to_bytes(theirs));
        for (std::size_t rank = 1; rank < all.size(); ++rank) {
            from_bytes(all[rank], theirs);
            std::ranges::transform(values, theirs, values.begin(), combine);
        }
    }

    Table& table_;
    int rank_;
};

}  // namespace

Backend backend_under_test() {
    const char* name = std::getenv("OPTMC_TEST_BACKEND");  // NOLINT(concurrency-mt-unsafe)
    return name != nullptr && std::string_view(name) == "cuda" ? Backend::cuda : Backend::cpu;
}

Engine& engine() {
    static Engine shared;
    return shared;
}

Settings tested(Settings settings) {
    if (settings.backend == Backend::automatic) settings.backend = backend_under_test();
    return settings;
}

Result price(const Position& position, const Settings& settings) {
    return engine().price(position, tested(settings));
}

BatchResult run_with(BracketPolicy policy, std::span<const Position> positions,
                     const Settings& settings, Ranks& ranks) {
    const Settings own = tested(settings);
    Checkpoint checkpoint(own, ranks);
    const PositionsProblem problem(positions, own, checkpoint.arithmetic());
    Job job(problem, own);
    job.policy = policy;
    Hardware hardware(ranks);
    DeviceSetup setup = hardware.place(job).devices;
    setup.speed = 1e9;
    DeviceGroup devices(setup);
    return run_job(job, checkpoint, ranks, devices);
}

void on_ranks(int count, const std::function<void(const std::shared_ptr<Ranks>&)>& work) {
    Table table(count);
    std::vector<std::future<void>> threads;
    threads.reserve(count);
    for (int rank = 0; rank < count; ++rank) {
        threads.push_back(
            std::async(std::launch::async, work, std::make_shared<ThreadRanks>(table, rank)));
    }
    for (std::future<void>& thread : threads) thread.get();
}

bool identical(const Valuation& a, const Valuation& b) {
    return a.paths > 0 && to_bytes(a) == to_bytes(b);
}

}  // namespace optmc::test
