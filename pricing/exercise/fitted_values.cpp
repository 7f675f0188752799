// The columns of one primary add up to a spline. A path looks up one with many knots in straight
// pieces.
#include "pricing/exercise/fitted_values.hpp"

#include <algorithm>
#include <cmath>

namespace optmc {
namespace {

constexpr int no_owner = -1;
constexpr int spline_nodes = 121;  // every knot is then on a node
constexpr int most_knots_computed = 3;

bool is_looked_up(const Basis& basis, int primary) {
    return std::ranges::count(std::span(basis.hinges).first(basis.hinge_count), primary,
                              &Basis::Hinge::feature) > most_knots_computed;
}

// The primary whose lookup has the column. The constant goes to the first.
int owner_of(const Basis& basis, int column) {
    const auto [a, b, c] = basis.columns.at(column);
    const bool is_hinge = a >= basis.hinge_atom(0);
    if (!is_hinge && !(a <= basis.primaries && (b == 0 || b == a) && c == 0)) return no_owner;
    const int primary =
        is_hinge ? basis.hinges.at(a - basis.hinge_atom(0)).feature : std::max(a - 1, 0);
    return is_looked_up(basis, primary) ? primary : no_owner;
}

// The sum so far, and one more term. The atom 0 is the number 1.
Traced with_term(const std::optional<Traced>& sum, const Traced& factor, const Traced& atom) {
    if (atom.is_literal()) return sum ? *sum + factor : factor;
    return sum ? fma(factor, atom, *sum) : factor * atom;
}

}  // namespace

FittedValues::FittedValues(Recorder& recorder, const Policy& policy)
    : recorder_(recorder), policy_(policy), basis_(policy.basis) {
    for (int j = 0; j < basis_.column_count; ++j) {
        const auto [a, b, c] = basis_.columns.at(j);
        if (owners_.emplace_back(owner_of(basis_, j)) == no_owner && !basis_.is_hedge(j))
            products_[{a, b}].push_back(j);
    }
}

// Beyond the range of the training paths a feature counts as at its end.
std::vector<Traced> FittedValues::atoms_of(int decision, PathKind kind,
                                           std::span<const Traced> features) const {
    const double* scale = policy_.of(decision).scales(kind);
    std::vector<Traced> atoms{1.0};
    atoms.reserve(1 + features.size());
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
        if (!is_looked_up(basis_, primary)) continue;
        const double* const scale = fit.scales(candidates) + 2 * primary;
        constexpr double half = (spline_nodes - 1) / 2.0;
        const Traced node = fma(features[primary], Traced::constant(scale[0] * half),
                                Traced::constant((scale[1] + 1) * half + 1));
        sum = with_term(sum, recorder_.lookup(node, spline_of(decision, primary)), 1.0);
    }
    if (sum && basis_.features == 1) return *sum;

    const std::vector<Traced> atoms = atoms_of(decision, candidates, features);
    const auto atom = [&](int index) {
        if (index < basis_.hinge_atom(0)) return atoms[index];
        const auto [feature, knot] = basis_.hinges.at(index - basis_.hinge_atom(0));
        return positive_part(atoms[Basis::feature_atom(feature)] - knot);
    };
    for (const auto& [pair, columns] : products_) {
        std::optional<Traced> factor;
        for (const int j : columns) {
            factor = with_term(factor, Traced::constant(fit.coefficients(candidates)[j]),
                               atoms[basis_.columns.at(j)[2]]);
        }
        const auto [a, b] = pair;
        const Traced first = atom(a);
        sum = with_term(sum, factor.value(), b == 0 ? first : first * (b == a ? first : atom(b)));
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
