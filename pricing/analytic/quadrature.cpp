#include "pricing/analytic/quadrature.hpp"

#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <utility>

namespace optmc::analytic {
namespace {

constexpr int gauss_order = 16;

class Integrator {
public:
    Integrator(const std::function<Sample(double)>& f, double tolerance)
        : f_(&f), tolerance_(tolerance) {}

    // NaN once the samples have run out.
    double over(double from, double to) { return refined(from, to, gauss(from, to)); }

private:
    double gauss(double from, double to) {
        samples_left_ -= gauss_order;
        if (samples_left_ < 0) return std::nan("");
        return boost::math::quadrature::gauss<double, gauss_order>::integrate(
            [&](double x) { return (*f_)(x).value; }, from, to);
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
