#include "pricing/market/named.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "optmc/risk.hpp"
#include "pricing/require.hpp"

namespace optmc {

std::vector<std::size_t> places_of(const std::vector<std::string>& wanted,
                                   const std::vector<std::string>& given, const char* field) {
    require(given.size() <= max_underlyings, field,
            fmt::format("a list of {} underlyings", given.size()), "at most 5000");
    std::map<std::string_view, std::size_t> by_name;
    for (const std::string& name : given) {
        if (!by_name.emplace(name, by_name.size()).second) {
            refuse(field, fmt::format("the underlying '{}' twice", name), "each underlying once");
        }
    }
    std::vector<std::size_t> places;
    std::vector<std::string_view> missing;
    for (const std::string& name : wanted) {
        if (const auto found = by_name.find(name); found != by_name.end()) {
            places.push_back(found->second);
        } else {
            missing.push_back(name);
        }
    }
    if (missing.empty()) return places;
    const std::size_t shown = std::min<std::size_t>(missing.size(), 10);
    throw InputError(
        field,
        fmt::format(
            "nothing is given for the book's underlying '{}'{}: add it, under the "
            "same name as in the book",
            fmt::join(std::span(missing).first(shown), "', '"),
            shown < missing.size() ? fmt::format(" and {} more", missing.size() - shown) : ""));
}

void NamedMatrix::validate_entries() const {
    constexpr double slack = 1e-9;  // allows for correlations that were rounded when printed
    const std::size_t size = names.size();
    if (size == 1 && values.empty()) return;
    require(values.size() == size * size, field,
            fmt::format("a list of {} correlations", values.size()),
            fmt::format("{0} rows of {0}", size));
    for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t j = 0; j < size; ++j) {
            const double value = values[i * size + j];
            const double mirror = values[j * size + i];
            const auto refuse_it = [&](std::string_view allowed) {
                refuse(field,
                       fmt::format("a correlation of {} between '{}' and '{}'", value, names[i],
                                   names[j]),
                       allowed);
            };
            if (!(std::abs(value) <= 1 + slack)) refuse_it("-1 to 1");
            if (i == j && value < 1 - slack) refuse_it("1 for an underlying with itself");
            if (std::abs(value - mirror) > slack) {
                refuse_it(fmt::format("the same as the other way round, which is {}", mirror));
            }
        }
    }
}

CholeskyFactor NamedMatrix::factor_among(const std::vector<std::size_t>& places) const {
    const std::size_t size = names.size();
    std::vector<double> matrix;
    matrix.reserve(places.size() * places.size());
    for (const std::size_t i : places) {
        for (const std::size_t j : places) {
            matrix.push_back(i == j ? 1 : (values[i * size + j] + values[j * size + i]) / 2);
        }
    }
    std::optional<CholeskyFactor> factor = cholesky(matrix, places.size());
    if (!factor) {
        throw InputError(
            field, fmt::format("no underlyings can have these correlations: the matrix's smallest "
                               "eigenvalue is {:.6g}, and it must be 0 or more",
                               smallest_eigenvalue(matrix, places.size())));
    }
    return std::move(*factor);
}

}  // namespace optmc
