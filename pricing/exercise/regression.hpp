// Longstaff and Schwartz's (2001) regression, with the hedges of Potters, Bouchaud and Sestovic
// (2001). It is written once for the CPU and the GPU, and fixes the order of every sum.
//
// Which paths are candidates does not depend on the policy. So each decision's normal equations are
// factored apart from the others', and the walk backwards needs only their right-hand sides.
//
// A Team is a thread of the CPU, or a block of the GPU with a thread for each path of a group:
//
//   paths(f)          calls f(path) for each path of a group, always on the same thread
//   each(count, f)    calls f(i) for each i, between two barriers
//   extent(groups, f) returns the least and the most of the f(group, slot) that are not NaN
//   prefetch(p, n)    may fetch n numbers into its cache, as a GPU would wait for each in turn
//   slot(path)        is where a program's memory has that path's value
#pragma once

#include <limits>

#include "pricing/exercise/fit.hpp"

namespace optmc {

// The paths as a training program left them in its memory, and the room for the work.
struct Regression {
    static constexpr int group = 128;
    static constexpr int stride = group + 1;  // of a scratch row; odd for a GPU's memory banks

    Basis basis;
    int decisions = 0;
    int groups = 0;
    int memory = 0;          // the program's values for each path
    bool has_floors = true;  // false if the other party too may end the trade
    const double* sides = nullptr;
    const double* kept = nullptr;

    double* fit = nullptr;       // DecisionFit's
    double* gains = nullptr;     // what each path has won by the policy
    double* outcomes = nullptr;  // each path's, less its hedges' gains
    double* sums = nullptr;      // each group's right-hand sides, for two decisions
    double* factors = nullptr;

    [[nodiscard]] OPTMC_KERNEL std::size_t paths() const { return std::size_t{group} * groups; }
    [[nodiscard]] OPTMC_KERNEL std::size_t fit_size() const {
        return DecisionFit<double>::size(basis) * decisions;
    }
    [[nodiscard]] OPTMC_KERNEL int sides_size() const {
        return path_kinds * (basis.column_count + 1);
    }
    [[nodiscard]] OPTMC_KERNEL std::size_t factor_size() const {
        return static_cast<std::size_t>(basis.column_count + 2) * basis.column_count;
    }
    [[nodiscard]] OPTMC_KERNEL int scratch_size() const {
        return (basis.atoms() + basis.column_count + 3) * stride + 3 * sides_size();
    }

    // The results, which are the fit, the gains and the outcomes, come first in the room.
    [[nodiscard]] std::size_t results_size() const { return fit_size() + 2 * paths(); }
    [[nodiscard]] std::size_t sums_size() const { return std::size_t{2} * groups * sides_size(); }
    [[nodiscard]] std::size_t room_size() const {
        return results_size() + sums_size() + factor_size() * path_kinds * decisions;
    }
    void use_room(double* room) {
        fit = room;
        gains = fit + fit_size();
        outcomes = gains + paths();
        sums = outcomes + paths();
        factors = sums + sums_size();
    }
};

template <class Team>
class Regressing {
    static constexpr int group = Regression::group;
    static constexpr int stride = Regression::stride;
    static constexpr double nothing = std::numeric_limits<double>::quiet_NaN();
    static constexpr double not_open = -std::numeric_limits<double>::infinity();
    // Features that nearly follow from each other would get huge coefficients, which cancel in the
    // regression but not in the straight pieces of a policy, nor in single precision.
    static constexpr double ridge = 2e-7;
    static constexpr double least_pivot = 1e-10;  // as a share of its column's own square
    static constexpr int paths_a_column = 32;     // at least
    static constexpr int few_paths = 128;  // they fit a constant, and decide only if it is clear

public:
    OPTMC_KERNEL Regressing(Team team, const Regression& job, double* scratch)
        : team_(team),
          job_(job),
          basis_(job.basis),
          size_(job.basis.column_count),
          atoms_(scratch),
          columns_(atoms_ + job.basis.atoms() * stride),
          is_candidate_(columns_ + size_ * stride),
          responses_(is_candidate_ + stride),
          solving_(responses_ + path_kinds * stride) {}

