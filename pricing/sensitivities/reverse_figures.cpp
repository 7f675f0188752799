// Turns the sums of a trade's reverse passes into its sensitivities and its Greeks. The chain is
// linear, so it runs on each batch by itself.
#include <algorithm>
#include <cmath>

#include "pricing/position/bumps.hpp"
#include "pricing/sensitivities/trade_reverse.hpp"
#include "pricing/trades/figures.hpp"

namespace optmc {
namespace {

constexpr double gamma_bias = 0.003;  // what the bumps of the spots may leave, as a share

// If paths that count fall at random, about 90 of them leave no more than one batch empty.
constexpr int least_batches_moved = adjoint::batches - 1;

PassSums batch_of(PassSums sums, const adjoint::ReverseProgram& pass, std::size_t table,
                  int batch) {
    return sums.subspan((table * adjoint::batches + batch) * pass.slots, pass.slots);
}

void add(ByBatch& sum, const ByBatch& terms, double times) {
    for (int batch = 0; batch < adjoint::batches; ++batch) sum[batch] += times * terms[batch];
}

}  // namespace

double TradeReverse::sum_of(const Weights& weights, PassSums batch) {
    double sum = 0;
    for (const auto [slot, weight] : weights) sum += weight * static_cast<double>(batch[slot]);
    return sum;
}

double TradeReverse::policy_bias() const {
    return trade_.most_decisions > 0 ? optmc::policy_bias : 0;
}

// The chain's rows, and then the correlations.
std::vector<double> TradeReverse::derivatives_in(PassSums batch, const SurfaceChain& chain) const {
    const auto sums_of = [&](const std::vector<Weights>& lists) {
        std::vector<double> sums;
        sums.reserve(lists.size());
        for (const Weights& weights : lists) sums.push_back(sum_of(weights, batch));
        return sums;
    };
    std::vector<std::vector<double>> by_nodes(by_node_.size());
    for (std::size_t asset = 0; asset < by_nodes.size(); ++asset) {
        std::vector<double>& nodes = by_nodes[asset];
        for (const NodeWeight& one : by_node_[asset]) {
            nodes.resize(
                std::max(nodes.size(), (one.node / local_vol_nodes + 1) * local_vol_nodes));
            for (std::size_t i = 0; i < one.count; ++i)
                nodes[one.node + i] += one.weight * static_cast<double>(batch[one.slot + i]);
        }
    }
    std::vector<double> all = chain.complete(sums_of(by_input_), by_nodes);
    const std::vector<double> entries = by_correlations(triangle_, sums_of(by_factor_));
    const auto row_of = [&](std::size_t asset) -> std::size_t {
        return std::ranges::find(order_, asset) - order_.begin();
    };
    for (std::size_t one = 0; one < order_.size(); ++one) {
        for (std::size_t other = one + 1; other < order_.size(); ++other) {
            const auto [column, row] = std::minmax({row_of(one), row_of(other)});
            all.push_back(entries[row * (row + 1) / 2 + column]);
        }
    }
    return all;
}

FoundSensitivities TradeReverse::sensitivities(PassSums sums, bool is_random) const {
    const SurfaceChain chain(inputs_, tools_.for_each);
    std::vector<std::vector<double>> by_batch(adjoint::batches);
    tools_.for_each(by_batch.size(), [&](std::size_t batch) {
        by_batch[batch] =
            derivatives_in(batch_of(sums, passes_[0], 0, static_cast<int>(batch)), chain);
    });

    FoundSensitivities found{chain.rows(), inputs_.warnings};
    for (std::size_t one = 0; one < order_.size(); ++one) {
        for (std::size_t other = one + 1; other < order_.size(); ++other) {
            found.rows.push_back({.input = "correlation",
                                  .underlying = inputs_.name_of(one),
                                  .other = inputs_.name_of(other)});
        }
    }
    std::ptrdiff_t most_moved = 0;  // batches, by an input that does more than discount
    for (std::size_t i = 0; i < found.rows.size(); ++i) {
        ByBatch terms{};
        for (int batch = 0; batch < adjoint::batches; ++batch) terms[batch] = by_batch[batch][i];
        request_.batching.estimate(terms, policy_bias(), found.rows[i]);
        if (found.rows[i].input != "rate")
            most_moved = std::max(most_moved, adjoint::batches - std::ranges::count(terms, 0.0));
    }
    drop_empty(found.rows);
    if (is_random && most_moved < least_batches_moved) {
        found.warnings.push_back(
            {.code = "rare-sensitivity",
             .field = "sensitivities",
             .message = "the sensitivities rest on very few paths, so they and their errors "
                        "cannot be trusted: use more paths"});
    }
    if (trade_.factor && !has_correlations()) {
        found.warnings.push_back(left_out(
            "there is no sensitivity to the correlations, as their matrix is singular and so "
            "cannot move both ways"));
    }
    return found;
}

// Each pair's gamma is found from both of its deltas.
Greeks TradeReverse::greeks(PassSums sums, PassSums of_spots) const {
    const std::size_t assets = trade_.assets.size();
    const auto terms_of = [&](const Weights& weights, std::size_t pass, std::size_t table) {
        ByBatch terms{};
        for (int batch = 0; batch < adjoint::batches; ++batch)
            terms[batch] =
                sum_of(weights, batch_of(pass == 0 ? sums : of_spots, passes_[pass], table, batch));
        return terms;
    };
    const auto greek_of = [&](const ByBatch& terms, double bias = 0) {
        Sensitivity row;
        request_.batching.estimate(terms, bias + policy_bias(), row);
        return Greek{.value = row.value, .std_error = row.std_error};
    };

    Greeks greeks;
    greeks.by_underlying.resize(assets);
    ByBatch delta{};
    ByBatch vega{};
    ByBatch theta{};
    ByBatch rho{};
    std::vector<ByBatch> gammas(assets * assets);
    for (std::size_t i = 0; i < inputs_.list.size(); ++i) {
        const Input& input = inputs_.list[i];
        const ByBatch terms = terms_of(by_input_[i], 0, 0);
        UnderlyingGreeks& own = greeks.by_underlying[input.asset];
        if (input.kind == Input::time) add(theta, terms, -1);
        if (input.kind == Input::flat_rate) add(rho, terms, 1);
        if (input.curve.has_curve_of(inputs_.assets[0].forwards.rate))
            add(rho, terms, 1 / trade_.market_years);
        if (input.is("vol") || input.is("v0")) {
            ByBatch by_vol{};
            add(by_vol, terms, input.is("v0") ? 2 * vol_of(trade_.assets[input.asset]) : 1);
            own.vega = greek_of(by_vol);
            add(vega, by_vol, 1);
        }
        if (!input.is("spot")) continue;
        own.delta = greek_of(terms);
        add(delta, terms, 1);
        for (std::size_t table = 0; table < 2 * assets; ++table) {
            const ByBatch moved = terms_of(by_input_of_spots_[i], 1, table);
            const double weight = (table % 2 == 0 ? 1 : -1) / (4 * spot_bumps_[table / 2]);
            add(gammas[input.asset * assets + table / 2], moved, weight);
            add(gammas[table / 2 * assets + input.asset], moved, weight);
        }
    }
    ByBatch gamma{};
    for (std::size_t i = 0; i < gammas.size(); ++i) {
        UnderlyingGreeks& own = greeks.by_underlying[i / assets];
        own.underlying = inputs_.name_of(i / assets);
        own.gamma.push_back(greek_of(gammas[i], gamma_bias));
        add(gamma, gammas[i], 1);
    }
    greeks.delta = greek_of(delta);
    greeks.gamma = greek_of(gamma, gamma_bias);
    greeks.vega = greek_of(vega);
    greeks.theta = greek_of(theta);
    greeks.rho = greek_of(rho);
    return greeks;
}

}  // namespace optmc
