#include "pricing/exercise/basis.hpp"

#include <algorithm>

namespace optmc {
namespace {

// In an order that keeps them spread out, as few paths take only the first columns.
constexpr std::array fine_knots{0.0, -0.6, 0.6, -0.4, 0.4, -0.2, 0.2, -0.8, 0.8};
constexpr std::array coarse_knots{0.0, -0.5, 0.5};
constexpr int finely_knotted = 2;  // the first primaries

class BasisBuilder {
public:
    BasisBuilder(Basis& basis, int most_columns) : basis_(basis), most_columns_(most_columns) {}

    void add(int a, int b = 0, int c = 0) {
        if (basis_.column_count == most_columns_) return;
        basis_.columns.at(basis_.column_count++) = {static_cast<std::uint8_t>(a),
                                                    static_cast<std::uint8_t>(b),
                                                    static_cast<std::uint8_t>(c)};
    }

    // A hinge's square is a term of a quadratic spline.
    void add_knot(int feature, double knot) {
        if (basis_.column_count == most_columns_) return;
        const int atom = basis_.hinge_atom(basis_.hinge_count);
        basis_.hinges.at(basis_.hinge_count++) = {feature, knot};
        add(atom, atom);
    }

    void add_quadratic() {
        const int last = Basis::feature_atom(basis_.primaries - 1);
        add(0);
        for (int a = 1; a <= last; ++a) add(a);
        for (int hedge = 0; hedge < basis_.hedges; ++hedge) add(basis_.gain_atom(hedge));
        for (int a = 1; a <= last; ++a) {
            for (int b = 1; b <= a; ++b) add(b, a);
            for (int hedge = 0; hedge < basis_.hedges; ++hedge) add(basis_.gain_atom(hedge), a);
        }
        for (int a = last + 1; a < basis_.gain_atom(0); ++a) add(a);
    }

    // The splines hold the cubes.
    void add_mixed_cubic() {
        const int last = Basis::feature_atom(basis_.primaries - 1);
        for (int b = 2; b <= last; ++b) {
            for (int a = 1; a < b; ++a) {
                for (int c = 1; c <= b; ++c) {
                    if (c <= a || c == b) add(a, b, c);
                }
            }
        }
    }

private:
    Basis& basis_;
    int most_columns_;
};

}  // namespace

Basis basis_of(int features, int primaries, std::span<const int> hedged, int most_columns) {
    Basis basis{
        .features = features, .primaries = primaries, .hedges = static_cast<int>(hedged.size())};
    BasisBuilder builder(basis, most_columns);
    builder.add_quadratic();
    for (int hedge = 0; hedge < basis.hedges; ++hedge) {
        const int own = Basis::feature_atom(hedged[hedge]);
        builder.add(basis.gain_atom(hedge), own, own);
    }
    const auto add_knots = [&](std::size_t first, std::size_t end, int from, int to) {
        for (std::size_t k = first; k < end; ++k) {
            for (int feature = from; feature < std::min(to, primaries); ++feature)
                builder.add_knot(feature,
                                 feature < finely_knotted ? fine_knots.at(k) : coarse_knots.at(k));
        }
    };
    add_knots(0, coarse_knots.size(), 0, 1);
    basis.hedging_columns = basis.column_count;
    add_knots(0, coarse_knots.size(), 1, primaries);
    builder.add_mixed_cubic();
    add_knots(coarse_knots.size(), fine_knots.size(), 0, finely_knotted);
    return basis;
}

}  // namespace optmc
