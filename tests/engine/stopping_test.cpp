// Target errors, progress, cancelling, time limits and a rank that fails.
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

TEST_CASE("a target error stops within 5% of the paths that it needs, on any hardware") {
    const Settings settings{.target_error = 0.01};
    const Result result = price(written_call, settings);
    CHECK(result.complete);
    CHECK(*result.std_error <= 0.01);
    const double needed = std::pow(*result.payoff.stdev / 0.01, 2);
    CHECK(static_cast<double>(result.paths) < 1.055 * needed);
    CHECK(identical(result, price(written_call, {.paths = result.paths})));

    const Settings one_core{.target_error = 0.01, .backend = Backend::cpu, .threads = 1};
    CHECK(identical(result, price(written_call, one_core)));
    on_ranks(3, [&](const std::shared_ptr<Ranks>& ranks) {
        CHECK(identical(result, Engine(ranks).price(written_call, tested(settings))));
    });
}

TEST_CASE("reaching the cap before the target is a partial result that says so") {
    const Result result = price(written_call, {.paths = 100'001, .target_error = 0.001});
    CHECK(result.paths == 100'001);
    CHECK_FALSE(result.complete);
    CHECK(mentions(result.warnings, "the cap of 100001 paths came first"));
}

TEST_CASE("an error of 0 because no path pays never reaches a target") {
    const Result result = price(with(written_call, &Position::strike, 300),
                                {.paths = 1'000'000, .target_error = 0.01});
    CHECK(result.paths == 1'000'000);
    CHECK_FALSE(result.complete);
}

TEST_CASE("an error that cannot be trusted never reaches a target") {
    const Position wild = with(with(written_call, &Position::vol, 1.5), &Position::maturity, 10);
    CHECK_FALSE(price(wild, {.paths = 3'000'000, .target_error = 50}).complete);
}

TEST_CASE("progress rises, and shows the running price") {
    std::vector<Progress> reports;
    Settings settings{.target_error = 0.02};
    settings.on_progress = [&](const Progress& progress) {
        reports.push_back(progress);
        return true;
    };
    CHECK(price(written_call, settings).complete);
    REQUIRE(reports.size() > 10);
    CHECK(std::ranges::is_sorted(reports, {}, &Progress::paths));
    const Progress& last = reports.back();
    CHECK(last.share_done == near(0.95, 0.05));
    CHECK(last.price == price(written_call, {.paths = last.paths}).price);
    CHECK(last.std_error == price(written_call, {.paths = last.paths}).std_error);
}

TEST_CASE("any one rank can stop them all") {
    on_ranks(3, [](const std::shared_ptr<Ranks>& ranks) {
        Settings settings = tested({.paths = max_paths});
        settings.on_progress = [&](const Progress&) { return ranks->rank() != 2; };
        const Result result = Engine(ranks).price(written_call, settings);
        CHECK_FALSE(result.complete);
        CHECK(result.run.ending == Ending::cancelled);
        CHECK(result.price == within_errors(5, {call_price, *result.std_error}));
    });
}

TEST_CASE("a time limit gives the result of as many paths as were done") {
    const Result result = price(written_call, {.paths = max_paths, .time_limit = 1e-6});
    CHECK_FALSE(result.complete);
    CHECK(result.run.ending == Ending::time_limit);
    CHECK(result.digest == price(written_call, {.paths = result.paths}).digest);
}

TEST_CASE("while a target's error cannot be trusted, progress counts down to giving up") {
    std::vector<Progress> reports;
    Settings settings{.confidence = {}, .target_error = 0.01};
    settings.on_progress = [&](const Progress& progress) {
        reports.push_back(progress);
        return reports.size() < 3;
    };
    price(with(written_call, &Position::strike, 1000), settings);
    REQUIRE(reports.size() == 3);
    CHECK(reports[2].awaited == "enough paths that pay");
    CHECK(reports[2].share_done == static_cast<double>(reports[2].paths) / 0x1p32);

    reports.clear();
    settings.target_error = 1e-4;
    price(written_call, settings);
    CHECK(reports.back().awaited.empty());
}

TEST_CASE("a stopped book keeps what it finished, and has no figures for what it never began") {
    const std::vector<Position> book{with(written_call, &Position::steps, 2), written_call};
    const BatchResult result = engine().batch(book, tested({.paths = 1000, .time_limit = 1e-9}));
    CHECK(result.positions[0].paths == 0);
    CHECK_FALSE(result.positions[0].complete);
    CHECK(identical(result.positions[1], price(written_call, {.paths = 1000})));
}

TEST_CASE("one rank's failure reaches every rank with its message") {
    on_ranks(3, [](const std::shared_ptr<Ranks>& ranks) {
        Engine shared(ranks);
        Settings settings = tested({.paths = max_paths});
        settings.on_progress = [&](const Progress&) {
            if (ranks->rank() == 1) throw std::runtime_error("out of paper");
            return true;
        };
        CHECK(message_of<RunError>([&] { shared.price(written_call, settings); }) ==
              "out of paper (on rank 1)");

        const Settings bad_on_one{.threads = ranks->rank() == 2 ? 0 : 1};
        CHECK(message_of<InputError>([&] {
                  shared.price(written_call, bad_on_one);
              }).starts_with("threads: 0 "));
        CHECK(shared.price(written_call, tested({.paths = 1000})).complete);
    });
}

}  // namespace
}  // namespace optmc::test
