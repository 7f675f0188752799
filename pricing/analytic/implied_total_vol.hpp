// Black's and Bachelier's formulas for an option out of the money, and their inverses.
//
// They use the project's own ln, so they may feed paths. Prices are held as logarithms, which do
// not underflow however far the strike is. A total vol is vol sqrt(T).
#pragma once

namespace optmc::analytic {

// P(Z > z) / n(z) for z >= -2, within 1e-15 of its size.
double tail_over_density(double z);

// ln(price / sqrt(F K)), where `distance` is |ln(K / F)| and the price is not discounted.
double log_black_price(double distance, double total_vol);

// Its inverse. The price must be below its bound: log_price < -distance / 2.
double black_total_vol(double distance, double log_price);

// Here `distance` is |K - F|, and `log_price` is ln(price).
double bachelier_total_vol(double distance, double log_price);

}  // namespace optmc::analytic