    // Scales the features of one kind of path, and factors its normal equations.
    OPTMC_KERNEL void prepare(int decision, int kind) const {
        const DecisionFit fit = fit_of(decision);
        const double floor = find_floor(decision, kind == candidates);
        find_scales(decision, kind, floor);
        const int used = columns_of(kind);
        double* const matrix = factor_of(decision, kind);
        team_.each(size_ * size_, [=](int i) { matrix[i] = 0; });
        for (int g = 0; g < job_.groups; ++g) {
            if (g + 1 < job_.groups) prefetch_paths(decision, g + 1);
            tabulate(decision, g, floor, kind);
            team_.each(used * (used + 1) / 2, [&](int entry) {
                const int rest = used - entry / (used + 1);  // a long row and a short one in turn
                const int place = entry % (used + 1);
                const int i = place < rest ? used - rest : rest - 1;
                const int j = place < rest ? i + place : i + place - rest;
                matrix[i * size_ + j] += dot(columns_ + i * stride, columns_ + j * stride);
            });
        }
        const double paths = matrix[0];
        team_.each(1, [&](int /*only*/) { fit.paths(kind) = paths; });
        factor(matrix, paths < few_paths ? 1 : min(used, static_cast<int>(paths) / paths_a_column));
    }

    // The walk backwards begins each group. Then for each decision it sums over every group,
    // solves, and decides in every group.
    OPTMC_KERNEL void begin(int g) const {
        const double* const paid = kept(job_.decisions, g, Basis::paid);
        team_.paths([&](int path) {
            job_.outcomes[g * group + path] = paid[Team::slot(path)];
            job_.gains[g * group + path] = 0;
        });
    }

    OPTMC_KERNEL void sum(int decision, int g) const {
        respond(decision, g);
        double* const sums = sums_of(decision, g);
        team_.each(job_.sides_size(), [&](int i) {
            const int column = i % (size_ + 1);
            const int kind = i / (size_ + 1);
            const double* const response = responses_ + kind * stride;
            const bool is_used =
                column < columns_of(kind) || (column == size_ && kind == candidates);
            sums[i] =
                is_used ? dot(response, column < size_ ? columns_ + column * stride : response) : 0;
        });
    }

    // Returns both kinds' coefficients, and puts them into the fit if it `keeps` them.
    [[nodiscard]] OPTMC_KERNEL const double* solve(int decision, bool keeps) const {
        const DecisionFit fit = fit_of(decision);
        const int width = size_ + 1;
        double* const right = solving_;
        double* const middle = right + job_.sides_size();
        double* const found = middle + job_.sides_size();
        team_.prefetch(sums_of(decision, 0), min(job_.groups, 128) * job_.sides_size());
        team_.prefetch(factor_of(decision, 0), path_kinds * static_cast<int>(job_.factor_size()));
        team_.each(job_.sides_size(), [&](int i) {
            right[i] = sum_of(job_.groups, [&, sums = sums_of(decision, 0) + i](int g) {
                return sums[g * job_.sides_size()];
            });
        });
        team_.each(path_kinds * size_, [&](int i) {
            const int kind = i / size_;
            const int j = i % size_;
            const double* const matrix = factor_of(decision, kind);
            const double* const own = right + kind * width;
            const double earlier = sum_of(j, [&](int c) { return matrix[j * size_ + c] * own[c]; });
            middle[i] = (own[j] + earlier) * matrix[size_ * size_ + j];
        });
        team_.each(path_kinds * size_, [&](int i) {
            const int kind = i / size_;
            const int c = i % size_;
            const double* const matrix = factor_of(decision, kind);
            double total = middle[i] + sum_of(size_ - 1 - c, [&](int k) {
                               return matrix[(c + 1 + k) * size_ + c] * middle[i + 1 + k];
                           });
            if (kind == candidates && c == 0)
                total = cautious(total, right[width + size_], fit.paths(kind));
            if (kind == candidates && fit.is_exact() != 0) total = c == 0 ? -1 : 0;
            found[i] = total;
            if (keeps) fit.coefficients(kind)[c] = total;
        });
        return found;
    }

