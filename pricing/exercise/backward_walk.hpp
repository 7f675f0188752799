// Longstaff and Schwartz's (2001) walk backwards through the decisions, with the hedges of Potters,
// Bouchaud and Sestovic (2001).
//
// It begins each group. Then for each decision it sums over every group, solves, and decides in
// every group.
#pragma once

#include "pricing/exercise/normal_equations.hpp"

namespace optmc {

template <class Team>
class BackwardWalk {
    static constexpr int strands = Regression::strands;

public:
    OPTMC_KERNEL BackwardWalk(const Regression& job, const TeamScratch& scratch)
        : job_(job),
          table_(job, scratch),
          size_(job.basis.column_count),
          right_(scratch.rest),
          middle_(right_ + strands * job.sides_size()),
          found_(middle_ + job.sides_size()),
          factors_(found_ + job.sides_size()) {}

    OPTMC_KERNEL void begin(int g) const {
        Team::rows(1, [&](int /*only*/) {
            const double* const paid = job_.kept_row(job_.decisions, g, Basis::paid);
            return [=, outcomes = of_group(job_.outcomes, g),
                    gains = of_group(job_.gains, g)](int path) {
                outcomes[path] = paid[Team::slot(path)];
                gains[path] = 0;
            };
        });
    }

    // Each kind's sums are its columns times its responses, and then the responses' squares.
    OPTMC_KERNEL void sum(int decision, int g) const {
        fill(decision, g);
        const int of_others = table_.columns_of(others);
        Team::dots(of_others + size_ + 1, [&](int i) {
            const int kind = i < of_others ? others : candidates;
            const int j = i - kind * of_others;
            const double* const response = table_.response(kind);
            return Dot{response, j < size_ ? table_.column(j) : response,
                       sums_of(decision, g) + kind * (size_ + 1) + j, true};
        });
    }

    // Call it at any time before `solve`.
    OPTMC_KERNEL void fetch_factors(int decision) const {
        if (!copies_factors()) return;
        const double* const from = job_.factor_of(decision, 0);
        Team::each(path_kinds * job_.factor_size(), [&](int i) { factors_[i] = from[i]; });
    }

    // Returns both kinds' coefficients, and puts them into the fit if it `keeps` them.
    [[nodiscard]] OPTMC_KERNEL const double* solve(int decision, bool keeps) const {
        const DecisionFit fit = job_.fit_of(decision);
        const double paths = fit.paths(candidates);
        const bool is_exact = fit.is_exact() != 0;
        const double* const factors = copies_factors() ? factors_ : job_.factor_of(decision, 0);
        add_up_groups(decision);
        Team::each(path_kinds * size_, [&](int i) {
            const int j = i % size_;
            const double* const matrix = factors + i / size_ * job_.factor_size();
            const double* const right = right_ + i / size_ * (size_ + 1);
            const double earlier =
                sum_of(j, [&](int c) { return matrix[j * size_ + c] * right[c]; });
            middle_[i] = (right[j] + earlier) * matrix[size_ * size_ + j];
        });
        Team::each(path_kinds * size_, [&](int i) {
            const int kind = i / size_;
            const int c = i % size_;
            const double* const below = factors + kind * job_.factor_size() + (c + 1) * size_ + c;
            const double later =
                sum_of(size_ - 1 - c, [&](int k) { return below[k * size_] * middle_[i + 1 + k]; });
            double total = middle_[i] + later;
            if (kind == candidates && c == 0) total = cautious(total, right_[2 * size_ + 1], paths);
            if (kind == candidates && is_exact) total = c == 0 ? -1 : 0;
            found_[i] = total;
            if (keeps) fit.coefficients(kind)[c] = total;
        });
        return found_;
    }

    // `is_at_hand` says that the table still holds what `sum` made of this group.
    OPTMC_KERNEL void decide(int decision, int g, const double* coefficients,
                             bool is_at_hand) const {
        if (!is_at_hand) fill(decision, g);
        const double* const is_candidate = table_.is_candidate();
        Team::rows(size_, [&](int j) {
            return [=, column = table_.column(j), low = coefficients[j],
                    high = coefficients[size_ + j]](int path) {
                column[path] *= is_candidate[path] > 0 ? high : low;
            };
        });
        const double* const waiting = table_.atom(0);
        const double* const hedged = table_.atom(1);
        Team::add_rows(size_, table_.column(0), table_.atom(0),
                       [&](int j) { return job_.basis.is_hedge(j); });
        Team::rows(1, [&](int /*only*/) {
            const double side = job_.sides[decision];
            const double credit = 1 - job_.fit_of(decision).is_exact();
            const double* const forgone = table_.response(candidates);
            return [=, outcomes = of_group(job_.outcomes, g),
                    gains = of_group(job_.gains, g)](int path) {
                const bool takes = is_candidate[path] * waiting[path] < 0;
                const double lost = forgone[path];
                const double hedge = hedged[path];
                outcomes[path] -= side * (takes ? lost : hedge);
                gains[path] -= (takes ? credit : 0) * (lost - hedge);
            };
        });
    }

private:
    // Large ones would take longer to copy than to read where they are.
    [[nodiscard]] OPTMC_KERNEL bool copies_factors() const { return size_ <= 48; }

    [[nodiscard]] static OPTMC_KERNEL double* of_group(double* by_path, int g) {
        return by_path + g * Regression::group;
    }

    [[nodiscard]] OPTMC_KERNEL double* sums_of(int decision, int g) const {
        return job_.sums + (std::size_t{1} * (decision % 2) * job_.groups + g) * job_.sides_size();
    }

    OPTMC_KERNEL void fill(int decision, int g) const {
        table_.fill(decision, g, job_.fit_of(decision).floor(), path_kinds);
    }

    // A GPU loads a batch of terms at once, where it would otherwise wait for each in turn.
    template <class Term>
    [[nodiscard]] static OPTMC_KERNEL double sum_of(int count, Term term) {
        constexpr int batch = 16;
        double sum = 0;
        for (int first = 0; first < count; first += batch) {
            std::array<double, batch> terms;  // NOLINT(*-member-init): written next
            OPTMC_EACH_LANE_TYPE
            for (int i = 0; i < batch; ++i) terms[i] = first + i < count ? term(first + i) : 0;
            OPTMC_EACH_LANE_TYPE
            for (int i = 0; i < batch; ++i) sum += terms[i];
        }
        return sum;
    }

    OPTMC_KERNEL void add_up_groups(int decision) const {
        const int width = job_.sides_size();
        Team::each(strands * width, [&](int i) {
            const bool is_used = i % width < table_.columns_of(others) || i % width > size_;
            const int count = is_used ? (job_.groups - i / width + strands - 1) / strands : 0;
            right_[i] = sum_of(count, [&, sums = sums_of(decision, 0) + i](int k) {
                return sums[k * strands * width];
            });
        });
        Team::each(width, [&](int i) {
            for (int strand = 1; strand < strands; ++strand)
                right_[i] += right_[strand * width + i];
        });
    }

    // With few paths, the mean gain from waiting is raised by three standard errors.
    [[nodiscard]] static OPTMC_KERNEL double cautious(double mean, double squares, double paths) {
        if (paths >= few_training_paths) return mean;
        return paths < 4 ? 0
                         : mean + 3 * sqrt(max(squares / paths - mean * mean, 0.0) / (paths - 1));
    }

    const Regression& job_;
    GroupTable<Team> table_;
    int size_;       // the number of columns
    double* right_;  // these four are in the scratch
    double* middle_;
    double* found_;
    double* factors_;
};

}  // namespace optmc
