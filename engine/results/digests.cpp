#include "engine/results/digests.hpp"

#include <bit>

#include "engine/results/valuation.hpp"
#include "engine/serial/bytes.hpp"
#include "engine/serial/checksum.hpp"

namespace optmc {
namespace {

// Hashes a word at a time with SplitMix64's mixing function; a checksum's byte at a time would slow
// a large book by a tenth. Each step is one to one, so a change to a single figure always shows.
class FigureHash {
public:
    template <class... Figures>
    void add(const Figures&... figures) {
        (add_one(figures), ...);
    }

    [[nodiscard]] std::uint64_t value() const { return state_; }

private:
    void add_one(std::uint64_t word) {
        state_ = (state_ ^ word) + 0x9e3779b97f4a7c15;
        state_ = (state_ ^ state_ >> 30) * 0xbf58476d1ce4e5b9;
        state_ = (state_ ^ state_ >> 27) * 0x94d049bb133111eb;
        state_ ^= state_ >> 31;
    }
    void add_one(double figure) { add_one(std::bit_cast<std::uint64_t>(figure)); }
    void add_one(const Interval& interval) { add(interval.low, interval.high); }
    void add_one(const std::vector<double>& figures) {
        for (const double figure : figures) add_one(figure);
    }

    template <class Figure>
    void add_one(const std::optional<Figure>& figure) {
        constexpr std::uint64_t absent = ~std::uint64_t{0};  // a NaN, which no figure is
        figure ? add_one(*figure) : add_one(absent);
    }

    std::uint64_t state_ = 0;
};

}  // namespace

// The full digest covers the plain one, and then each figure that the plain one leaves out.
void set_digests(Valuation& valuation) {
    const PayoffStatistics& payoff = valuation.payoff;
    ByteWriter writer;
    writer.bytes.reserve(sizeof valuation.paths + sizeof payoff +
                         valuation.tails.size() * 2 * sizeof(double));
    writer.write(valuation.paths, payoff.min, payoff.max, payoff.mean, payoff.stdev);
    for (const Tail& tail : valuation.tails) writer.write(tail.var, tail.es);
    valuation.digest = checksum(writer.bytes);

    FigureHash hash;
    hash.add(valuation.digest, valuation.price, valuation.std_error, valuation.price_interval,
             valuation.loss.min, valuation.loss.max, valuation.loss.mean);
    for (const Tail& tail : valuation.tails) hash.add(tail.var_interval, tail.es_std_error);
    for (std::size_t i = 0; valuation.greeks && i < each_greek.size(); ++i) {
        const Greek& greek = *valuation.greeks.*each_greek[i];
        hash.add(greek.value, greek.std_error);
    }
    if (valuation.greeks) {
        for (const UnderlyingGreeks& own : valuation.greeks->by_underlying) {
            hash.add(own.delta.value, own.delta.std_error, own.vega.value, own.vega.std_error);
            for (const Greek& gamma : own.gamma) hash.add(gamma.value, gamma.std_error);
        }
    }
    for (const CashFlow& flow : valuation.cash_flows) hash.add(flow.payment, flow.stopped);
    if (const std::optional<EarlyExercise>& exercise = valuation.exercise) {
        hash.add(exercise->upper_bound, exercise->upper_std_error, exercise->lower_bound,
                 exercise->lower_std_error, exercise->training_paths);
        for (const ExerciseDate& date : exercise->dates) hash.add(date.exercised, date.redeemed);
    }
    if (const auto& rows = valuation.sensitivities) {
        for (const Sensitivity& row : *rows) hash.add(row.value, row.std_error);
    }
    valuation.full_digest = hash.value();
}

std::uint64_t full_digest_of(const RiskResult& result, const RiskPlan& plan) {
    std::uint64_t rows = 0;  // the sum of each row's own hash, which has no order
    for (std::size_t row = 0; row < plan.entries.size(); ++row) {
        FigureHash own;
        own.add(std::uint64_t{plan.entries[row].contract}, result.position_values[row]);
        for (const RiskTail& tail : result.tails) {
            if (!tail.contributions.empty()) own.add(tail.contributions[row]);
        }
        rows += own.value();
    }

    FigureHash hash;
    hash.add(result.digest, result.value, rows);
    for (const RiskTail& tail : result.tails) {
        hash.add(tail.var_interval, tail.es_std_error, tail.underlying_contributions);
    }
    for (const Scenario& scenario : result.worst) {
        hash.add(scenario.number, scenario.loss, scenario.moves);
        if (!scenario.vol_moves.empty()) hash.add(scenario.vol_moves);
    }
    return hash.value();
}

}  // namespace optmc
