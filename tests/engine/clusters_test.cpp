// A rank's share of a node's cores and GPUs, and GPUs that cannot be used.
#include "engine/cpu/grant.hpp"
#include "engine/devices/gpu_faults.hpp"
#include "engine/devices/node.hpp"
#include "engine/run/out_of_memory.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

unsigned quota_with(const std::string& groups, const std::map<std::string, std::string>& files) {
    const Scratch root;
    const auto put = [&](const std::string& name, const std::string& text) {
        std::filesystem::create_directories((root / name).parent_path());
        write_file(root / name, text);
    };
    put("proc/self/cgroup", groups);
    for (const auto& [name, text] : files) {
        put("sys/fs/cgroup/" + name, text);
        if (name.ends_with("quota_us")) {
            put("sys/fs/cgroup/" + name.substr(0, name.size() - 8) + "period_us", "100000\n");
        }
    }
    return cpu::cgroup_quota(root / "");
}

TEST_CASE("the CPU quota is the tightest of a cgroup and its ancestors, in either version") {
    const std::string host = "5:cpuset:/other\n4:cpu,cpuacct:/slurm/job_7\n0::/\n";
    CHECK(quota_with(host, {{"cpu,cpuacct/slurm/job_7/cpu.cfs_quota_us", "250000\n"}}) == 3);
    CHECK(quota_with(host, {{"cpu,cpuacct/slurm/job_7/cpu.cfs_quota_us", "-1\n"},
                            {"cpu,cpuacct/slurm/cpu.cfs_quota_us", "800000\n"}}) == 8);
    CHECK(quota_with(host, {{"cpu/slurm/job_7/cpu.cfs_quota_us", "50000\n"}}) == 1);
    CHECK(quota_with(host, {{"cpu/other/cpu.cfs_quota_us", "50000\n"}}) == max_threads);
    CHECK(quota_with("1:cpu:/docker/a1\n", {{"cpu/cpu.cfs_quota_us", "200000\n"}}) == 2);
    CHECK(quota_with("0::/a/b\n",
                     {{"a/b/cpu.max", "max 100000\n"}, {"a/cpu.max", "600000 100000\n"}}) == 6);
    CHECK(quota_with("", {}) == max_threads);
}

// Every rank numbers its cards from 0. Returns the cards that each takes, as letters.
std::vector<std::string> cards_taken(const std::vector<std::string>& seen) {
    std::vector<std::string> taken(seen.size());
    on_ranks(static_cast<int>(seen.size()), [&](const std::shared_ptr<Ranks>& ranks) {
        const std::string& own = seen[ranks->rank()];
        std::vector<std::string> uuids;
        std::vector<int> numbers;
        for (const char card : own) {
            numbers.push_back(static_cast<int>(uuids.size()));
            uuids.emplace_back(1, card);
        }
        NodeShare share = survey_node(*ranks);
        share.share_gpus(*ranks, uuids);
        if (own.empty()) return;
        for (const int number : share.own_gpus(numbers)) taken[ranks->rank()] += own[number];
    });
    return taken;
}

TEST_CASE("ranks share out only the cards that are the same ones") {
    using Cards = std::vector<std::string>;
    CHECK(cards_taken({"AB", "CD"}) == Cards{"AB", "CD"});
    CHECK(cards_taken({"AB", "AB"}) == Cards{"A", "B"});
    CHECK(cards_taken({"AB", "CD", "AB", "CD"}) == Cards{"A", "C", "B", "D"});
    CHECK(cards_taken({"A", "A", "A"}) == Cards{"A", "A", "A"});
    CHECK(cards_taken({"", "AB"}) == Cards{"", "AB"});
}

TEST_CASE("a driver is too old only if its major version is") {
    const std::string fault = driver_too_old({.driver = 12040, .toolkit = 13000}).value_or("");
    for (const char* part : {"CUDA 12.4", "CUDA 13.0", "580"}) CHECK(mentions(fault, part));
    CHECK_FALSE(driver_too_old({.driver = 13000, .toolkit = 13010}));
    CHECK_FALSE(driver_too_old({.driver = 13000, .toolkit = 12080}));
}

TEST_CASE(
    "a card with no code is told what to build, and of a newer driver only if that may help") {
    const std::string same = no_code_for("8.6", {.driver = 13000, .toolkit = 13000});
    CHECK(mentions(same, "CUDAARCHS=86"));
    CHECK_FALSE(mentions(same, "driver"));
    CHECK(mentions(no_code_for("12.0", {.driver = 13000, .toolkit = 13010}), "to CUDA 13.1"));
}

TEST_CASE("a busy card is left out, and a spare one is taken only in place of none") {
    const auto open = [](int number) {
        if (number == 1) throw RunError("GPU 1 is busy");
    };
    const std::vector all{0, 1, 2};
    CHECK(open_usable(all, all, open).numbers == std::vector{0, 2});
    CHECK(open_usable(all, all, open).faults == std::vector<std::string>{"GPU 1 is busy"});
    CHECK(open_usable(std::vector{1}, {}, open).numbers.empty());
    CHECK(open_usable(std::vector{1}, all, open).numbers == std::vector{0});
}

TEST_CASE("one rank's lack of memory tells every rank what it was for") {
    std::vector<std::string> messages(2);
    on_ranks(2, [&](const std::shared_ptr<Ranks>& ranks) {
        const auto step = [&] {
            all_or_none(*ranks, [&] {
                if (ranks->rank() == 1) throw std::bad_alloc();
            });
        };
        messages[ranks->rank()] = message_of<RunError>(
            [&] { needing_memory(step, [] { return std::string{"the book"}; }); });
    });
    CHECK(messages == std::vector<std::string>(2, "out of memory on rank 1 for the book"));
}

}  // namespace
}  // namespace optmc::test
