// The derivatives of a fitted surface: of its local and Black vols, by its quotes and its forwards.
//
// The fit is taken as the least squares that it last solved. The knots, the table's grid and the
// weights stay as they are, and its bounds against arbitrage are left out.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "pricing/smile/local_vols.hpp"
#include "pricing/smile/quote_fit.hpp"

namespace optmc::smile {

// A number for each of those that make up the Variances: a change, or a derivative.
struct ByVariances {
    std::vector<Coefficients> smiles;
    double later_rate = 0;

    friend double dot(const ByVariances& a, const ByVariances& b);
};

// The chain through the nodes is long, so it runs on several sets of derivatives at once.
inline constexpr int sets_at_once = 8;
using BySet = std::array<double, sets_at_once>;
using ByNodes = std::array<BySet, local_vol_nodes>;
using SetsByVariances = std::array<ByVariances, sets_at_once>;

struct QuoteSlope {
    VolQuote quote;
    double slope;
};

class Slopes {
public:
    // The fit must outlive it.
    Slopes(const QuoteFit& fit, const LocalVols& table);

    // These two are the chain rule, backwards. The first asks for the derivatives by the nodes of
    // each of the first `slices`. The quotes are those that were fitted.
    [[nodiscard]] SetsByVariances by_variances(
        std::size_t slices, const std::function<ByNodes(std::size_t slice)>& by_nodes) const;
    [[nodiscard]] std::vector<double> by_quotes(ByVariances by) const;

    // What slightly different forwards change, while each quote stays at its strike.
    [[nodiscard]] ByVariances change_on(const Forwards& forwards) const;
    [[nodiscard]] double black_vol_on(const Forwards& forwards, double time, double strike) const;

    // The derivatives of a Black vol by the quotes, without those that are next to nothing.
    [[nodiscard]] std::vector<QuoteSlope> of_black_vol(double time, double strike) const;

private:
    struct Expiry {
        std::vector<Term> terms;
        LeastSquares equations;
    };

    [[nodiscard]] ByVariances zeros() const;
    void add_slice(const SliceSlopes& slice, const ByNodes& by_nodes, SetsByVariances& sets) const;
    void add_fitted_vol(std::size_t expiry, double strike, double times, ByVariances& by) const;
    void add_quoted_vol(std::size_t expiry, double strike, double times, ByVariances& by,
                        std::vector<double>& by_own_quotes) const;

    const QuoteFit& fit_;
    std::vector<SliceSlopes> slices_;
    std::vector<Expiry> expiries_;
    std::vector<double> variance_by_vol_;  // of each quote
};

}  // namespace optmc::smile
