#include "pricing/analytic/quadrature.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace optmc::analytic {
namespace {

constexpr int gauss_order = 16;

struct GaussNode {
    double place;  // within -1 to 1
    double weight;
};

// The roots of the Legendre polynomial, by Newton's method.
std::array<GaussNode, gauss_order> gauss_nodes() {
    std::array<GaussNode, gauss_order> nodes{};
    for (int i = 0; i < gauss_order; ++i) {
        double x = std::cos(std::numbers::pi * (i + 0.75) / (gauss_order + 0.5));
        double slope = 0;
        for (int iteration = 0; iteration < 6; ++iteration) {
            double before = 1;
            double value = x;
            for (int n = 2; n <= gauss_order; ++n) {
                before = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * before) / n);
            }
            slope = gauss_order * (x * value - before) / (x * x - 1);
            x -= value / slope;
        }
        nodes.at(i) = {.place = x, .weight = 2 / ((1 - x * x) * slope * slope)};
    }
    return nodes;
}

class Integrator {
public:
    Integrator(const std::function<Sample(double)>& f, double tolerance)
        : f_(&f), tolerance_(tolerance) {}

    // NaN once the samples have run out.
    double over(double from, double to) { return refined(from, to, gauss(from, to)); }

private:
    double gauss(double from, double to) {
        static const auto nodes = gauss_nodes();
        samples_left_ -= gauss_order;
        if (samples_left_ < 0) return std::nan("");
        const double half = (to - from) / 2;
        double sum = 0;
        for (const auto& [place, weight] : nodes) {
            sum += weight * (*f_)(from + half * (1 + place)).value;
        }
        return half * sum;
    }

    double refined(double from, double to, double whole) {
        const double middle = (from + to) / 2;
        const double left = gauss(from, middle);
        const double right = gauss(middle, to);
        if (!(std::abs(left + right - whole) > tolerance_)) return left + right;
        return refined(from, middle, left) + refined(middle, to, right);
    }

    const std::function<Sample(double)>* f_;
    double tolerance_;
    int samples_left_ = 4000;
};

}  // namespace

std::optional<double> integral_to_infinity(const std::function<Sample(double)>& f, double scale,
                                           double tolerance) {
    Integrator integrator{f, tolerance};
    double sum = 0;
    double from = 0;
    double to = scale;
    while (std::isfinite(sum += integrator.over(from, to))) {
        if (f(to).envelope * to < tolerance) return sum;
        from = std::exchange(to, 4 * to);
    }
    return std::nullopt;
}

}  // namespace optmc::analytic
