// The columns of one primary add up to a spline, which a path looks up in straight pieces.
#include "pricing/exercise/fitted_values.hpp"

#include <algorithm>
#include <cmath>

namespace optmc {
namespace {

constexpr int no_owner = -1;
constexpr int spline_nodes = 121;  // every knot is then on a node

// The constant goes to the first.
int owner_of(const Basis& basis, int column) {
    const auto [a, b, c] = basis.columns.at(column);
    if (a >= basis.hinge_atom(0)) return basis.hinges.at(a - basis.hinge_atom(0)).feature;
    const bool is_alone = a <= basis.primaries && (b == 0 || b == a) && c == 0;
    return is_alone ? std::max(a - 1, 0) : no_owner;
}

// The sum so far, and one more term. The atom 0 is the number 1.
Traced with_term(const std::optional<Traced>& sum, const Traced& factor, const Traced& atom) {
    if (atom.is_literal()) return sum ? *sum + factor : factor;
    return sum ? fma(factor, atom, *sum) : factor * atom;
}

}  // namespace

FittedValues::FittedValues(Recorder& recorder, const Policy& policy)
    : recorder_(recorder), policy_(policy), basis_(policy.basis) {
    for (int j = 0; j < basis_.column_count; ++j) owners_.push_back(owner_of(basis_, j));
}

// Beyond the range of the training paths a feature counts as at its end.
std::vector<Traced> FittedValues::atoms_of(int decision, PathKind kind,
                                           std::span<const Traced> features) const {
    const double* scale = policy_.of(decision).scales(kind);
    std::vector<Traced> atoms{1.0};
    for (const Traced& feature : features) {
        const Traced scaled = fma(feature, Traced::constant(scale[0]), Traced::constant(scale[1]));
        atoms.push_back(min(max(scaled, -1.0), 1.0));
        scale += 2;
    }
    return atoms;
}

WholeCell FittedValues::spline_of(int decision, int primary) {
    const auto [known, is_new] = splines_.try_emplace({decision, primary});
    if (!is_new) return known->second;
    const double* const coefficients = policy_.of(decision).coefficients(candidates);
    constexpr double spacing = 2.0 / (spline_nodes - 1);
    std::array<double, spline_nodes> nodes{};
    for (int j = 0; j < basis_.column_count; ++j) {
        if (owners_[j] != primary) continue;
        const auto [a, b, c] = basis_.columns.at(j);
        const bool is_hinge = a >= basis_.hinge_atom(0);
        const double knot = is_hinge ? basis_.hinges.at(a - basis_.hinge_atom(0)).knot : 0;
        for (auto k = is_hinge ? static_cast<int>(std::lround((knot + 1) / spacing)) : 0;
             k < spline_nodes; ++k) {
            const double atom = k * spacing - 1 - knot;
            nodes[k] += coefficients[j] * (a == 0 ? 1 : atom) * (b == 0 ? 1 : atom);
        }
    }
    return known->second = recorder_.share_nodes(nodes);
}

Traced FittedValues::gain_from_waiting(int decision, std::span<const Traced> features) {
    const DecisionFit fit = policy_.of(decision);
    std::optional<Traced> sum;
    for (int primary = 0; primary < basis_.primaries; ++primary) {
        const double* const scale = fit.scales(candidates) + 2 * primary;
        constexpr double half = (spline_nodes - 1) / 2.0;
        const Traced node = fma(features[primary], Traced::constant(scale[0] * half),
                                Traced::constant((scale[1] + 1) * half + 1));
        sum = with_term(sum, recorder_.lookup(node, spline_of(decision, primary)), 1.0);
    }
    if (basis_.features == 1) return sum.value();

    // The columns that begin with the same two atoms share that product.
    const std::vector<Traced> atoms = atoms_of(decision, candidates, features);
    std::map<std::pair<int, int>, std::optional<Traced>> factors;
    for (int j = 0; j < basis_.column_count; ++j) {
        if (owners_[j] != no_owner || basis_.is_hedge(j)) continue;
        const auto [a, b, c] = basis_.columns.at(j);
        std::optional<Traced>& factor = factors[{a, b}];
        factor = with_term(factor, Traced::constant(fit.coefficients(candidates)[j]), atoms[c]);
    }
    for (const auto& [pair, factor] : factors) {
        const Traced product =
            pair.second == 0 ? atoms[pair.first] : atoms[pair.first] * atoms[pair.second];
        sum = with_term(sum, factor.value(), product);
    }
    return sum.value();
}

std::vector<Traced> FittedValues::hedge_sizes(int decision, PathKind kind,
                                              std::span<const Traced> features) const {
    const std::vector<Traced> atoms = atoms_of(decision, kind, features.first(basis_.primaries));
    std::vector<Traced> sizes;
    for (int hedge = 0; hedge < basis_.hedges; ++hedge) {
        std::optional<Traced> size;
        for (int j = 0; j < basis_.hedging_columns; ++j) {
            const auto [a, b, c] = basis_.columns.at(j);
            if (a != basis_.gain_atom(hedge)) continue;
            const Traced product = c == 0 ? atoms[b] : atoms[b] * atoms[c];
            size = with_term(size, Traced::constant(policy_.of(decision).coefficients(kind)[j]),
                             product);
        }
        sizes.push_back(size.value());
    }
    return sizes;
}

}  // namespace optmc