    // `is_at_hand` says that the scratch still holds what `sum` made of this group.
    OPTMC_KERNEL void decide(int decision, int g, const double* coefficients,
                             bool is_at_hand) const {
        if (!is_at_hand) respond(decision, g);
        double* const waiting = atoms_;
        double* const hedged = atoms_ + stride;
        team_.paths([=](int path) { waiting[path] = hedged[path] = 0; });
        for (int j = 0; j < size_; ++j) {
            double* const total = basis_.is_hedge(j) ? hedged : waiting;
            const double* const column = columns_ + j * stride;
            const double* const is_candidate = is_candidate_;
            const Pair<double> by_kind{coefficients[j], coefficients[size_ + j]};
            team_.paths([=](int path) {
                total[path] +=
                    (is_candidate[path] > 0 ? by_kind.second : by_kind.first) * column[path];
            });
        }
        const double side = job_.sides[decision];
        const double credit = 1 - fit_of(decision).is_exact();
        team_.paths([&](int path) {
            const bool takes = is_candidate_[path] > 0 && waiting[path] < 0;
            const double forgone = responses_[candidates * stride + path];
            job_.outcomes[g * group + path] -= side * (takes ? forgone : hedged[path]);
            job_.gains[g * group + path] -= takes ? credit * (forgone - hedged[path]) : 0;
        });
    }

    // Before `sum`.
    OPTMC_KERNEL void prefetch(int decision, int g) const {
        prefetch_paths(decision, g);
        team_.prefetch(&fit_of(decision).floor(),
                       static_cast<int>(DecisionFit<double>::size(basis_)));
        team_.prefetch(job_.outcomes + g * group, group);
        team_.prefetch(job_.gains + g * group, group);
        team_.prefetch(job_.sides + decision, 1);
    }

private:
    OPTMC_KERNEL void prefetch_paths(int decision, int g) const {
        team_.prefetch(kept(decision, g, 0), 2 * basis_.kept() * group);
    }

    template <class Term>
    [[nodiscard]] static OPTMC_KERNEL double sum_of(int count, Term term) {
        double sum = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 8
#endif
        for (int i = 0; i < count; ++i) sum += term(i);
        return sum;
    }

    [[nodiscard]] OPTMC_KERNEL DecisionFit<double> fit_of(int decision) const {
        return {job_.fit, basis_, decision};
    }
    [[nodiscard]] OPTMC_KERNEL int columns_of(int kind) const {
        return kind == candidates ? size_ : basis_.hedging_columns;
    }
    [[nodiscard]] OPTMC_KERNEL const double* kept(int decision, int g, int which) const {
        return job_.kept +
               (std::size_t{1} * g * job_.memory + decision * basis_.kept() + which) * group;
    }
    [[nodiscard]] OPTMC_KERNEL double* factor_of(int decision, int kind) const {
        return job_.factors + job_.factor_size() * (path_kinds * decision + kind);
    }
    [[nodiscard]] OPTMC_KERNEL double* sums_of(int decision, int g) const {
        return job_.sums + (std::size_t{1} * (decision % 2) * job_.groups + g) * job_.sides_size();
    }

    // An offer is NaN on a path that has stopped, and -infinity where it is not open.
    [[nodiscard]] static OPTMC_KERNEL bool is_of_kind(double offer, double floor, int kind) {
        return kind == candidates ? offer > floor : offer <= floor;
    }

