#include "engine/results/digests.hpp"

#include "engine/results/valuation.hpp"
#include "engine/serial/checksum.hpp"
#include "engine/serial/records.hpp"

namespace optmc {

// The full digest covers the plain one, and then each figure that the plain one leaves out.
void set_digests(Valuation& valuation) {
    ByteWriter writer;
    writer.bytes.reserve(256);
    PayoffStatistics& payoff = valuation.payoff;
    transfer(writer, valuation.paths, payoff.min, payoff.max, payoff.mean, payoff.stdev);
    for (Tail& tail : valuation.tails) transfer(writer, tail.var, tail.es);
    valuation.digest = checksum(writer.bytes);

    writer.bytes.clear();
    transfer(writer, valuation.digest, valuation.price, valuation.std_error,
             valuation.price_interval, valuation.loss.min, valuation.loss.max, valuation.loss.mean);
    for (Tail& tail : valuation.tails) transfer(writer, tail.var_interval, tail.es_std_error);
    for (std::size_t i = 0; valuation.greeks && i < each_greek.size(); ++i) {
        Greek& greek = *valuation.greeks.*each_greek[i];
        transfer(writer, greek.value, greek.std_error);
    }
    valuation.full_digest = checksum(writer.bytes);
}

std::uint64_t full_digest_of(const RiskResult& result, const RiskPlan& plan) {
    ByteWriter writer;
    std::uint64_t rows = 0;  // the sum of each row's own checksum, which has no order
    for (std::size_t row = 0; row < plan.entries.size(); ++row) {
        writer.bytes.clear();
        writer.write(plan.entries[row].contract, result.position_values[row]);
        for (const RiskTail& tail : result.tails) {
            if (!tail.contributions.empty()) writer.write(tail.contributions[row]);
        }
        rows += checksum(writer.bytes);
    }

    writer.bytes.clear();
    writer.write(result.digest, result.value, rows);
    for (const RiskTail& tail : result.tails) {
        writer.write(tail.var_interval, tail.es_std_error, tail.underlying_contributions);
    }
    for (const Scenario& scenario : result.worst) {
        writer.write(scenario.number, scenario.loss, scenario.moves);
    }
    return checksum(writer.bytes);
}

}  // namespace optmc
