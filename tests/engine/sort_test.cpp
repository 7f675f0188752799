// Every statistic against a full sort of the same paths.
#include <numeric>
#include <random>

#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

// Levels here are whole thousandths, so that the test can find their ranks in integers.
void check_tail(const Tail& tail, const std::vector<double>& losses, double grid) {
    const auto n = static_cast<std::int64_t>(losses.size());
    const std::int64_t thousandths = std::lround(tail.confidence * 1000);
    const std::int64_t rank = (thousandths * n + 999) / 1000;
    CHECK(tail.var == losses[rank - 1]);

    const long double boundary_share =
        static_cast<long double>(1000 * rank - thousandths * n) / 1000;
    const long double worst =
        std::accumulate(losses.begin() + rank, losses.end(), boundary_share * losses[rank - 1]);
    const auto shortfall = static_cast<double>(worst * 1000 / ((1000 - thousandths) * n));
    CHECK(tail.es == near(shortfall, grid + std::abs(shortfall) * 1e-14));
}

void check_against_sort(const Valuation& result, const Position& position,
                        const Settings& settings) {
    CAPTURE(result.paths);
    std::vector<double> losses = engine().payoffs(position, settings, result.paths);
    REQUIRE(losses.size() == result.paths);
    const bool single = settings.precision == Precision::float32;
    const auto mean =
        static_cast<double>(std::accumulate(losses.begin(), losses.end(), 0.0L) / losses.size());
    CHECK(result.payoff.min == std::ranges::min(losses));
    CHECK(result.payoff.max == std::ranges::max(losses));
    CHECK(result.price == near(mean, (single ? 1e-6 : 1e-14) * std::max(mean, position.strike)));

    const double size = position.quantity * position.multiplier;
    for (double& loss : losses) loss = size * (position.premium.value_or(result.price) - loss);
    std::ranges::sort(losses);
    CHECK(result.loss.min == losses.front());
    CHECK(result.loss.max == losses.back());
    // A term and the quantile each round by 2^-33 of a unit, which is at most twice the spread.
    const double spread =
        1.1 * std::max(position.spot, position.strike) * std::min(position.vol, 1.0);
    REQUIRE(result.tails.size() == settings.confidence.size());
    for (const Tail& tail : result.tails)
        check_tail(tail, losses, std::abs(size) * spread * 0x1p-31);
}

// Ties at 0 fall below, at and above the quantiles, and the last has payoffs too large for the
// ordinary sums.
std::vector<Position> varied_positions() {
    std::vector<Position> positions;
    for (const double quantity : {-1.0, 2.5}) {
        const Position call = with(written_call, &Position::quantity, quantity);
        positions.push_back(call);
        positions.push_back(with(call, &Position::strike, 143));  // pays about 5% of the time
        positions.push_back(with(call, &Position::strike, 75));   // about 95% of the time
        positions.push_back(
            with(with(call, &Position::type, OptionType::put), &Position::steps, 3));
        positions.push_back(with(call, &Position::vol, 2.5));
    }
    return positions;
}

const std::vector<double> levels{0.95, 0.5, 0.999, 0.1};

TEST_CASE("quantiles and shortfalls are those of a full sort, with ties and for tiny n") {
    for (const Position& position : varied_positions()) {
        for (const std::uint64_t paths : {1, 2, 3, 19, 20, 21, 127, 1001, 16'385, 150'000}) {
            const Settings settings{.paths = paths, .seed = paths, .confidence = levels};
            check_against_sort(price(position, settings), position, settings);
        }
    }
}

TEST_CASE("so are those of payoffs that have no closed form for a first bracket") {
    for (const Payoff payoff : {Payoff::digital, Payoff::asian}) {
        for (const double quantity : {-1.0, 2.5}) {
            Position position = with(written_call, &Position::quantity, quantity);
            position.payoff = payoff;
            position.steps = 3;
            for (const std::uint64_t paths : {16'384, 100'003}) {
                const Settings settings{.paths = paths, .confidence = levels};
                const Result result = price(position, settings);
                CHECK(result.run.replays == 0);
                check_against_sort(result, position, settings);
            }
        }
    }
}

