// Sums of sensitivities, with the errors that their shared paths give them.
#include "io/output/sensitivity_sums.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

namespace optmc::io {
namespace {

double error_of_parts(const std::vector<double>& parts) {
    return std::sqrt(std::inner_product(parts.begin(), parts.end(), parts.begin(), 0.0));
}

}  // namespace

void SensitivitySum::add(const Sensitivity& term, double weight) {
    constexpr double rounding = 1e-9;  // of the error, as its parts give it
    value_ += weight * term.value;
    has_error_ = has_error_ && term.std_error.has_value();
    const std::vector<double>& parts = term.error_parts;
    parts_.resize(std::max(parts_.size(), parts.size()));
    for (std::size_t i = 0; i < parts.size(); ++i) parts_[i] += weight * parts[i];
    const double error = term.std_error.value_or(0);
    const double beyond = error - error_of_parts(parts);
    if (beyond > rounding * error) other_error_ += std::abs(weight) * beyond;
}

std::optional<double> SensitivitySum::std_error() const {
    return has_error_ ? std::optional{error_of_parts(parts_) + other_error_} : std::nullopt;
}

bool SensitivitySum::may_be_noise() const {
    return std::abs(value_) <= 2 * std_error().value_or(HUGE_VAL);
}

SensitivityKey key_of_input(const Sensitivity& row) {
    return {row.input, row.underlying, row.other, row.currency, row.maturity, row.strike};
}

void SensitivitySums::add(const SensitivityKey& key, const Sensitivity& term, double weight) {
    const auto [at, is_new] = indices_.try_emplace(
        {key.input, std::max(key.underlying, key.other), std::min(key.underlying, key.other),
         key.currency, key.maturity, key.strike},
        keys_.size());
    if (is_new) {
        keys_.push_back(key);
        sums_.emplace_back();
    }
    sums_[at->second].add(term, weight);
}

std::vector<Sensitivity> SensitivitySums::rows() const {
    std::vector<Sensitivity> all;
    all.reserve(keys_.size());
    for (std::size_t i = 0; i < keys_.size(); ++i) {
        const SensitivityKey& key = keys_[i];
        all.push_back({.input = std::string{key.input},
                       .underlying = std::string{key.underlying},
                       .other = std::string{key.other},
                       .currency = std::string{key.currency},
                       .maturity = key.maturity,
                       .strike = key.strike,
                       .value = sums_[i].value(),
                       .std_error = sums_[i].std_error(),
                       .error_parts = sums_[i].error_parts()});
    }
    return all;
}

}  // namespace optmc::io
