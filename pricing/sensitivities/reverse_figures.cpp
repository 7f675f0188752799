// Turns the sums of a trade's reverse passes into its sensitivities and its Greeks. The chain is
// linear, so it runs on each batch by itself.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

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

std::vector<double> TradeReverse::sums_of(const std::vector<Weights>& lists, PassSums batch) {
    std::vector<double> sums;
    sums.reserve(lists.size());
    for (const Weights& weights : lists) sums.push_back(sum_of(weights, batch));
    return sums;
}

smile::ByNodes TradeReverse::by_nodes_in(PassSums sums, int first_batch,
                                         const SliceWeights& slice) const {
    smile::ByNodes nodes{};
    for (const NodeWeight& one : slice) {
        for (int set = 0; set < smile::sets_at_once; ++set) {
            const PassSums batch = batch_of(sums, passes_[0], 0, first_batch + set);
            for (std::size_t i = 0; i < one.count; ++i)
                nodes[one.node + i][set] += one.weight * static_cast<double>(batch[one.slot + i]);
        }
    }
    return nodes;
}

std::vector<double> TradeReverse::by_correlations_in(PassSums batch) const {
    const std::vector<double> entries = by_correlations(triangle_, sums_of(by_factor_, batch));
    const auto row_of = [&](std::size_t asset) -> std::size_t {
        return std::ranges::find(order_, asset) - order_.begin();
    };
    std::vector<double> pairs;
    for (std::size_t one = 0; one < order_.size(); ++one) {
        for (std::size_t other = one + 1; other < order_.size(); ++other) {
            const auto [column, row] = std::minmax({row_of(one), row_of(other)});
            pairs.push_back(entries[row * (row + 1) / 2 + column]);
        }
    }
    return pairs;
}

std::vector<std::vector<double>> TradeReverse::derivatives_by_batch(
    PassSums sums, const SurfaceChain& chain) const {
    const std::size_t surfaces = by_node_.size();
    std::vector local(adjoint::batches, std::vector<SurfaceChain::ThroughLocalVols>(surfaces));
    tools_.for_each(surfaces * adjoint::batches / smile::sets_at_once, [&](std::size_t task) {
        const std::size_t asset = task % surfaces;
        const smile::Slopes& slopes = trade_.surfaces[asset].slopes();
        const auto first = static_cast<int>(task / surfaces * smile::sets_at_once);
        const auto by_nodes = [&](std::size_t slice) {
            return by_nodes_in(sums, first, by_node_[asset][slice]);
        };
        for (int batch = first;
             smile::ByVariances & by : slopes.by_variances(by_node_[asset].size(), by_nodes)) {
            std::vector<double> by_quotes = slopes.by_quotes(by);
            local[batch++][asset] = {std::move(by), std::move(by_quotes)};
        }
    });
    std::vector<std::vector<double>> by_batch(adjoint::batches);
    tools_.for_each(by_batch.size(), [&](std::size_t batch) {
        const PassSums own = batch_of(sums, passes_[0], 0, static_cast<int>(batch));
        by_batch[batch] = chain.complete(sums_of(by_input_, own), std::exchange(local[batch], {}));
        std::ranges::copy(by_correlations_in(own), std::back_inserter(by_batch[batch]));
    });
    return by_batch;
}

const SurfaceChain& TradeReverse::prepare_chain() {
    if (chain_) return *chain_;
    rows_ = chain_.emplace(inputs_, tools_.for_each).rows();
    for (std::size_t one = 0; one < order_.size(); ++one) {
        for (std::size_t other = one + 1; other < order_.size(); ++other) {
            rows_.push_back({.input = "correlation",
                             .underlying = inputs_.name_of(one),
                             .other = inputs_.name_of(other)});
        }
    }
    return *chain_;
}

FoundSensitivities TradeReverse::sensitivities(PassSums sums, bool is_random) {
    constexpr std::size_t rows_a_task = 128;
    const std::vector<std::vector<double>> by_batch = derivatives_by_batch(sums, prepare_chain());
    FoundSensitivities found{std::move(rows_), inputs_.warnings};
    std::vector<std::ptrdiff_t> moved(
        found.rows.size());  // batches, unless the input only discounts
    tools_.for_each((moved.size() + rows_a_task - 1) / rows_a_task, [&](std::size_t task) {
        for (std::size_t i = task * rows_a_task;
             i < std::min(moved.size(), (task + 1) * rows_a_task); ++i) {
            ByBatch terms{};
            for (int batch = 0; batch < adjoint::batches; ++batch)
                terms[batch] = by_batch[batch][i];
            if (terms == ByBatch{}) continue;
            request_.batching.estimate(terms, policy_bias(), found.rows[i]);
            if (found.rows[i].input != "rate")
                moved[i] = adjoint::batches - std::ranges::count(terms, 0.0);
        }
    });
    drop_empty(found.rows);
    if (is_random && std::ranges::max(moved) < least_batches_moved) {
        found.warnings.push_back(
            {.code = "rare-sensitivity",
             .field = "sensitivities",
             .message = "the sensitivities rest on very few paths, so they and their errors "
                        "cannot be trusted: use more paths"});
    }
    add_doubts(found.warnings);
    return found;
}

void TradeReverse::add_doubts(std::vector<Diagnostic>& warnings) const {
    if (trade_.factor && !has_correlations()) {
        warnings.push_back(left_out(
            "there is no sensitivity to the correlations, as their matrix is singular and so "
            "cannot move both ways"));
    }
    const auto doubt = [&](bool holds, std::string_view reason) {
        if (holds) warnings.push_back(rough_sensitivities(reason));
    };
    const adjoint::Bands& bands = passes_[0].bands;
    doubt(bands.is_too_narrow,
          "a level is so near today's spot, or another level, that few paths fall between them: "
          "use more paths");
    doubt(bands.lacks_one,
          "today's spot is on a level of `low` or `high`, and they leave out the jump of any edge "
          "just beside it");
    doubt(bands.has_many_forms,
          "one comparison seems to be written in three or more ways: write it once, and give it a "
          "name");
    doubt(
        bands.has_any && shares_comparisons_,
        fmt::format(
            "a jump may count twice where a list of over {} is compared again at the same numbers",
            Recorder::most_elements_unrolled));
    doubt(passes_[0].hides_jumps,
          "they miss any jump of a quotient such as x / abs(x): write it with `if`");
    doubt(!trade_.surfaces.empty() &&
              std::ranges::count(trade_.warnings, "vol-arbitrage", &Diagnostic::code) > 0,
          "they leave out the bounds that keep the fit free of arbitrage: mend those quotes");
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
