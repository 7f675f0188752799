// Simulated figures against the reference table, and the honesty of their errors over many seeds.
#include "tests/support/reference.hpp"

#include "tests/support/backend.hpp"

namespace optmc::test {
namespace {

constexpr std::array each_greek{
    std::pair{&Greeks::delta, "ref_delta"}, std::pair{&Greeks::gamma, "ref_gamma"},
    std::pair{&Greeks::vega, "ref_vega"}, std::pair{&Greeks::theta, "ref_theta"},
    std::pair{&Greeks::rho, "ref_rho"}};

void check_row(const ReferenceRow& row, int steps, Settings settings) {
    CAPTURE(row.cells.at("id"));
    settings.seed = row.seed;
    settings.confidence = {0.95, 0.99};
    settings.greeks = true;
    const Result result = price(with(row.position(), &Position::steps, steps), settings);
    const double root_n = std::sqrt(static_cast<double>(result.paths));
    CHECK(result.price == within_errors(5, {row["ref_price"], row["ref_stdev"] / root_n}));

    for (const Tail& tail : result.tails) {
        const std::string level = tail.confidence == 0.95 ? "95" : "99";
        const std::string density = "ref_var" + level + "_density";
        const double spread = std::sqrt(tail.confidence * (1 - tail.confidence)) / root_n;
        const double rounding = 1e-11 * std::abs(row["ref_var" + level]);  // the table's 12 digits
        CHECK(tail.var ==
              within_errors(5, {.value = row["ref_var" + level],
                                .std_error = row.has(density) ? spread / row[density] : 0,
                                .rounding = rounding}));
        CHECK(tail.es == within_errors(5, {row["ref_es" + level], *tail.es_std_error, rounding}));
    }
    for (const auto& entry : each_greek) {
        const Greek& greek = *result.greeks.*entry.first;
        CHECK(greek.value == within_errors(5, {row[entry.second], *greek.std_error}));
    }
}

TEST_CASE("every reference row's price, var, es and Greeks are within 5 standard errors") {
    for (const ReferenceRow& row : european_rows()) {
        check_row(row, 1, {.paths = 1'000'000});
        check_row(
            row, 1,
            {.paths = 200'000, .generator = Generator::philox, .precision = Precision::float32});
        check_row(row, 5, {.paths = 100'000});
    }
}

class Coverage {
public:
    static constexpr int seeds = 2000;

    void see(const Interval& interval, double truth) {
        covered_ += interval.low <= truth && truth <= interval.high ? 1 : 0;
    }
    void see(double value, double error, double truth) {
        see({value - 1.96 * error, value + 1.96 * error}, truth);
    }
    [[nodiscard]] double share() const { return static_cast<double>(covered_) / seeds; }

private:
    int covered_ = 0;
};

// Of the price, var and es.
std::array<Coverage, 3> coverage_of(const Position& position) {
    std::array<Coverage, 3> coverage;
    for (std::uint64_t seed = 0; seed < Coverage::seeds; ++seed) {
        const Result result = price(position, {.paths = 16'000, .seed = seed});
        coverage[0].see(*result.price_interval, call_price);
        coverage[1].see(*result.tails[0].var_interval, call_var);
        coverage[2].see(result.tails[0].es, *result.tails[0].es_std_error, call_es);
    }
    return coverage;
}

TEST_CASE("with the premium given, intervals cover the truth 93% to 97% of the time") {
    for (const Coverage& coverage :
         coverage_of(with(written_call, &Position::premium, call_price))) {
        CHECK(coverage.share() == near(0.95, 0.02));
    }
}

TEST_CASE("with the simulated price as premium, intervals cover at least 93% of the time") {
    const std::array<Coverage, 3> coverage = coverage_of(written_call);
    CHECK(coverage[0].share() >= 0.93);
    CHECK(coverage[1].share() >= 0.93);
    CHECK(coverage[2].share() == near(0.95, 0.02));
}

TEST_CASE("the Greeks' errors cover the truth 93% to 97% of the time") {
    const std::vector<ReferenceRow> rows = european_rows();
    const auto first_put = std::ranges::find_if(
        rows, [](const ReferenceRow& row) { return row.position().type == OptionType::put; });
    for (const ReferenceRow& row : {rows[0], *first_put}) {
        std::array<Coverage, each_greek.size()> coverage;
        for (std::uint64_t seed = 0; seed < Coverage::seeds; ++seed) {
            const Greeks greeks =
                *price(row.position(),
                       {.paths = 8000, .seed = seed, .confidence = {}, .greeks = true})
                     .greeks;
            for (std::size_t i = 0; i < coverage.size(); ++i) {
                const Greek& greek = greeks.*each_greek[i].first;
                coverage[i].see(greek.value, *greek.std_error, row[each_greek[i].second]);
            }
        }
        for (const Coverage& one : coverage) CHECK(one.share() == near(0.95, 0.02));
    }
}

}  // namespace
}  // namespace optmc::test
