// The columns and the responses of one group of paths at one decision.
//
// The regression is written once for the CPU and the GPU, over a Team: one thread of the CPU, or a
// block of the GPU. Each of these begins and ends with a barrier.
//
//   each(count, f)         calls f(i) for each i
//   rows(count, f)         calls f(i)(path) for each i, and each path of a group
//   dots(count, f)         works out each Dot f(i)
//   add_products(count, rows, to, size)   adds the Dot of rows i and j to to[i size + j], for i <=
//   j add_rows(count, rows, to, f)   adds up the rows in order: into `to`, or the next row if f(i)
//   extent(groups, f)      returns the least and the most of the f(group, slot) that are not NaN
//
// Team::slot(path) is where a program's memory has that path's value.
#pragma once

#include "pricing/exercise/regression.hpp"

namespace optmc {

// The dot product of two rows, to be added to a total. It has 8 parts, each of every 8th path,
// which are added up in a tree: part i with i + 4, then with i + 2, and then with i + 1.
struct Dot {
    static constexpr int parts = 8;

    const double* a;
    const double* b;
    double* total;
    bool starts = false;  // whether the total is 0 so far, whatever it holds
};

// A team's Regression::scratch_size() numbers, of which the table is used most.
struct TeamScratch {
    double* table;
    double* rest;
};

// Team::add_products, by Team::dots.
template <class Team>
OPTMC_KERNEL void add_products_by_dots(int count, const double* rows, double* to, int size) {
    Team::dots(count * (count + 1) / 2, [&](int entry) {
        const int rest = count - entry / (count + 1);  // a long row and a short one in turn
        const int place = entry % (count + 1);
        const int i = place < rest ? count - rest : rest - 1;
        const int j = place < rest ? i + place : place - 1;
        return Dot{rows + i * Regression::stride, rows + j * Regression::stride, to + i * size + j};
    });
}

// An offer is NaN on a path that has stopped, and -infinity where it is not open.
OPTMC_KERNEL bool is_of_kind(double offer, double floor, int kind) {
    return kind == candidates ? offer > floor : offer <= floor;
}

template <class Team>
class GroupTable {
public:
    OPTMC_KERNEL GroupTable(const Regression& job, const TeamScratch& scratch)
        : job_(job), basis_(job.basis), rows_(scratch.table) {}

    [[nodiscard]] OPTMC_KERNEL double* atom(int index) const {
        return rows_ + index * Regression::stride;
    }
    [[nodiscard]] OPTMC_KERNEL double* column(int index) const {
        return atom(basis_.atoms() + index);
    }
    [[nodiscard]] OPTMC_KERNEL double* response(int kind) const {
        return column(basis_.column_count + kind);
    }
    [[nodiscard]] OPTMC_KERNEL double* is_candidate() const {
        return response(path_kinds);
    }  // 1 or 0

    [[nodiscard]] OPTMC_KERNEL int columns_of(int kind) const {
        return kind == others ? basis_.hedging_columns : basis_.column_count;
    }

    // The columns are 0 on a path that has stopped, or is not of `kind`. With path_kinds in its
    // place they are for both kinds, and come with the responses.
    OPTMC_KERNEL void fill(int decision, int g, double floor, int kind) const {
        const Sorter sorter{job_.kept_row(decision, g, Basis::offer), floor,
                            kind == candidates ? 0.0 : 1.0, kind == others ? 0.0 : 1.0};
        if (kind == path_kinds) fill_responses(decision, g, sorter);
        fill_inputs(decision, g, sorter, kind);
        Team::rows(basis_.hinge_count, [&](int hinge) {
            const double* const counts = atom(0);
            const double* const feature = atom(Basis::feature_atom(basis_.hinges[hinge].feature));
            return [=, knot = basis_.hinges[hinge].knot, to = atom(basis_.hinge_atom(hinge))](
                       int path) { to[path] = max(feature[path] - knot, 0.0) * counts[path]; };
        });
        Team::rows(columns_of(kind), [&](int j) {
            const Basis::Column& atoms = basis_.columns[j];
            return [a = atom(atoms[0]), b = atom(atoms[1]), c = atom(atoms[2]),
                    to = column(j)](int path) { to[path] = a[path] * b[path] * c[path]; };
        });
    }

private:
    struct Sorter {
        const double* offers;
        double floor;
        double weight_of_others;
        double weight_of_candidates;

        [[nodiscard]] OPTMC_KERNEL double offer(int path) const { return offers[Team::slot(path)]; }
        [[nodiscard]] OPTMC_KERNEL bool is_candidate(int path) const {
            return is_of_kind(offer(path), floor, candidates);
        }
        [[nodiscard]] OPTMC_KERNEL double weight(int path) const {
            const double if_other = is_of_kind(offer(path), floor, others) ? weight_of_others : 0;
            return is_candidate(path) ? weight_of_candidates : if_other;
        }
    };

    // What waiting gave the decider, less the offer for a candidate.
    OPTMC_KERNEL void fill_responses(int decision, int g, const Sorter& sorter) const {
        Team::rows(1, [&](int /*only*/) {
            const double side = job_.sides[decision];
            const double* const paid = job_.kept_row(decision, g, Basis::paid);
            const double* const outcomes = job_.outcomes + g * Regression::group;
            return [=, of_others = response(others), of_candidates = response(candidates),
                    flags = is_candidate()](int path) {
                const double waiting = side * (outcomes[path] - paid[Team::slot(path)]);
                const double beyond_offer = waiting - sorter.offer(path);
                const bool is_one = sorter.is_candidate(path);
                of_others[path] = is_one ? 0 : waiting;
                of_candidates[path] = is_one ? beyond_offer : 0;
                flags[path] = is_one ? 1 : 0;
            };
        });
    }

    // The atom 1, the features and the gains. Each is a kept value, scaled and held within limits.
    OPTMC_KERNEL void fill_inputs(int decision, int g, const Sorter& sorter, int kind) const {
        const DecisionFit fit = job_.fit_of(decision);
        Team::rows(basis_.hinge_atom(0), [&](int index) {
            const int hedge = index - basis_.gain_atom(0);
            const double* const values =
                hedge >= 0 ? job_.kept_row(decision + 1, g, basis_.first_gain() + hedge)
                           : job_.kept_row(decision, g, Basis::paid + index);
            Pair<double> low{hedge >= 0 ? 1.0 : 0.0,
                             hedge >= 0 ? 0.0 : 1.0};  // a factor and an offset
            Pair<double> high = low;
            if (index > 0 && hedge < 0) {
                const double* const of_low =
                    fit.scales(kind == candidates ? candidates : others) + 2 * (index - 1);
                const double* const of_high =
                    fit.scales(kind == others ? others : candidates) + 2 * (index - 1);
                low = {of_low[0], of_low[1]};
                high = {of_high[0], of_high[1]};
            }
            return [=, limit = hedge >= 0 ? 1e100 : 1, to = atom(index)](int path) {
                const bool is_high = sorter.is_candidate(path);
                const double scaled =
                    values[Team::slot(path)] * (is_high ? high.first : low.first) +
                    (is_high ? high.second : low.second);
                to[path] = min(max(scaled, -limit), limit) * sorter.weight(path);
            };
        });
    }

    const Regression& job_;
    const Basis& basis_;
    double* rows_;
};

}  // namespace optmc
