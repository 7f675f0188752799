// A book's tails and contributions against a sort of its scenarios, on any hardware.
#include <numeric>
#include <random>

#include "engine/risk/loss_bounds.hpp"
#include "optmc/machine.hpp"
#include "pricing/analytic/closed_form.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/exotics.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

RiskResult risk(const std::vector<BookEntry>& book, const RiskRequest& request,
                const Settings& settings) {
    return engine().risk(book, request, tested(settings));
}

std::string name_of_underlying(std::size_t i) {
    return {static_cast<char>('A' + i)};
}

// Every pair is correlated by `correlation`.
Factors alike_factors(std::size_t count, double correlation) {
    Factors factors{.correlations = std::vector<double>(count * count, correlation)};
    for (std::size_t i = 0; i < count; ++i) {
        factors.factors.push_back(
            {name_of_underlying(i), 0.2 + 0.02 * static_cast<double>(i), 0.05});
        factors.correlations[i * count + i] = 1;
    }
    return factors;
}

// Of every kind that has a formula, some expiring within ten days.
std::vector<BookEntry> mixed_book(std::size_t size, std::size_t underlyings) {
    std::mt19937_64 random(5);
    std::uniform_real_distribution<double> near_one(0.7, 1.3);
    constexpr std::array models{Model::black_scholes, Model::garman_kohlhagen, Model::black76,
                                Model::bachelier, Model::merton};
    std::vector<BookEntry> book;
    for (std::size_t i = 0; i < size; ++i) {
        Position option =
            exotic(models[i % models.size()], i % 3 == 0 ? Payoff::digital : Payoff::vanilla);
        option.type = random() % 2 == 0 ? OptionType::call : OptionType::put;
        option.strike *= near_one(random);
        option.maturity = i % 7 == 0 ? 0.01 * static_cast<double>(1 + i % 3) : near_one(random);
        option.quantity = 100 * (near_one(random) - 1);
        book.push_back({std::to_string(i), name_of_underlying(i % underlyings), option});
        if (i % 13 == 12) book.back().terms = Stock{.spot = 100, .quantity = option.quantity};
    }
    return book;
}

// The same with no expiry before the horizon, so that the moves to it decide the loss.
std::vector<BookEntry> lasting_book(std::size_t size, std::size_t underlyings, double years) {
    std::vector<BookEntry> book = mixed_book(size, underlyings);
    for (BookEntry& entry : book) {
        auto* option = std::get_if<Position>(&entry.terms);
        if (option != nullptr) option->maturity = std::max(option->maturity, years);
    }
    return book;
}

// By the closed forms that use libm.
double worth(const BookEntry& entry, double move, double years_passed) {
    if (const auto* stock = std::get_if<Stock>(&entry.terms))
        return stock->quantity * stock->spot * (1 + move);
    Position later = std::get<Position>(entry.terms);
    later.spot *= 1 + move;
    later.maturity = std::max(later.maturity - years_passed, 0.0);
    return later.quantity * closed_form_price(later).value();
}

double loss_of(const BookEntry& entry, const Scenario& scenario, double years) {
    return worth(entry, 0, 0) - worth(entry, scenario.moves.at(entry.underlying[0] - 'A'), years);
}

bool same_figures(const RiskResult& a, const RiskResult& b) {
    const auto same_tail = [](const RiskTail& x, const RiskTail& y) {
        return x.es_std_error == y.es_std_error && x.contributions == y.contributions &&
               x.underlying_contributions == y.underlying_contributions;
    };
    const auto same_scenario = [](const Scenario& x, const Scenario& y) {
        return x.number == y.number && x.loss == y.loss && x.moves == y.moves;
    };
    return a.complete && a.digest == b.digest && a.value == b.value &&
           std::ranges::equal(a.tails, b.tails, same_tail) &&
           std::ranges::equal(a.worst, b.worst, same_scenario);
}

double sum_of(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
}

RiskRequest collecting(RiskRequest request, std::vector<double>& losses) {
    request.on_scenarios = [&losses](std::uint64_t first, std::span<const double> some) {
        CHECK(first == losses.size());
        losses.insert(losses.end(), some.begin(), some.end());
    };
    return request;
}

