#include "pricing/smile/smoothing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "rng/math/log.hpp"

namespace optmc::smile {
namespace {

constexpr double least_noise = 1e-5;
constexpr double noise_step = 2.5;
constexpr int noise_steps = 12;

double median_of(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// Each term is a change in the density factor g over the smile's own length, so that one weight
// suits every expiry. The third derivative is the smile's. The lower ones are of its growth since
// the earlier expiry, which makes the local vol smooth, and levels it off beyond the quotes.
std::vector<Term> roughness_of(const Knots& knots, const ExpiryQuotes& quotes,
                               const Coefficients& earlier, double level, double growth) {
    const double stiffness = level / growth / 4;
    const std::vector<Point>& samples = knots.samples();
    std::vector<Term> terms;
    for (std::size_t i = 1; i < samples.size(); i += 2) {
        const Point& point = samples[i];
        const double width = samples[i + 1].k - samples[i - 1].k;
        const double length = std::min(std::sqrt(level + point.k * point.k / 4), 100 * width);
        const double weight = stiffness * stiffness * width / length;
        terms.push_back({point.twist, 0, width * length});
        const double far = point.k / length;  // smiles bend near the money, and straighten beyond
        terms.push_back({point.bend, point.bend.of(earlier), weight * (1 + 10 * far * far), true});
        if (point.k < quotes.ks.front() || point.k > quotes.ks.back())
            terms.push_back(
                {point.slope, point.slope.of(earlier), weight / (2 * length * length), true});
    }
    return terms;
}

}  // namespace

double ExpiryQuotes::level() const {
    const auto above = std::ranges::lower_bound(ks, 0.0) - ks.begin();
    const auto count = std::min<std::ptrdiff_t>(3, std::ssize(ks));
    const auto first = std::clamp<std::ptrdiff_t>(above - 1, 0, std::ssize(ks) - count);
    return median_of({variances.begin() + first, variances.begin() + first + count});
}

double sum_of_squares(std::span<const Term> terms, const Coefficients& c) {
    double sum = 0;
    for (const Term& term : terms) {
        const double miss = term.miss(c);
        sum += term.weight * miss * miss;
    }
    return sum;
}

Smoother::Smoother(const Knots& knots, const ExpiryQuotes& quotes, const Coefficients& earlier)
    : quotes_(quotes), start_(earlier), data_equations_(0), roughness_equations_(0) {
    const double before = knots.at(0).value.of(earlier);
    level_ = std::max(quotes.level(), before);
    growth_ = std::max(level_ - before, level_ / 20);
    for (double& coefficient : start_) coefficient += level_ - before;
    for (std::size_t i = 0; i < quotes.ks.size(); ++i) {
        // A miss is one in vol, as a share of the level's vol. The far wings count for less.
        const double k = quotes.ks[i];
        const double variance = std::max(quotes.variances[i], level_ / 4);
        trusted_.push_back(
            {knots.at(k).value, quotes.variances[i], 1 / (4 * level_ * (variance + k * k / 16))});
    }
    data_ = trusted_;
    roughness_ = roughness_of(knots, quotes, earlier, level_, growth_);
    data_equations_ = equations_of(data_);
    roughness_equations_ = equations_of(roughness_);
}

LeastSquares Smoother::equations_of(std::span<const Term> terms) const {
    LeastSquares equations(start_.size());
    for (const Term& term : terms) equations.add(term.row, -term.miss(start_), term.weight);
    return equations;
}

LeastSquares::Solution Smoother::solve(double noise) const {
    LeastSquares equations = roughness_equations_;
    equations.add(data_equations_, 1 / (noise * noise));
    LeastSquares::Solution solution = std::move(equations).solve();
    for (std::size_t j = 0; j < start_.size(); ++j) solution.x[j] += start_[j];
    return solution;
}

// The marginal likelihood (Wahba, 1985). The scale of the roughness is unknown too: its prior is
// worth two quotes, and says about 0.5. Noise of several percent of the vol needs evidence.
Smoothed Smoother::likeliest() const {
    const auto count = static_cast<double>(data_.size());
    Smoothed best{.smile = start_, .noise = least_noise};
    double lowest = std::numeric_limits<double>::infinity();
    double noise = least_noise;
    for (int step = 0; step < noise_steps; ++step, noise *= noise_step) {
        auto [smile, log_determinant] = solve(noise);
        const double squares = sum_of_squares(data_, smile) / (noise * noise) + roughness(smile);
        const double cost =
            (count + 1) * ln(squares + 0.5) + log_determinant + 2 * count * ln(noise) + 100 * noise;
        if (cost < lowest) {
            lowest = cost;
            best = {.smile = std::move(smile), .noise = noise};
        }
    }
    return best;
}

bool Smoother::meets_quotes(const Coefficients& smile) const {
    return std::ranges::all_of(data_, [&](const Term& quote) {
        return std::abs(quote.miss(smile)) < 2e-4 * std::sqrt(quote.target * quotes_.years);
    });
}

double Smoother::roughness(const Coefficients& smile) const {
    return sum_of_squares(roughness_, smile);
}

Smoothed Smoother::through_quotes(Smoothed from) const {
    while (!meets_quotes(from.smile)) {
        from.noise /= noise_step;
        if (from.noise < least_noise / 2) return {.smile = {}, .noise = 0};
        from.smile = solve(from.noise).x;
    }
    return from;
}

void Smoother::discount_outliers(const Coefficients& smile) {
    std::vector<double> squares;
    squares.reserve(trusted_.size());
    for (const Term& quote : trusted_) squares.push_back(sum_of_squares({&quote, 1}, smile));
    const double far = std::max(50 * median_of(squares), 1e-6);  // about five standard deviations
    for (std::size_t i = 0; i < data_.size(); ++i) {
        const double excess = 1 + squares[i] / far;
        data_[i].weight = trusted_[i].weight / (excess * excess);
    }
    data_equations_ = equations_of(data_);
}

double Smoother::misfit(const Coefficients& smile) const {
    return std::sqrt(sum_of_squares(data_, smile) / static_cast<double>(data_.size()));
}

std::vector<Term> Smoother::terms(double noise) const {
    std::vector<Term> terms = data_;
    for (Term& term : terms) term.weight /= noise * noise;
    terms.insert(terms.end(), roughness_.begin(), roughness_.end());
    return terms;
}

std::vector<Term> Smoother::terms_around(const Coefficients& smile) {
    if (meets_quotes(smile)) return terms(least_noise);
    discount_outliers(smile);
    return terms(std::max(likeliest().noise, misfit(smile)));
}

}  // namespace optmc::smile