TEST_CASE("random jobs agree with a full sort") {
    std::mt19937_64 random(6);
    const auto between = [&](double low, double high) {
        return std::uniform_real_distribution<double>(low, high)(random);
    };
    for (int trial = 0; trial < 150; ++trial) {
        const Position position{
            .type = random() % 2 == 0 ? OptionType::call : OptionType::put,
            .spot = 100,
            .strike = between(50, 160),
            .maturity = 1,
            .rate = between(-0.02, 0.08),
            .vol = std::pow(10, between(-3, 0.3)),
            .steps = static_cast<std::uint32_t>(1 + random() % 2 * (random() % 9)),
            .quantity = between(-10, 10),
            .premium = between(0, 20)};
        // Only the CPU's single precision can be read path by path.
        const bool single = random() % 3 == 0 && backend_under_test() == Backend::cpu;
        const Settings settings{.paths = 1 + random() % 40'000,
                                .seed = random(),
                                .precision = single ? Precision::float32 : Precision::float64,
                                .confidence = {static_cast<double>(1 + random() % 999) / 1000}};
        CAPTURE(trial);
        check_against_sort(price(position, settings), position, settings);
    }
}

TEST_CASE("a quantile's interval is made of the order statistics 1.96 deviations either side") {
    const Position position = with(written_call, &Position::premium, 0);
    std::vector<double> payoffs = engine().payoffs(position, {}, 10'000);
    std::ranges::sort(payoffs);
    const Interval interval = *price(position, {.paths = 10'000}).tails[0].var_interval;
    CHECK(interval.low == payoffs[9457 - 1]);  // 9500.5 -+ 42.7, rounded outwards
    CHECK(interval.high == payoffs[9544 - 1]);
    CHECK_FALSE(price(position, {.paths = 20}).tails[0].var_interval);
}

TEST_CASE("no figure depends on the bracket: from a pilot, forced to miss, or on several ranks") {
    const std::vector<Position> positions = varied_positions();
    const Settings settings{.paths = 300'007, .confidence = levels};
    const BatchResult usual = engine().batch(positions, tested(settings));
    for (std::size_t i = 0; i < positions.size(); ++i) {
        check_against_sort(usual.positions[i], positions[i], settings);
    }
    for (const BracketPolicy policy :
         {BracketPolicy{.use_closed_form = false}, BracketPolicy{.margin = 0.05}}) {
        for (const int count : {1, 3}) {
            on_ranks(count, [&](const std::shared_ptr<Ranks>& ranks) {
                const BatchResult result = run_with(policy, positions, settings, *ranks);
                CHECK((result.run.replays > 0) == (policy.margin < 1));
                CHECK(std::ranges::equal(result.positions, usual.positions, identical));
            });
        }
    }
}

TEST_CASE("a stopped run has the exact statistics of the paths that it did") {
    Settings settings{.paths = 1'000'000'000, .confidence = levels, .target_error = 1e-9};
    settings.on_progress = [](const Progress& progress) { return progress.paths < 400'000; };
    const Result result = price(written_call, settings);
    CHECK_FALSE(result.complete);
    CHECK(result.run.ending == Ending::cancelled);
    check_against_sort(result, written_call, settings);
}

TEST_CASE("single precision with a vol so small that the payoffs are a few repeated values") {
    const Position position = with(with(written_call, &Position::vol, 2e-7), &Position::strike, 90);
    const Settings settings{
        .paths = 200'000, .precision = Precision::float32, .confidence = levels};
    const Result result = price(position, settings);
    CHECK(result.price == near(100 - 90 * std::exp(-0.05), 1e-4));
    CHECK(mentions(result.warnings, "rounding in single precision"));
    if (backend_under_test() == Backend::cpu) {
        check_against_sort(result, with(position, &Position::premium, result.price), settings);
    }
}

}  // namespace
}  // namespace optmc::test
