// The closed forms against the reference table, and what makes a position or settings invalid.
#include "pricing/analytic/black.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

TEST_CASE("Black's price and Greeks match every reference row") {
    for (const ReferenceRow& row : european_rows()) {
        CAPTURE(row.cells.at("id"));
        const ForwardTerms terms = forward_terms(row.position());
        CHECK(black_price(terms) == near(row["ref_price"], row["ref_error"]));
        const GreekValues greeks = black_greeks(row.position(), terms);
        const std::array columns{"ref_delta", "ref_gamma", "ref_vega", "ref_theta", "ref_rho"};
        for (std::size_t i = 0; i < columns.size(); ++i) {
            CHECK(greeks[i] == near(row[columns[i]], 1e-10 * std::abs(row[columns[i]])));
        }
    }
}

template <class Input>
void check_refused(const Input& input, const std::string& start) {
    const std::string message = message_of<InputError>([&] { validate(input); });
    CAPTURE(message);
    CHECK(message.starts_with(start));
    CHECK(mentions(message, "use "));
}

TEST_CASE("a bad position is refused with the field, the value and what is allowed") {
    const Position good = written_call;
    check_refused(Position{}, "spot: is missing");
    check_refused(with(good, &Position::spot, -1), "spot: -1 ");
    check_refused(with(good, &Position::strike, -1), "strike: -1 ");
    check_refused(with(good, &Position::maturity, -0.5), "maturity: -0.5 ");
    check_refused(with(good, &Position::rate, HUGE_VAL), "rate: inf ");
    check_refused(with(good, &Position::rate, 500), "rate: 500 ");
    check_refused(with(good, &Position::vol, std::nan("")), "vol: is missing or NaN");
    check_refused(with(good, &Position::vol, -0.2), "vol: -0.2 ");
    check_refused(with(good, &Position::steps, 0), "steps: 0 ");
    check_refused(with(good, &Position::steps, 100'001), "steps: 100001 ");
    check_refused(with(good, &Position::multiplier, -100), "multiplier: -100 ");
    check_refused(with(good, &Position::premium, -3), "premium: -3 ");
    check_refused(with(good, &Position::quantity, 1e305), "quantity: 1e+305 ");
    check_refused(with(good, &Position::foreign_rate, 0.01), "foreign_rate: 0.01 is not used");
    check_refused(with(good, &Position::model, Model::garman_kohlhagen),
                  "foreign_rate: is missing");
    check_refused(with(with(good, &Position::model, Model::black76), &Position::dividend, 0.02),
                  "dividend: 0.02 is not used");
}

TEST_CASE("a model or payoff requires the fields that it uses, and refuses the others") {
    const Position heston = model_rows().at(0).position();
    const Position merton = model_rows().at(13).position();
    const Position bachelier = model_rows().at(21).position();
    const Position asian = path_rows().at(6).position();
    const Position barrier = path_rows().at(18).position();
    const Position lookback = path_rows().at(34).position();
    check_refused(with(heston, &Position::vol, 0.2), "vol: 0.2 is not used by the model heston");
    check_refused(with(heston, &Position::xi, required), "xi: is missing");
    check_refused(with(heston, &Position::rho, -1.01), "rho: -1.01 ");
    check_refused(with(heston, &Position::theta, 11), "theta: 11 ");
    check_refused(with(heston, &Position::kappa, 2501), "kappa: 2501 ");
    check_refused(with(merton, &Position::v0, 0.04), "v0: 0.04 is not used by the model merton");
    check_refused(with(merton, &Position::jump_intensity, 6001), "jump_intensity: 6001 ");
    check_refused(with(merton, &Position::jump_vol, 15), "jump_vol: 15 ");
    check_refused(with(bachelier, &Position::dividend, 0.01), "dividend: 0.01 is not used");
    check_refused(with(bachelier, &Position::vol, 1e101), "vol: 1e+101 ");
    check_refused(with(asian, &Position::steps, std::nullopt), "steps: is missing");
    check_refused(with(asian, &Position::spot, 1e101), "spot: 1e+101 ");
    check_refused(with(asian, &Position::quantity, 1e101), "quantity: 1e+101 ");
    check_refused(with(asian, &Position::monitoring, Monitoring::discrete),
                  "monitoring: discrete is not used by the payoff asian");
    check_refused(with(barrier, &Position::barrier, 0), "barrier: 0 ");
    check_refused(with(barrier, &Position::barrier_type, std::nullopt), "barrier_type: is missing");
    check_refused(with(barrier, &Position::monitoring, Monitoring::discrete), "steps: is missing");
    check_refused(with(lookback, &Position::monitoring, std::nullopt), "monitoring: is missing");
    check_refused(with(lookback, &Position::strike, 90), "strike: 90 is not used by the payoff");
    check_refused(with(bachelier, &Position::payoff, Payoff::asian_geometric),
                  "payoff: asian-geometric is not allowed under bachelier");
    check_refused(with(lookback, &Position::model, Model::merton),
                  "monitoring: continuous is not allowed under merton");
}

TEST_CASE("bad settings are refused with the field, the value and what is allowed") {
    check_refused(Settings{.paths = 0}, "paths: 0 ");
    check_refused(Settings{.paths = max_paths + 1}, "paths: 1000000000000001 ");
    check_refused(Settings{.confidence = {1}}, "confidence: 1 ");
    check_refused(Settings{.confidence = {0.9, 0.9}}, "confidence: 0.9 twice");
    check_refused(Settings{.confidence = std::vector(9, 0.5)}, "confidence: a list of 9");
    check_refused(Settings{.target_error = 0}, "target_error: 0 ");
    check_refused(Settings{.threads = 0}, "threads: 0 ");
    check_refused(Settings{.block_size = 100}, "block_size: 100 ");
    check_refused(Settings{.block_size = 2048}, "block_size: 2048 ");
    check_refused(Settings{.grid_size = 0}, "grid_size: 0 ");
    check_refused(Settings{.time_limit = -1}, "time_limit: -1 ");
    check_refused(Settings{.generator = Generator::curand_mt19937, .checkpoint = "file"},
                  "generator: curand-mt19937 with a checkpoint");
}

}  // namespace
}  // namespace optmc::test