TEST_CASE("each scenario's loss and each contribution are those of the closed forms") {
    const std::vector<BookEntry> book = lasting_book(40, 3, 10.0 / 252);
    const RiskRequest request{.moves = alike_factors(3, 0.4), .horizon_days = 10, .worst = 50};
    const RiskResult result = risk(book, request, {.paths = 1000});
    REQUIRE(result.worst.size() == 50);  // the whole tail

    std::vector<double> losses(50);
    for (std::size_t i = 0; i < book.size(); ++i) {
        CAPTURE(i);
        double mean = 0;
        for (std::size_t j = 0; j < losses.size(); ++j) {
            const double loss = loss_of(book[i], result.worst[j], 10.0 / 252);
            losses[j] += loss;
            mean += loss / 50;
        }
        CHECK(result.position_values[i] == near(worth(book[i], 0, 0), 1e-9));
        CHECK(result.tails[0].contributions[i] == near(mean, 1e-8));
    }
    for (std::size_t j = 0; j < losses.size(); ++j)
        CHECK(result.worst[j].loss == near(losses[j], 1e-8));
    CHECK(result.value == near(sum_of(result.position_values), 1e-9));
}

TEST_CASE("var and es are those of a sort of the scenarios, and the contributions add up") {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
        for (const std::uint64_t paths : {200, 300'000}) {
            std::vector<double> losses;
            const RiskResult result =
                risk(mixed_book(4, 2), collecting({.moves = alike_factors(2, -0.3)}, losses),
                     {.paths = paths, .precision = precision, .confidence = {0.99, 0.3, 0.95}});
            REQUIRE(losses.size() == paths);
            CHECK(losses.at(result.worst.at(3).number) == result.worst[3].loss);
            std::ranges::sort(losses);
            CHECK(result.loss.min == losses.front());
            CHECK(result.worst[0].loss == losses.back());
            for (const RiskTail& tail : result.tails) {
                const std::vector<double> worst(
                    losses.begin() + std::lround(tail.confidence * static_cast<double>(paths)),
                    losses.end());
                const double rounding = precision == Precision::float64 ? 1e-7 : 1e-3;
                CHECK(tail.var == losses[paths - worst.size() - 1]);
                CHECK(tail.es == near(sum_of(worst) / static_cast<double>(worst.size()), 1e-7));
                CHECK(sum_of(tail.contributions) == near(tail.es, rounding));
                CHECK(sum_of(tail.underlying_contributions) == near(tail.es, rounding));
            }
        }
    }
}

TEST_CASE(
    "a book has the same bits on any instruction set, threads, ranks and GPUs, in any order") {
    std::vector<BookEntry> book = mixed_book(120, 11);
    RiskRequest request{.moves = alike_factors(11, 0.2), .horizon_days = 10};
    const Settings settings{
        .paths = 1501, .generator = Generator::philox, .confidence = {0.9, 0.99}};
    Settings on_cpu = with(settings, &Settings::backend, Backend::cpu);
    const RiskResult expected = risk(book, request, on_cpu);
    for (const Isa isa : cpu_info().isas) {
        on_cpu.isa = isa;
        on_cpu.threads = on_cpu.threads.value_or(0) + 1;
        CHECK(same_figures(risk(book, request, on_cpu), expected));
    }
    on_ranks(3, [&](const std::shared_ptr<Ranks>& ranks) {
        std::vector<double> losses;
        CHECK(same_figures(Engine(ranks).risk(book, collecting(request, losses), tested(settings)),
                           expected));
        CHECK(losses.size() == (ranks->rank() == 0 ? 1501 : 0));
    });
    CHECK(same_figures(risk(book, request, with(settings, &Settings::verify, true)), expected));

    Factors more = alike_factors(14, 0.2);
    std::ranges::reverse(more.factors);
    std::ranges::reverse(book);
    request.moves = more;
    CHECK(risk(book, request, settings).digest == expected.digest);
}

