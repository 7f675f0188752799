// The figures of `price`, for people.
#include <fmt/format.h>

#include <cmath>
#include <vector>

#include "io/output/results.hpp"
#include "io/output/trades.hpp"
#include "io/report/tables.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"
#include "pricing/position/steps.hpp"

namespace optmc::io {
namespace {

double units_of(const Position& position) {
    return position.quantity * position.multiplier;
}

std::optional<double> times(double factor, std::optional<double> error) {
    return error ? std::optional{std::abs(factor) * *error} : std::nullopt;
}

std::string plain_terms_text(const Position& position) {
    std::string text;
    if (is_used(Field::strike, position)) text += fmt::format("strike {}, ", position.strike);
    if (is_used(Field::barrier, position)) text += fmt::format("barrier {}, ", position.barrier);
    if (has_dates(position.payoff, position.monitoring)) {
        text += fmt::format("{} {}, ",
                            is_used(Field::monitoring, position) ? "watched on" : "averaged over",
                            counted(steps_of(position), "date"));
    } else if (is_used(Field::monitoring, position)) {
        text += "watched continuously, ";
    }
    return text;
}

std::string terms_text(const Holding& holding) {
    const Position& position = holding.position;
    std::string text =
        holding.trade ? trade_terms_text(*holding.trade) : plain_terms_text(position);
    text += fmt::format("{} {} to expiry, quantity {}", significant(position.maturity, 6),
                        position.maturity == 1 ? "year" : "years", position.quantity);
    return position.multiplier == 1 ? text : fmt::format("{} x {}", text, position.multiplier);
}

// What came from a curve or a surface has more digits than anyone would type.
Position to_six_digits(Position position) {
    const auto shortened = [](double value) {
        return parse_number(fmt::format("{:.6g}", value)).value_or(value);
    };
    position.rate = shortened(position.rate);
    position.vol = shortened(position.vol);
    if (position.foreign_rate) position.foreign_rate = shortened(*position.foreign_rate);
    return position;
}

std::string one_asset_text(const Position& position) {
    std::string text = fmt::format("{}: spot {}", name_of(position.model), position.spot);
    if (position.model == Model::bachelier) {
        text += fmt::format(", absolute vol {}", position.vol);
    } else if (is_used(Field::vol, position) && !std::isnan(position.vol)) {
        text += ", vol " + as_percent(position.vol);
    }
    text += ", rate " + as_percent(position.rate);
    if (position.dividend != 0) text += ", dividend " + as_percent(position.dividend);
    if (position.foreign_rate) text += ", foreign rate " + as_percent(*position.foreign_rate);
    if (is_used(Field::v0, position)) {
        text += fmt::format(", v0 {}, kappa {}, theta {}, xi {}, rho {}", position.v0,
                            position.kappa, position.theta, position.xi, position.rho);
    }
    if (is_used(Field::jump_intensity, position)) {
        text += fmt::format(", jump intensity {}, mean {} and vol {}", position.jump_intensity,
                            position.jump_mean, position.jump_vol);
    }
    return text;
}

std::string model_text(const Holding& holding, const TermsUsed* used) {
    const Position position =
        holding.trade ? to_six_digits(as_priced(holding.position, used)) : holding.position;
    if (!holding.trade) {
        const std::uint64_t steps = std::uint64_t{steps_of(position)} * substeps_of(position);
        return one_asset_text(position) + (steps > 1 ? ", " + counted(steps, "step") : "");
    }
    const Trade& trade = *holding.trade;
    std::string text =
        trade.underlyings.empty()
            ? one_asset_text(position)
            : fmt::format("{}: rate {}", name_of(position.model), as_percent(position.rate));
    if (!trade.underlying.empty() || trade.linear_type) {
        text += ", forward " + significant(forward_used(position, used), 6);
    }
    if (trade.dividend_model)
        text += fmt::format(", dividend model {}", name_of(*trade.dividend_model));
    if (const auto correlation = holding.market->correlation;
        correlation && trade.underlyings.size() > 1) {
        text += fmt::format(", correlation {}", *correlation);
    }
    return trade.substeps ? text + ", " + counted(*trade.substeps, "step") + " a date" : text;
}

// The standard error that the mean payoff would have over independent paths. It sets the digits of
// a figure that has no error of its own.
std::optional<double> plain_error(const Result& result) {
    return times(1 / std::sqrt(static_cast<double>(result.paths)), result.payoff.stdev);
}

// A closed form gets `digits` digits, or as many as the simulated figure beside it if that has
// more.
std::string closed_form_text(double value, int digits, std::optional<double> error) {
    const std::string beside = rounded(value, error);
    const std::string alone = significant(value, digits);
    return beside.size() > alone.size() ? beside : alone;
}

std::string meaning_of_loss(const Position& position) {
    const std::string premium =
        position.premium ? fmt::format("{} a unit", *position.premium) : "the simulated price";
    return position.quantity < 0
               ? fmt::format(
                     "The loss is the discounted payoff that you owe, less the premium that "
                     "you received ({}). A negative loss is a gain.",
                     premium)
               : fmt::format(
                     "The loss is the premium that you paid ({}), less the discounted payoff "
                     "that you get. A negative loss is a gain.",
                     premium);
}

}  // namespace

PriceHeading price_heading(const PricedPosition& priced) {
    const Holding& holding = priced.holding;
    const Position& position = holding.position;
    const Trade* const trade = holding.trade.get();
    const std::string on = trade != nullptr && !trade->underlyings.empty()
                               ? underlyings_text(*trade)
                               : holding.underlying;
    return {.title = fmt::format("{}{}{} {}{}{}", holding.id, holding.id.empty() ? "" : ": ",
                                 position.quantity < 0 ? "Written" : "Long",
                                 kind_of(position, trade), on.empty() ? "" : " on ", on),
            .terms = terms_text(holding),
            .model = model_text(holding, priced.used)};
}

PriceFigures price_figures(const Result& result) {
    if (is_formula_alone(result)) return {.price = {figure_text(result, result.price, {})}};
    const auto error = result.std_error;
    PriceFigures figures{.price = {rounded(result.price, error)},
                         .no_path_paid = result.payoff.min == 0 && result.payoff.max == 0 &&
                                         result.closed_form != 0};
    if (!figures.no_path_paid) {
        if (error) figures.price.std_error = rounded(*error, error);
        if (result.price_interval) figures.price.interval = from_to(*result.price_interval, error);
    }
    if (result.closed_form) figures.closed_form = closed_form_text(*result.closed_form, 8, error);
    if (result.z_score) figures.z_score = fmt::format("z-score {:+.2f}", *result.z_score);
    // A fitted policy is never quite the best, so with enough paths any z-score would look grave.
    const bool is_fitted = result.exercise && result.exercise->training_paths > 0;
    if (is_fitted && result.closed_form > std::max(result.price, 0.0)) {
        const double shortfall = 1 - result.price / result.closed_form.value_or(1);
        figures.z_score = fmt::format("the price, a lower bound, is {}% below it",
                                      significant(100 * shortfall, 2));
    }
    return figures;
}

Tails price_tails(const PricedPosition& priced) {
    const auto& [holding, settings, result, used] = priced;
    const bool independent = settings.generator != Generator::sobol && !settings.antithetic;
    Tails tails{.no_interval = independent ? "too few paths" : ""};
    if (!independent) {
        tails.notes.emplace_back(
            "These paths are not independent, so the tails have no intervals.");
    }

    // Paths that pay nothing all have the same loss, so a quantile among them is just the premium.
    const bool written = holding.position.quantity < 0;
    const double worthless = written ? result.loss.min : result.loss.max;
    std::vector<std::string> tied;
    for (const Tail& tail : result.tails) {
        tails.figures.push_back(
            tail_figures(tail, rounded, times(units_of(holding.position), plain_error(result))));
        if (result.payoff.min == 0 && result.loss.min < result.loss.max && tail.var == worthless) {
            tied.push_back(as_percent(tail.confidence));
        }
    }
    if (!tied.empty()) {
        // A contract may pay less than nothing on a path that was not drawn.
        const std::string both =
            holding.trade ? "VaR and shortfall both equal the premium"
                          : "VaR and shortfall both equal the premium, the most that you can lose";
        tails.notes.push_back(fmt::format(
            "At {} the quantile falls among the paths that expire worthless, which all tie: {}.",
            fmt::join(tied, " and "), written ? "VaR is a gain of the whole premium" : both));
    }
    return tails;
}

TextTable greek_table(const PricedPosition& priced) {
    const auto& greeks = priced.result.greeks;
    if (!greeks) return {};
    const bool is_formula = is_formula_alone(priced.result);
    std::vector<TextRow> rows{
        {"Per unit"}, {is_formula ? "Formula" : "Simulated"}, {"+/-"}, {"Closed form"}};
    for (const NamedGreek& named : named_greeks) {
        const auto& [value, error, closed_form] = *greeks.*named.member;
        rows[0].emplace_back(named.name);
        rows[1].push_back(figure_text(priced.result, value, error));
        rows[2].push_back(error ? rounded(*error, error) : "-");
        rows[3].push_back(closed_form ? closed_form_text(*closed_form, 6, error) : "-");
    }
    if (!greeks->delta.closed_form) rows.pop_back();
    if (is_formula) rows.resize(2);
    const bool is_heston = priced.holding.position.model == Model::heston;
    TextTable table{
        .rows = std::move(rows),
        .notes = {fmt::format("Vega and rho are per 1.00 of {} and rate, theta per year.",
                              is_heston ? "sqrt(v0)" : "vol")}};
    if (!greeks->by_underlying.empty()) {
        table.notes.emplace_back("Delta, gamma and vega are sums over the underlyings.");
    }
    return table;
}

TextTable statistics_table(const PricedPosition& priced) {
    const auto& [holding, settings, result, used] = priced;
    const PayoffStatistics& payoff = result.payoff;
    const double units = units_of(holding.position);
    // An extreme is one path's value, so it is far less precise than the mean. The exception is a
    // path that paid nothing, whose loss is the premium.
    const auto rough = times(0.1, payoff.stdev);
    const auto least_paid = times(units, payoff.min == 0 ? result.std_error : rough);
    const auto most_paid = times(units, rough);
    const auto mean_error = settings.control_variate ? plain_error(result) : result.std_error;
    TextTable table{
        .rows = {{"", "min", "mean", "max", "stdev"},
                 {"Payoff per unit", rounded(payoff.min, rough), rounded(payoff.mean, mean_error),
                  rounded(payoff.max, rough),
                  payoff.stdev ? rounded(*payoff.stdev, plain_error(result)) : "-"},
                 {"Position's loss", rounded(result.loss.min, units < 0 ? least_paid : most_paid),
                  rounded(result.loss.mean, times(units, mean_error)),
                  rounded(result.loss.max, units < 0 ? most_paid : least_paid)}}};
    if (settings.control_variate) {
        table.notes.emplace_back("The control variate adjusts the price, and not these payoffs.");
    }
    table.notes.push_back(meaning_of_loss(holding.position));
    return table;
}

std::vector<double> losses_of(const PricedPosition& priced, std::span<const double> payoffs) {
    const Position& position = priced.holding.position;
    const double premium = position.premium.value_or(priced.result.price);
    std::vector<double> losses;
    for (const double payoff : payoffs) losses.push_back(units_of(position) * (premium - payoff));
    return losses;
}

}  // namespace optmc::io
