#include "pricing/american/lattice.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/american/slice.hpp"
#include "rng/math/exp.hpp"
#include "rng/math/log.hpp"

namespace optmc::american {
namespace {

constexpr double reach = 5;  // of the nodes, in standard deviations
constexpr double steps_left_at_refinement = 48;
constexpr double most_nodes = 4e8;  // in all steps

// The nodes' range at some time, in the logarithm of the price.
struct Range {
    double centre;
    double below;
    double above;

    // High prices weigh more in a value than their chances say, by a shift of one variance.
    [[nodiscard]] Range widened(double variance) const {
        const double more = reach * reach * variance;
        return {centre, sqrt(below * below + more), sqrt(above * above + more) + variance};
    }

    // Prices below `least` are left to the line that joins the value at 0.
    [[nodiscard]] Range dropped(double dividend, double least) const {
        const double middle = max(centre - dividend, least);
        return {middle, ln(middle / max(centre * exp(-below) - dividend, least)),
                ln(max(centre * exp(above) - dividend, least) / middle)};
    }

    [[nodiscard]] Extent in_nodes(double per_spacing) const {
        return {centre, static_cast<int>(below * per_spacing) + 3,
                static_cast<int>(above * per_spacing) + 3};
    }
};

// Equal steps within one period.
struct Stage {
    const Period* period;
    bool ends_period;
    double spacing;
    int steps;
    double step;    // in years
    double chance;  // of a move up, and of one down
    double growth;  // of the centre in a step, which makes the forward exact
    Range first;
    Range last;
};

// Nothing if they are too many or too wide.
std::optional<std::vector<Stage>> stages_of(const Option& option, const Resolution& resolution) {
    const double variance = option.vol * option.vol;
    int level = resolution.refinements;
    double step = std::ldexp(resolution.step, -2 * level);
    Range range{option.spot - option.escrow(), 0, 0};
    std::vector<Stage> stages;
    double time = 0;
    double work = 0;
    for (const Period& period : option.periods) {
        for (double left = period.years; left > 0;) {
            const double to_coarser = 4 * steps_left_at_refinement * step - time;
            if (level > 0 && to_coarser < step / 2) {
                --level;
                step *= 4;
                continue;
            }
            const double years = level > 0 && to_coarser < left - step / 2 ? to_coarser : left;
            const double steps = max(std::floor(years / step + 0.5), 1.0);
            const double spacing = sqrt(3 * variance * step);
            Range last = range.widened(variance * years);
            work += steps * (last.below + last.above) / spacing;
            if (!(work < most_nodes && last.below + last.above < 300)) return std::nullopt;

            const double chance = years / steps / step / 6;
            const double twice_sinh = spacing * mean_decay(spacing) * exp(spacing / 2);  // of half
            const double growth = exp((period.rate - period.yield) * years / steps) /
                                  (1 + chance * twice_sinh * twice_sinh);
            last.centre *= exp(steps * ln(growth));
            if (!(last.centre > 1e-150 && last.centre < 1e150)) return std::nullopt;
            time += years;
            left -= years;
            stages.push_back({&period, left <= 0, spacing, static_cast<int>(steps), years / steps,
                              chance, growth, range, last});
            range = last;
        }
        if (option.drops && period.dividend > 0) {
            const double scale = std::clamp(option.strike, 1e-3 * period.dividend, period.dividend);
            range = range.dropped(period.dividend, 0.005 * scale);
        }
    }
    return stages;
}

// Takes the values back from expiry. The nodes hold the price less the escrow.
class Induction {
public:
    Induction(const Option& option, const std::vector<Stage>& stages)
        : option_(option), stages_(stages), slice_(slice_at_end_of(stages.size() - 1)) {
        for (std::size_t i = stages.size(); i-- > 0;) {
            const Stage& stage = stages[i];
            const bool drops = stage.ends_period && option.drops && stage.period->dividend > 0;
            const double drop = drops ? stage.period->dividend : 0;
            if (i + 1 < stages.size() && (drops || stage.spacing != stages[i + 1].spacing)) {
                Slice earlier = slice_at_end_of(i);
                earlier.interpolate(slice_, drop, at_zero_);
                slice_ = std::move(earlier);
            }
            if (stage.ends_period) end_period(*stage.period, drop);
            go_back(stage);
        }
    }

    [[nodiscard]] Value today() const {
        const bool is_open = option_.periods.front().is_open;
        const auto is_exercised = [&](int node) {
            const double rounding = 1e-14 * (option_.spot + option_.strike);
            return is_open && option_.gain_rate(option_.periods.front(), option_.spot) > 0 &&
                   slice_.excess(node, paid()) <= rounding;
        };
        const double at_once = option_.sign * (option_.spot - option_.strike);
        if (is_exercised(0) && at_once > 0) return {at_once, option_.sign, 0, true};

        // A parabola through three nodes, which keep clear of the boundary.
        const int middle = is_exercised(-2) ? 2 : is_exercised(2) ? -2 : 0;
        const auto slope_after = [&](int node) {
            return (slice_.value(node + 1) - slice_.value(node)) /
                   (slice_.price(node + 1) - slice_.price(node));
        };
        const double width = slice_.price(middle + 1) - slice_.price(middle - 1);
        const double turn = slope_after(middle) - slope_after(middle - 1);
        const double gamma =
            std::abs(turn) * width > 1e-13 * slice_.value(0) ? 2 * turn / width : 0;
        const double between = (slice_.price(middle) + slice_.price(middle + 1)) / 2;
        return {.price = max(slice_.value(0), is_open ? max(at_once, 0.0) : 0),
                .delta = slope_after(middle) + gamma * (slice_.price(0) - between),
                .gamma = gamma};
    }

private:
    [[nodiscard]] Slice slice_at_end_of(std::size_t index) const {
        const Stage& stage = stages_[index];
        const Extent extent = stage.last.in_nodes(1 / stage.spacing);
        return {stage.spacing, extent};
    }