TEST_CASE("a loss bound is never below its underlying's loss, and is close to it") {
    std::mt19937_64 random(9);
    std::normal_distribution<double> normal;
    for (const std::size_t size : {1, 2, 3, 5, 14, 40}) {
        for (const std::uint32_t days : {1, 10, 200}) {
            const std::vector<BookEntry> book = lasting_book(size, 1, days / 252.0);
            const RiskPlan plan(book, {.moves = alike_factors(1, 1), .horizon_days = days});
            const LossBound bound = loss_bounds_of(plan, cpu::stages_for(Isa::scalar)).at(0);
            std::vector<double> slacks;
            std::vector<double> losses;
            for (int i = 0; i < 200; ++i) {
                const double move = normal(random) * plan.moves().underlyings[0].deviation;
                double& loss = losses.emplace_back();
                for (const BookEntry& entry : book)
                    loss += loss_of(entry, {.moves = {std::exp2(move) - 1}}, days / 252.0);
                slacks.push_back(bound.at(move) * plan.unit - loss);
            }
            std::ranges::sort(slacks);
            CHECK(slacks.front() >= 0);
            CHECK(slacks[100] <=
                  1e-9 + 0.1 * (std::ranges::max(losses) - std::ranges::min(losses)));
        }
    }
}

TEST_CASE("a huge gain on one side leaves the tail on the other as it was") {
    const RiskRequest request{.moves = alike_factors(1, 1)};
    const BookEntry stock{"", "A", Stock{.spot = 100, .quantity = 6}};
    const Position calls{
        .spot = 100, .strike = 100, .maturity = 1.0 / 252, .rate = 0, .vol = 0, .quantity = 1e9};
    const RiskTail alone = risk({stock}, request, {.paths = 5000}).tails.at(0);
    const RiskTail beside = risk({stock, {"", "A", calls}}, request, {.paths = 5000}).tails.at(0);
    CHECK(beside.es == near(alone.es, 1e-8));
    CHECK(beside.es_std_error.value() == near(alone.es_std_error.value(), 1e-6));
}

