// A surface that has been fitted to its quotes, free of arbitrage, and its local vols.
//
// It feeds paths, so it uses the project's own exp and ln and a fixed order of sums.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "optmc/diagnostic.hpp"
#include "optmc/market.hpp"
#include "pricing/market/forwards.hpp"

namespace optmc {

namespace smile {
class Slopes;
}  // namespace smile

inline constexpr int local_vol_nodes = 128;

// The local vol of X (forwards.hpp) for a span of time: linear in ln X between nodes that are
// equally spaced, and flat beyond them.
struct LocalVolSlice {
    double end = 0;      // it begins where the one before ends, or today; the last never ends
    double first = 0;    // ln X at the first node
    double spacing = 1;  // in ln X
    std::vector<double> vols{};  // at the local_vol_nodes nodes, each finite and above 0
};

struct FittedQuote {
    VolQuote quote{};   // its strike is a price
    double fitted = 0;  // the Black vol that the fit, and so local vol, gives it
};

// How far a fit is from its quotes, in vol.
struct Misfit {
    double rms = 0;
    double largest = 0;
};

Misfit misfit_of(std::span<const FittedQuote> quotes);

class FittedSurface {
public:
    struct Smiles;

    explicit FittedSurface(std::shared_ptr<const Smiles> smiles);

    // The vol for Black's formula on the forward. On a quote it is that quote.
    [[nodiscard]] double black_vol(double time, double strike) const;

    // The fit's own, which differs where the quotes have arbitrage or noise.
    [[nodiscard]] double fitted_vol(double time, double strike) const;

    [[nodiscard]] const std::vector<LocalVolSlice>& local_vols() const;

    // For a Greek: the same fitted vols, by strike and expiry date and each raised by `vol_shift`,
    // on slightly different forwards. It has as many slices, and is smooth in all that moves.
    // Its `quotes` stay as they were. If today moves, the slices up to `stretched` share the
    // change.
    [[nodiscard]] FittedSurface moved(const Forwards& forwards, double vol_shift,
                                      double stretched = 0) const;

    // They are worked out once, when first needed. The surface must not have been `moved`.
    [[nodiscard]] const smile::Slopes& slopes() const;

    [[nodiscard]] const std::vector<FittedQuote>& quotes() const;
    [[nodiscard]] double first_expiry() const;
    [[nodiscard]] double last_expiry() const;

    // They name the quotes that have arbitrage or were left out, and give the fit's error.
    [[nodiscard]] std::vector<Diagnostic> warnings(const std::string& underlying) const;

private:
    std::shared_ptr<const Smiles> smiles_;
};

// Fits the quotes, unless they were lately fitted on the same forwards. Several threads may call it
// at once. Throws InputError if no quote can be used.
FittedSurface fit_of(const VolSurface& surface, const Forwards& forwards);

}  // namespace optmc
