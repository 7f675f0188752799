#include "pricing/market/rates.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/require.hpp"

namespace optmc {

Rates::Rates(const Curve& curve) {
    const std::string whose =
        curve.currency.empty() ? "" : fmt::format(" for '{}'", curve.currency);
    require(!curve.times.empty() && curve.times.size() == curve.rates.size(), "curves",
            fmt::format("a curve{} with {} times and {} rates", whose, curve.times.size(),
                        curve.rates.size()),
            "a time and a rate for each pillar, and one pillar at least");
    Pillars pillars{{0}, {0}};
    for (std::size_t i = 0; i < curve.times.size(); ++i) {
        const double time = curve.times[i];
        const double integral = curve.rates[i] * time;
        if (!(time > pillars.times.back() && time <= 1000)) {
            refuse("curves", fmt::format("a pillar{} at {} years", whose, time),
                   "times that rise, from above 0 to 1000 years");
        }
        if (!(std::abs(integral) <= 100)) {
            refuse("curves", fmt::format("a rate{} of {} at {} years", whose, curve.rates[i], time),
                   "a rate whose product with its time is within -100 to 100");
        }
        pillars.times.push_back(time);
        pillars.integrals.push_back(integral);
    }
    pillars_ = std::make_shared<const Pillars>(std::move(pillars));
}

double Rates::integral(double time) const {
    if (is_flat()) return shift_ * time;
    const auto& [times, integrals] = *pillars_;
    const auto next = std::lower_bound(times.begin() + 1, times.end() - 1, time) - times.begin();
    const double forward =
        (integrals[next] - integrals[next - 1]) / (times[next] - times[next - 1]);
    return integrals[next - 1] + forward * (time - times[next - 1]) + shift_ * time;
}

double Rates::zero_rate(double time) const {
    if (is_flat()) return shift_;
    time = std::max(time, pillars_->times[1]);
    return integral(time) / time;
}

std::span<const double> Rates::pillar_times() const {
    return is_flat() ? std::span<const double>{} : std::span(pillars_->times).subspan(1);
}

Rates Rates::shifted(double by) const {
    Rates moved = *this;
    moved.shift_ += by;
    return moved;
}

Rates Rates::with_pillar_shifted(std::size_t pillar, double by) const {
    Pillars pillars = *pillars_;
    pillars.integrals[pillar + 1] += by * pillars.times[pillar + 1];
    Rates moved = *this;
    moved.pillars_ = std::make_shared<const Pillars>(std::move(pillars));
    return moved;
}

}  // namespace optmc
