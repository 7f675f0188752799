// Sets up and factors the normal equations of one kind of path at one decision.
//
// Which paths are candidates does not depend on the policy. So this is done for every decision at
// once, and the walk backwards (backward_walk.hpp) needs only the right-hand sides.
#pragma once

#include <limits>

#include "pricing/exercise/group_table.hpp"

namespace optmc {

// Fewer paths fit only a constant, and take an offer only if it is clearly better.
inline constexpr int few_training_paths = 128;

template <class Team>
class NormalEquations {
    static constexpr double nothing = std::numeric_limits<double>::quiet_NaN();
    static constexpr double not_open = -std::numeric_limits<double>::infinity();
    static constexpr int paths_a_column = 32;     // at least
    static constexpr double least_pivot = 1e-10;  // as a share of its column's own square

    // Features that nearly follow from each other would get huge coefficients, which cancel in the
    // regression but not in the straight pieces of a policy, nor in single precision.
    static constexpr double ridge = 2e-7;

public:
    OPTMC_KERNEL NormalEquations(const Regression& job, const TeamScratch& scratch)
        : job_(job), table_(job, scratch), size_(job.basis.column_count), matrix_(scratch.rest) {}

    // Fills in the decision's floor, and that kind's scales, paths and factor.
    OPTMC_KERNEL void prepare(int decision, int kind) const {
        const double floor = find_floor(decision, kind == candidates);
        find_scales(decision, kind, floor);
        const int used = table_.columns_of(kind);
        Team::each(job_.factor_size(), [&](int i) { matrix_[i] = 0; });
        for (int g = 0; g < job_.groups; ++g) {
            table_.fill(decision, g, floor, kind);
            Team::add_products(used, table_.column(0), matrix_, size_);
        }
        const double paths = matrix_[0];
        factor(paths < few_training_paths ? 1
                                          : min(used, static_cast<int>(paths) / paths_a_column));
        Team::each(job_.factor_size(), [&](int i) {
            job_.factor_of(decision, kind)[i] = matrix_[i];
            if (i == 0) job_.fit_of(decision).paths(kind) = paths;
        });
    }

private:
    [[nodiscard]] OPTMC_KERNEL double kept(int decision, int g, int which, int slot) const {
        return job_.kept_row(decision, g, which)[slot];
    }

    [[nodiscard]] OPTMC_KERNEL double find_floor(int decision, bool keeps) const {
        const double side = job_.sides[decision];
        const Pair<double> range = Team::extent(job_.groups, [&](int g, int slot) {
            const double rest = side * (kept(job_.decisions, g, Basis::paid, slot) -
                                        kept(decision, g, Basis::paid, slot));
            return kept(decision, g, Basis::offer, slot) > not_open ? rest : nothing;
        });
        const bool is_exact = decision + 1 == job_.decisions && range.first == range.second;
        const double floor =
            is_exact || (job_.has_floors && range.first <= range.second) ? range.first : not_open;
        Team::each(keeps ? 1 : 0, [&](int /*only*/) {
            job_.fit_of(decision).floor() = floor;
            job_.fit_of(decision).is_exact() = is_exact ? 1 : 0;
        });
        return floor;
    }

    // A feature that is the same on all these paths, but for rounding, becomes 0.
    OPTMC_KERNEL void find_scales(int decision, int kind, double floor) const {
        for (int feature = 0; feature < job_.basis.features; ++feature) {
            const Pair<double> range = Team::extent(job_.groups, [&](int g, int slot) {
                const double value = kept(decision, g, Basis::first_feature + feature, slot);
                return is_of_kind(kept(decision, g, Basis::offer, slot), floor, kind) ? value
                                                                                      : nothing;
            });
            Team::each(1, [&](int /*only*/) {
                const double width = range.second - range.first;
                const bool varies =
                    width > 1e-9 * max(-range.first, range.second) && width > 1e-30 && width < 1e30;
                double* const scale = job_.fit_of(decision).scales(kind) + 2 * feature;
                scale[0] = varies ? 2 / width : 0;
                scale[1] = varies ? -(range.first + range.second) / width : 0;
            });
        }
    }

    // Factors the matrix above the diagonal as L D L'. It leaves the inverse of L below the
    // diagonal, and that of D in the next row. A column that the earlier ones explain is left out.
    OPTMC_KERNEL void factor(int used) const {
        double* const matrix = matrix_;
        double* const inverse_pivots = matrix + size_ * size_;
        double* const squares = inverse_pivots + size_;
        Team::each(size_, [&](int j) {
            squares[j] = matrix[j * size_ + j];
            if (j > 0 && job_.basis.features > 1)
                matrix[j * size_ + j] += ridge * (job_.basis.is_hedge(j) ? squares[j] : matrix[0]);
        });
        for (int j = 0; j < used; ++j) {
            const double pivot = matrix[j * size_ + j];
            if (!(pivot > least_pivot * squares[j] && pivot > 1e-200)) continue;
            Team::each((used - j) * used, [&](int entry) {
                const int i = j + entry / used;
                const int c = entry % used;
                if (i == j && c == j) inverse_pivots[j] = 1 / pivot;
                if (i == j || (c > j && c < i)) return;
                matrix[i * size_ + c] -=
                    matrix[j * size_ + i] / pivot * (c == j ? 1 : matrix[j * size_ + c]);
            });
        }
    }

    const Regression& job_;
    GroupTable<Team> table_;
    int size_;  // the number of columns
    double* matrix_;
};

}  // namespace optmc