TEST_CASE("a book and its opposite lose nothing, and ties share the tail") {
    std::vector<BookEntry> book = mixed_book(30, 3);
    for (BookEntry opposite : mixed_book(30, 3)) {
        std::visit([](auto& terms) { terms.quantity = -terms.quantity; }, opposite.terms);
        book.push_back(opposite);
    }
    const RiskResult result = risk(book, {.moves = alike_factors(3, 0.5)}, {.paths = 2000});
    for (const double figure : {result.value, result.loss.min, result.loss.max, result.tails[0].var,
                                result.tails[0].es}) {
        CHECK(figure == 0);
    }
    CHECK(result.tails[0].contributions[1] == -result.tails[0].contributions[31]);

    // An option that expires far out of the money loses all its value in nearly every scenario.
    const Position lottery{.spot = 100, .strike = 104, .maturity = 0.02, .rate = 0, .vol = 0.2};
    const RiskResult tied =
        risk({{"", "A", lottery}}, {.moves = alike_factors(1, 1), .horizon_days = 10},
             {.paths = 70'001});
    CHECK(tied.tails[0].es == tied.value);
    CHECK(tied.tails[0].contributions[0] == near(tied.value, 1e-10));
}

TEST_CASE("moves have their correlation, which may be singular but not impossible") {
    const std::vector<BookEntry> spread{{"", "A", Stock{.spot = 100}},
                                        {"", "B", Stock{.spot = 50, .quantity = -2}}};
    Factors twins = alike_factors(2, 1);
    twins.factors[1].vol = twins.factors[0].vol;
    CHECK(risk(spread, {.moves = twins}, {.paths = 1000}).loss.max == near(0, 1e-12));

    // Of two lognormals that each have the mean `mean` and the log variance s.
    twins.correlations = {1, 0.6, 0.6, 1};
    const double s = 0.04 / 252;
    const double mean = 100 * std::exp(0.05 / 252);
    const double stdev = mean * std::sqrt(2 * (std::exp(s) - std::exp(0.6 * s)));
    CHECK(risk(spread, {.moves = twins}, {.paths = 80'000}).loss.stdev.value() ==
          within_errors(4, {.value = stdev, .std_error = stdev / 400}));

    const auto refusal = [](const std::vector<BookEntry>& book, const Factors& factors) {
        return message_of<InputError>([&] { risk(book, {.moves = factors}, {.paths = 10}); });
    };
    CHECK(mentions(refusal(spread, alike_factors(5, -0.5)), "smallest eigenvalue is -1,"));
    CHECK(refusal(mixed_book(5, 5), alike_factors(5, -0.25)) == "no error");
    CHECK(mentions(refusal(spread, alike_factors(1, 1)), "'B'"));
    CHECK(mentions(
        refusal(spread, with(twins, &Factors::correlations, std::vector{1.0, 0.5, 0.6, 1.0})),
        "other way round"));
    CHECK(mentions(refusal({spread[0], {"", "A", Stock{.spot = 99}}}, twins), "'A' has two spots"));
    Position asian = exotic(Model::black76, Payoff::asian);
    CHECK(mentions(message_of<InputError>([&] { validate_for_risk(asian, 1); }), "by a table"));
    asian.steps.reset();
    CHECK(mentions(refusal({{"x7", "A", asian}}, twins), "'x7'"));
}

TEST_CASE("a history is replayed over overlapping windows, or gives its sample moments") {
    const History history{.underlyings = {"B", "A"},
                          .closes = {7, 100, 8, 110, 7, 99, 9, 104.5, 8, 88}};
    std::vector<double> losses;
    const RiskResult result =
        risk({{"", "A", Stock{.spot = 10}}},
             collecting({.moves = history, .horizon_days = 2}, losses), {.confidence = {0.5}});
    REQUIRE(losses.size() == 3);
    CHECK(losses[0] == near(0.1, 1e-13));
    CHECK(losses[1] == near(0.5, 1e-13));
    CHECK(result.worst[0].moves[0] == near(88.0 / 99 - 1, 1e-14));
    CHECK(result.tails[0].es == near((10.0 / 9 + 0.25) / 1.5, 1e-9));
    CHECK_FALSE(result.tails[0].es_std_error);

    const double e = std::numbers::e;  // A's log returns are 1, -1, 0, and B's 1, 0, 2
    const Factors factors =
        estimate_factors({.underlyings = {"A", "B"}, .closes = {1, 1, e, e, 1, e, 1, e * e * e}});
    CHECK(factors.factors[1].vol == near(std::sqrt(252), 1e-13));
    CHECK(factors.correlations[1] == near(0.5, 1e-14));
}

TEST_CASE("a run stopped in either pass resumes to the same figures") {
    const std::vector<BookEntry> book = mixed_book(3, 2);
    const RiskRequest request{.moves = alike_factors(2, 0.5)};
    const Settings whole{.paths = 270'000};
    const RiskResult expected = risk(book, request, whole);
    for (const double share : {0.0, 0.51}) {
        const Scratch scratch;
        Settings saved = with(whole, &Settings::checkpoint, scratch / "run");
        saved.on_progress = [&](const Progress& progress) { return progress.share_done < share; };
        std::vector<double> losses;  // which also keeps the second pass's rounds short
        const RiskResult partial = risk(book, collecting(request, losses), saved);
        CHECK_FALSE(partial.complete);
        CHECK(partial.tails[0].contributions.empty());
        CHECK(losses.empty() == (share == 0));

        saved.on_progress = {};
        CHECK(mentions(message_of<InputError>([&] { risk(mixed_book(4, 2), request, saved); }),
                       "the book is"));
        CHECK(same_figures(risk(book, request, saved), expected));
        CHECK(risk(book, request, saved).run.phases.simulation == 0);
    }
}

TEST_SUITE("gpu") {
    TEST_CASE("a large book has the CPU's bits on one GPU or two") {
        const std::vector<BookEntry> book = mixed_book(400, 20);
        const RiskRequest request{.moves = alike_factors(20, 0.3), .horizon_days = 10};
        Settings settings{.paths = 600'001, .confidence = {0.95, 0.99}};
        const RiskResult expected =
            risk(book, request, with(settings, &Settings::backend, Backend::cpu));
        CHECK(same_figures(risk(book, request, settings), expected));
        settings.gpus = {0, 0};
        CHECK(same_figures(risk(book, request, settings), expected));
    }
}

}  // namespace
}  // namespace optmc::test