    [[nodiscard]] Linear paid() const {
        return {option_.sign, option_.sign * (escrow_ - option_.strike)};
    }

    void end_period(const Period& period, double drop) {
        // Just before a dividend a call pays more than on the ex-date, and a put less.
        const bool is_better_before = period.is_open && option_.sign > 0 && period.dividend > 0;
        if (period.ends_on_date && !is_better_before) {
            slice_.exercise(paid(), drop);
            at_zero_ = max(at_zero_, paid().constant);
        }
        escrow_ += period.dividend - drop;
        if (is_better_before) slice_.exercise(paid(), 0);
    }

    void go_back(const Stage& stage) {
        const Period& period = *stage.period;
        const double discount = exp(-period.rate * stage.step);
        const double escrow_decay = exp((period.yield - period.rate) * stage.step);
        const Moves moves{discount * (1 - 2 * stage.chance), discount * stage.chance};
        const double variance = option_.vol * option_.vol;
        const double node_years = stage.spacing * stage.spacing / variance;
        const bool may_exercise = period.is_open && option_.may_gain_in(period);
        const double per_spacing = 1 / stage.spacing;
        const double shrink = 1 / stage.growth;
        double centre = stage.last.centre;
        for (int step = stage.steps - 1; step >= 0; --step) {
            Extent extent = stage.first.widened(variance * stage.step * step).in_nodes(per_spacing);
            centre *= shrink;
            extent.centre = step == 0 ? stage.first.centre : centre;
            escrow_ *= escrow_decay;
            at_zero_ *= discount;
            if (may_exercise) {
                const Linear bend{option_.sign * period.yield * node_years,
                                  option_.gain_rate(period, escrow_) * node_years};
                slice_.step_back(extent, moves, paid(), bend);
                at_zero_ = max(at_zero_, paid().constant);
            } else {
                slice_.step_back(extent, moves);
            }
        }
    }

    const Option& option_;
    const std::vector<Stage>& stages_;
    Slice slice_;
    double escrow_ = 0;
    double at_zero_ = 0;  // the value if the nodes' price is 0
};

// The median period, or the whole maturity if the periods are few or that one is not typical.
double usual_period(const Option& option, double maturity) {
    if (option.periods.size() < 8) return maturity;
    std::vector<double> years;
    years.reserve(option.periods.size());
    for (const Period& period : option.periods) years.push_back(period.years);
    const auto middle = years.begin() + std::ssize(years) / 2;
    std::ranges::nth_element(years, middle);
    return 4 * *middle * static_cast<double>(years.size()) > maturity ? *middle : maturity;
}

}  // namespace

Resolution resolution_for(const Option& option) {
    const double maturity = option.maturity();
    const double total_vol = option.vol * sqrt(maturity);
    double fastest = 0;  // of the rates that make exercise worth while
    double largest_drop = 0;
    double first_kink = maturity;
    double shortest_gap = maturity;  // from an ex-date to the next kink, or from any to expiry
    double time = 0;
    double last_kink = -maturity;
    bool was_ex_date = false;
    for (const Period& period : option.periods) {
        time += period.years;
        if (option.may_gain_in(period))
            fastest = std::max({fastest, std::abs(period.rate), std::abs(period.yield)});
        if (option.drops) largest_drop = max(largest_drop, period.dividend);
        if (!period.ends_on_date && period.dividend == 0) continue;
        first_kink = min(first_kink, time);
        if (was_ex_date || &period == &option.periods.back())
            shortest_gap = min(shortest_gap, time - last_kink);
        last_kink = time;
        was_ex_date = period.dividend > 0;
    }
    const double interest = fastest * maturity;
    // These weights come from sweeps against finer lattices, and leave a wide margin.
    double steps = 400 + 400 * total_vol + 2000 * interest * (1 + min(interest / total_vol, 10.0));
    steps *= 1 + 8 * largest_drop / max(option.strike, largest_drop + 1e-300);
    if (option.sign > 0) steps *= sqrt(std::clamp(option.spot / option.strike, 1.0, 9.0));
    steps = std::clamp(4 * maturity / shortest_gap, steps, 4 * steps);

    // Steps that are cut short miss the fourth moment, which tells if the periods are many.
    const double usual = usual_period(option, maturity);
    Resolution resolution{usual / std::ceil(steps * usual / maturity), 2};
    const double drift_years = option.vol * option.vol / (fastest * fastest + 1e-300);
    const double finest = min(first_kink, drift_years) / (4 * steps_left_at_refinement);
    while (resolution.refinements < 10 &&
           std::ldexp(resolution.step, -2 * resolution.refinements) > finest) {
        ++resolution.refinements;
    }
    return resolution;
}

std::optional<Value> lattice_value(const Option& option, const Resolution& resolution) {
    const auto stages = stages_of(option, resolution);
    if (!stages) return std::nullopt;
    return Induction(option, *stages).today();
}

}  // namespace optmc::american