    [[nodiscard]] static OPTMC_KERNEL double dot(const double* a, const double* b) {
        std::array<double, 8> sums{};
        for (int path = 0; path < group; path += 8) {
            for (int i = 0; i < 8; ++i) sums[i] += a[path + i] * b[path + i];
        }
        return ((sums[0] + sums[4]) + (sums[2] + sums[6])) +
               ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    }

    // With few paths, the mean gain from waiting is raised by three standard errors.
    [[nodiscard]] static OPTMC_KERNEL double cautious(double mean, double squares, double paths) {
        if (paths >= few_paths) return mean;
        return paths < 4 ? 0
                         : mean + 3 * sqrt(max(squares / paths - mean * mean, 0.0) / (paths - 1));
    }

    [[nodiscard]] OPTMC_KERNEL double find_floor(int decision, bool keeps) const {
        const double side = job_.sides[decision];
        const auto [least, most] = team_.extent(job_.groups, [&](int g, int slot) {
            const double rest =
                kept(job_.decisions, g, Basis::paid)[slot] - kept(decision, g, Basis::paid)[slot];
            return kept(decision, g, Basis::offer)[slot] > not_open ? side * rest : nothing;
        });
        const bool is_exact = decision + 1 == job_.decisions && least == most;
        const double floor = is_exact || (job_.has_floors && least <= most) ? least : not_open;
        team_.each(keeps ? 1 : 0, [&](int /*only*/) {
            fit_of(decision).floor() = floor;
            fit_of(decision).is_exact() = is_exact ? 1 : 0;
        });
        return floor;
    }

    // A feature that is the same on all these paths, but for rounding, becomes 0.
    OPTMC_KERNEL void find_scales(int decision, int kind, double floor) const {
        for (int feature = 0; feature < basis_.features; ++feature) {
            const Pair<double> range = team_.extent(job_.groups, [&](int g, int slot) {
                const double value = kept(decision, g, Basis::first_feature + feature)[slot];
                return is_of_kind(kept(decision, g, Basis::offer)[slot], floor, kind) ? value
                                                                                      : nothing;
            });
            team_.each(1, [&](int /*only*/) {
                const double width = range.second - range.first;
                const bool varies =
                    width > 1e-9 * max(-range.first, range.second) && width > 1e-30 && width < 1e30;
                double* const scale = fit_of(decision).scales(kind) + 2 * feature;
                scale[0] = varies ? 2 / width : 0;
                scale[1] = varies ? -(range.first + range.second) / width : 0;
            });
        }
    }

    // Fills in a group's columns. They are 0 on a path that has stopped, or is not of `only_kind`.
    OPTMC_KERNEL void tabulate(int decision, int g, double floor, int only_kind) const {
        const DecisionFit fit = fit_of(decision);
        const double* const offers = kept(decision, g, Basis::offer);
        double* const counts = atoms_;
        double* const is_candidate = is_candidate_;
        const double weight_of_others = only_kind == candidates ? 0 : 1;
        const double weight_of_candidates = only_kind == others ? 0 : 1;
        team_.paths([=](int path) {
            const double offer = offers[Team::slot(path)];
            is_candidate[path] = is_of_kind(offer, floor, candidates) ? weight_of_candidates : 0;
            counts[path] =
                is_candidate[path] + (is_of_kind(offer, floor, others) ? weight_of_others : 0);
        });
        for (int feature = 0; feature < basis_.features; ++feature) {
            const double* const values = kept(decision, g, Basis::first_feature + feature);
            const double* const low =
                fit.scales(only_kind == candidates ? candidates : others) + 2 * feature;
            const double* const high =
                fit.scales(only_kind == others ? others : candidates) + 2 * feature;
            const Pair<double> factors{low[0], high[0]};
            const Pair<double> offsets{low[1], high[1]};
            double* const atom = atoms_ + Basis::feature_atom(feature) * stride;
            team_.paths([=](int path) {
                const bool is_high = is_candidate[path] > 0;
                const double scaled =
                    values[Team::slot(path)] * (is_high ? factors.second : factors.first) +
                    (is_high ? offsets.second : offsets.first);
                atom[path] = min(max(scaled, -1.0), 1.0) * counts[path];
            });
        }
        for (int hedge = 0; hedge < basis_.hedges; ++hedge) {
            const double* const gains = kept(decision + 1, g, basis_.first_gain() + hedge);
            double* const atom = atoms_ + basis_.gain_atom(hedge) * stride;
            team_.paths([=](int path) { atom[path] = gains[Team::slot(path)] * counts[path]; });
        }
        for (int hinge = 0; hinge < basis_.hinge_count; ++hinge) {
            const double* const feature =
                atoms_ + Basis::feature_atom(basis_.hinges[hinge].feature) * stride;
            const double knot = basis_.hinges[hinge].knot;
            double* const atom = atoms_ + basis_.hinge_atom(hinge) * stride;
            team_.paths(
                [=](int path) { atom[path] = max(feature[path] - knot, 0.0) * counts[path]; });
        }
        for (int j = 0; j < columns_of(only_kind == others ? others : candidates); ++j) {
            const double* const a = atoms_ + basis_.columns[j][0] * stride;
            const double* const b = atoms_ + basis_.columns[j][1] * stride;
            const double* const c = atoms_ + basis_.columns[j][2] * stride;
            double* const column = columns_ + j * stride;
            team_.paths([=](int path) { column[path] = a[path] * b[path] * c[path]; });
        }
    }

