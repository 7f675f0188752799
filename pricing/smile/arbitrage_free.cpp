// Gauss-Newton steps, under a penalty on arbitrage that stiffens until the margins hold.
#include "pricing/smile/arbitrage_free.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "pricing/smile/density.hpp"

namespace optmc::smile {
namespace {

// One place and time at which the density is checked.
struct DensityCheck {
    const Point* point;
    Shape earlier;
    double share;  // of the time from the earlier expiry
    double added;  // to the total variance
    double least;
};

class Penalty {
public:
    explicit Penalty(const SmileProblem& problem) : problem_(problem) {
        const double before = problem.knots.at(0).value.of(problem.earlier);
        const double margin = problem.margins.density;
        for (const Point& point : problem.knots.samples()) {
            const Shape earlier = point.of(problem.earlier);
            // Soon after the earlier expiry, the density cannot be far from what it was then.
            const double soon =
                before > 0 ? std::min(margin, 0.8 * density_factor(point.k, earlier)) : margin;
            for (const double share : {1.0 / 64, 1.0 / 16, 0.25, 0.5}) {
                if (share == 0.5 || share * problem.growth > before / 8)
                    checks_.push_back({&point, earlier, share, 0, soon});
            }
            checks_.push_back({&point, earlier, 1, 0, margin});
            checks_.push_back({&point, earlier, 1, 1e9, margin});
        }
    }

    // The margins that the smile misses, each to first order about it, and the problem's floors.
    // Returns whether it keeps half of every margin.
    bool add_misses(const Coefficients& smile, double stiffness, std::vector<Term>& misses) const {
        const double growth = problem_.margins.growth;
        bool is_free = true;
        for (std::size_t j = 0; j < smile.size(); ++j) {
            const double gain = smile[j] - problem_.earlier[j];
            is_free = is_free && gain >= growth / 2 && std::isfinite(gain);
            if (gain >= growth) continue;
            Row row{.first = std::min(j, smile.size() - 4)};
            row.weights[j - row.first] = 1;
            misses.push_back(
                {row, problem_.earlier[j] + growth, stiffness / (100 * growth * growth)});
        }
        const Point* last = nullptr;
        Shape late;
        for (const DensityCheck& check : checks_) {
            const Point& point = *check.point;
            if (last == nullptr || last != &point) late = point.of(smile);
            last = &point;
            Shape w = between(check.earlier, late, check.share);
            const double lowest = check.earlier.value + check.share * growth / 4;
            const double follows = w.value > lowest ? 1 : 0;
            w.value = std::max(w.value, lowest) + check.added;
            const double g = density_factor(point.k, w);
            is_free = is_free && g >= check.least / 2;
            if (g >= check.least) continue;
            const Shape by = density_gradient(point.k, w);
            Row row{.first = point.value.first};
            for (std::size_t i = 0; i < 4; ++i) {
                row.weights[i] = check.share * (follows * by.value * point.value.weights[i] +
                                                by.slope * point.slope.weights[i] +
                                                by.bend * point.bend.weights[i]);
            }
            misses.push_back({row, row.of(smile) + check.least - g, stiffness});
        }
        for (const Term& floor : problem_.floors) {
            if (floor.miss(smile) < 0) misses.push_back(floor);
        }
        return is_free;
    }

private:
    const SmileProblem& problem_;
    std::vector<DensityCheck> checks_;
};

struct Trial {
    Coefficients smile;
    std::vector<Term> misses{};
    double cost = 0;
    bool is_free = false;
};

Trial trial_of(const SmileProblem& problem, const Penalty& penalty, double stiffness,
               Coefficients smile) {
    Trial trial{.smile = std::move(smile)};
    trial.is_free = penalty.add_misses(trial.smile, stiffness, trial.misses);
    trial.cost =
        sum_of_squares(problem.terms, trial.smile) + sum_of_squares(trial.misses, trial.smile);
    return trial;
}

Trial descend(const SmileProblem& problem, const Penalty& penalty, double stiffness,
              Coefficients start) {
    Trial best = trial_of(problem, penalty, stiffness, std::move(start));
    for (int round = 0; round < 25; ++round) {
        LeastSquares equations(best.smile.size());
        for (const Term& term : problem.terms)
            equations.add(term.row, -term.miss(best.smile), term.weight);
        for (const Term& term : best.misses)
            equations.add(term.row, -term.miss(best.smile), term.weight);
        Coefficients step = std::move(equations).solve().x;
        const double before = best.cost;
        for (int halving = 0; halving < 12 && best.cost == before; ++halving) {
            Coefficients smile = best.smile;
            for (std::size_t j = 0; j < smile.size(); ++j) {
                smile[j] += step[j];
                step[j] /= 2;
            }
            Trial trial = trial_of(problem, penalty, stiffness, std::move(smile));
            if (trial.cost < best.cost - 1e-12) best = std::move(trial);
        }
        if (!(best.cost < 0.999 * before)) break;
    }
    return best;
}

}  // namespace

Coefficients arbitrage_free(const SmileProblem& problem, Coefficients start) {
    const Penalty penalty(problem);
    const auto stiffen = [&](Coefficients smile, double stiffness) {
        Trial trial{.smile = std::move(smile)};
        for (int round = 0; round < 8 && !trial.is_free; ++round, stiffness *= 10)
            trial = descend(problem, penalty, stiffness, std::move(trial.smile));
        return trial;
    };
    Trial trial = stiffen(std::move(start), 1);
    if (trial.is_free) return std::move(trial.smile);

    // From deep in arbitrage the steps may stall. The earlier smile plus a constant has none, so
    // they start again from there. If need be, the result then moves back towards it.
    Coefficients safe = problem.earlier;
    for (double& coefficient : safe)
        coefficient += std::max(problem.growth, problem.margins.growth);
    trial = stiffen(safe, 1e4);
    for (int round = 0; round < 40 && !trial.is_free; ++round) {
        for (std::size_t j = 0; j < safe.size(); ++j)
            trial.smile[j] += (safe[j] - trial.smile[j]) / 8;
        trial = trial_of(problem, penalty, 1, std::move(trial.smile));
    }
    return trial.is_free ? trial.smile : safe;
}

}  // namespace optmc::smile
