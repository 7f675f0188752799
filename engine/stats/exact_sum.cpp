#include "engine/stats/exact_sum.hpp"

#include <limits>

namespace optmc {

void ExactSum::add(double term) {
    split(term, [this](int limb, std::int64_t amount) { limbs[limb] += amount; });
}

void ExactSum::add(const ExactSum& other) {
    for (std::size_t i = 0; i < limbs.size(); ++i) limbs[i] += other.limbs[i];
    carry();
}

void ExactSum::carry() {
    for (int i = 0; i + 1 < digits; ++i) {
        limbs[i + 1] += limbs[i] >> 32;
        limbs[i] &= 0xffffffff;
    }
}

double ExactSum::value() const {
    if (limbs[spoilt] != 0) return std::numeric_limits<double>::quiet_NaN();
    ExactSum size = *this;
    size.carry();
    const bool negative = size.limbs[digits - 1] < 0;
    if (negative) {
        for (std::int64_t& limb : size.limbs) limb = -limb;
        size.carry();
    }
    static_assert(lowest_bit == -160);
    double total = 0;
    double weight = 0x1p-160;
    for (int i = 0; i < digits; ++i, weight *= 0x1p32) {
        total += static_cast<double>(size.limbs[i]) * weight;
    }
    return negative ? -total : total;
}

}  // namespace optmc