    // Adds the responses: what waiting gave the decider, less the offer for a candidate.
    OPTMC_KERNEL void respond(int decision, int g) const {
        tabulate(decision, g, fit_of(decision).floor(), path_kinds);
        const double side = job_.sides[decision];
        const double* const offers = kept(decision, g, Basis::offer);
        const double* const paid = kept(decision, g, Basis::paid);
        const double* const outcomes = job_.outcomes + g * group;
        const double* const is_candidate = is_candidate_;
        double* const responses = responses_;
        team_.paths([=](int path) {
            const double waiting = side * (outcomes[path] - paid[Team::slot(path)]);
            const double beyond_offer = waiting - offers[Team::slot(path)];
            responses[others * stride + path] = is_candidate[path] > 0 ? 0 : waiting;
            responses[candidates * stride + path] = is_candidate[path] > 0 ? beyond_offer : 0;
        });
    }

    // Factors the matrix above the diagonal as L D L'. It leaves the inverse of L below the
    // diagonal, and that of D in the next row. A column that the earlier ones explain is left out.
    OPTMC_KERNEL void factor(double* matrix, int used) const {
        double* const inverse_pivots = matrix + size_ * size_;
        double* const squares = inverse_pivots + size_;
        team_.each(size_, [&](int j) {
            squares[j] = matrix[j * size_ + j];
            if (j > 0 && basis_.features > 1)
                matrix[j * size_ + j] += ridge * (basis_.is_hedge(j) ? squares[j] : matrix[0]);
            inverse_pivots[j] = 0;
        });
        for (int j = 0; j < used; ++j) {
            const double pivot = matrix[j * size_ + j];
            if (!(pivot > least_pivot * squares[j] && pivot > 1e-200)) continue;
            team_.each((used - j) * used, [&](int entry) {
                const int i = j + entry / used;
                const int c = entry % used;
                if (i == j && c == j) inverse_pivots[j] = 1 / pivot;
                if (i == j || (c > j && c < i)) return;
                matrix[i * size_ + c] -=
                    matrix[j * size_ + i] / pivot * (c == j ? 1 : matrix[j * size_ + c]);
            });
        }
    }

    Team team_;
    const Regression& job_;
    const Basis& basis_;
    int size_;       // the number of columns
    double* atoms_;  // these five are in the scratch, most with a row for each atom, column or kind
    double* columns_;
    double* is_candidate_;
    double* responses_;
    double* solving_;
};

}  // namespace optmc
