// Sums of sensitivities, with the errors that their shared paths give them.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "optmc/result.hpp"

namespace optmc::io {

// The terms' `error_parts` are added, so a hedge's errors cancel. Any error that a term has beyond
// its parts is added in full, which is right or too much whatever its correlations.
class SensitivitySum {
public:
    void add(const Sensitivity& term, double weight = 1);

    [[nodiscard]] double value() const { return value_; }
    [[nodiscard]] std::optional<double> std_error() const;  // none if a term has none
    [[nodiscard]] const std::vector<double>& error_parts() const { return parts_; }

    // True within two standard errors of 0, where even its sign is in doubt.
    [[nodiscard]] bool may_be_noise() const;

private:
    double value_ = 0;
    std::vector<double> parts_;
    double other_error_ = 0;
    bool has_error_ = true;
};

// What a sensitivity is by. It refers to its names.
struct SensitivityKey {
    std::string_view input{};
    std::string_view underlying{};
    std::string_view other{};
    std::string_view currency{};
    std::optional<double> maturity{};
    std::optional<double> strike{};
};

SensitivityKey key_of_input(const Sensitivity& row);

// A sum for each key. The correlation of A and B is that of B and A.
class SensitivitySums {
public:
    // The key's names must outlive this.
    void add(const SensitivityKey& key, const Sensitivity& term, double weight = 1);

    // In the order in which their keys first came.
    [[nodiscard]] std::vector<Sensitivity> rows() const;

private:
    using Name = std::string_view;
    using Number = std::optional<double>;

    std::map<std::tuple<Name, Name, Name, Name, Number, Number>, std::size_t> indices_;
    std::vector<SensitivityKey> keys_;
    std::vector<SensitivitySum> sums_;
};

}  // namespace optmc::io
