// The result of `optmc price` on one screen.
#include "apps/commands/price_table.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>
#include <vector>

#include "apps/commands/kind_of_option.hpp"
#include "apps/figures.hpp"
#include "apps/histogram.hpp"
#include "apps/layout.hpp"
#include "io/output/results.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"
#include "pricing/position/steps.hpp"
#include "pricing/position/uses.hpp"

namespace optmc::apps {
namespace {

double units_of(const Position& position) {
    return position.quantity * position.multiplier;
}

std::optional<double> times(double factor, std::optional<double> error) {
    return error ? std::optional{std::abs(factor) * *error} : std::nullopt;
}

std::string contract_text(const io::Holding& holding) {
    const Position& position = holding.position;
    std::string text = holding.id.empty() ? "" : io::printable(holding.id) + ": ";
    text += fmt::format("{} {}", position.quantity < 0 ? "Written" : "Long", kind_of(position));
    if (!holding.underlying.empty()) {
        text += " on " + io::printable(holding.underlying);
    }
    const Uses uses = uses_of(position.model, position.payoff);
    if (uses.strike) {
        text += fmt::format(", strike {}", position.strike);
    }
    if (uses.barrier) {
        text += fmt::format(", barrier {}", position.barrier);
    }
    if (has_dates(position.payoff, position.monitoring)) {
        text += fmt::format(", {} {}", uses.monitoring ? "watched on" : "averaged over",
                            counted(steps_of(position), "date"));
    } else if (uses.monitoring) {
        text += ", watched continuously";
    }
    text += fmt::format(", {} {} to expiry, quantity {}", significant(position.maturity, 6),
                        position.maturity == 1 ? "year" : "years", position.quantity);
    return position.multiplier == 1 ? text : fmt::format("{} x {}", text, position.multiplier);
}

std::string model_text(const Position& position) {
    const Uses uses = uses_of(position.model, position.payoff);
    std::string text = fmt::format("{}: spot {}", name_of(position.model), position.spot);
    if (position.model == Model::bachelier) {
        text += fmt::format(", absolute vol {}", position.vol);
    } else if (uses.vol) {
        text += ", vol " + io::as_percent(position.vol);
    }
    text += ", rate " + io::as_percent(position.rate);
    if (position.dividend != 0) {
        text += ", dividend " + io::as_percent(position.dividend);
    }
    if (position.foreign_rate) {
        text += ", foreign rate " + io::as_percent(*position.foreign_rate);
    }
    if (uses.variance) {
        text += fmt::format(", v0 {}, kappa {}, theta {}, xi {}, rho {}", position.v0,
                            position.kappa, position.theta, position.xi, position.rho);
    }
    if (uses.jumps) {
        text += fmt::format(", jump intensity {}, mean {} and vol {}", position.jump_intensity,
                            position.jump_mean, position.jump_vol);
    }
    const std::uint64_t steps = std::uint64_t{steps_of(position)} * substeps_of(position);
    return steps > 1 ? text + ", " + counted(steps, "step") : text;
}

// What the error of the raw payoffs' mean would be from independent paths. It sets the digits of a
// figure that has no error of its own.
std::optional<double> plain_error(const Result& result) {
    return times(1 / std::sqrt(static_cast<double>(result.paths)), result.payoff.stdev);
}

// To `digits` digits, or to as many as the simulated figure beside it if that has more.
std::string exact(double value, int digits, std::optional<double> error) {
    const std::string beside = rounded(value, error);
    const std::string alone = significant(value, digits);
    return beside.size() > alone.size() ? beside : alone;
}

std::string price_lines(const Result& result) {
    std::vector<Row> rows{{"Price per unit", with_error(result.price, result.std_error)}};
    if (result.payoff.max == 0 && result.closed_form != 0) {
        rows[0][1] = "0, as no path paid; its error is unknown";
    } else if (result.price_interval) {
        rows.push_back({"95% interval", from_to(*result.price_interval, result.std_error)});
    }
    if (result.closed_form) {
        rows.push_back({"Closed form", exact(*result.closed_form, 8, result.std_error)});
        rows.back()[1] += result.z_score ? fmt::format(" (z-score {:+.2f})", *result.z_score) : "";
    } else {
        rows.push_back({"Closed form", "none"});
    }
    return columns(rows, "<<");
}

std::string greek_lines(const Position& position, const Greeks& greeks) {
    std::vector<Row> rows{{"Per unit"}, {"Simulated"}, {"+/-"}, {"Closed form"}};
    for (const io::NamedGreek& named : io::named_greeks) {
        const Greek& greek = greeks.*named.member;
        const auto error = greek.std_error;
        rows[0].emplace_back(named.name);
        rows[1].push_back(rounded(greek.value, error));
        rows[2].push_back(error ? rounded(*error, error) : "-");
        rows[3].push_back(greek.closed_form ? exact(*greek.closed_form, 6, error) : "-");
    }
    if (!greeks.delta.closed_form) {
        rows.pop_back();
    }
    return columns(rows, "<>>>>>") +
           fmt::format("Vega and rho are per 1.00 of {} and rate, theta per year.\n",
                       position.model == Model::heston ? "sqrt(v0)" : "vol");
}

std::string statistics_lines(const Position& position, const Settings& settings,
                             const Result& result) {
    const PayoffStatistics& payoff = result.payoff;
    const double units = units_of(position);
    // An extreme is one path's value, and is far rougher than the mean, unless that path paid
    // nothing: its loss is then the premium.
    const auto rough = times(0.1, payoff.stdev);
    const auto least_paid = times(units, payoff.min == 0 ? result.std_error : rough);
    const auto most_paid = times(units, rough);
    const auto mean_error = settings.control_variate ? plain_error(result) : result.std_error;
    return columns(
               {{"", "min", "mean", "max", "stdev"},
                {"Payoff per unit", rounded(payoff.min, rough), rounded(payoff.mean, mean_error),
                 rounded(payoff.max, rough),
                 payoff.stdev ? rounded(*payoff.stdev, plain_error(result)) : "-"},
                {"Position's loss", rounded(result.loss.min, units < 0 ? least_paid : most_paid),
                 rounded(result.loss.mean, times(units, mean_error)),
                 rounded(result.loss.max, units < 0 ? most_paid : least_paid)}},
               "<>>>>") +
           (settings.control_variate
                ? "The control variate adjusts the price, and not these payoffs.\n"
                : "");
}

std::string meaning_of_loss(const Position& position) {
    const std::string premium =
        position.premium ? fmt::format("{} a unit", *position.premium) : "the simulated price";
    return paragraph(
        position.quantity < 0
            ? fmt::format("The loss is the discounted payoff that you owe, less the premium that "
                          "you received ({}). A negative loss is a gain.",
                          premium)
            : fmt::format("The loss is the premium that you paid ({}), less the discounted payoff "
                          "that you get. A negative loss is a gain.",
                          premium));
}

// Paths that pay nothing all have the same loss, so a quantile among them is just the premium.
std::string meaning_of_ties(const Position& position, const Result& result) {
    const bool written = position.quantity < 0;
    const double worthless = written ? result.loss.min : result.loss.max;
    std::vector<std::string> levels;
    for (const Tail& tail : result.tails) {
        if (result.payoff.min == 0 && result.loss.min < result.loss.max && tail.var == worthless) {
            levels.push_back(io::as_percent(tail.confidence));
        }
    }
    if (levels.empty()) {
        return {};
    }
    return paragraph(fmt::format(
        "At {} the quantile falls among the paths that expire worthless, which all tie: {}.",
        fmt::join(levels, " and "),
        written ? "VaR is a gain of the whole premium"
                : "VaR and shortfall both equal the premium, the most that you can lose"));
}

std::string tail_lines(const Position& position, const Settings& settings, const Result& result) {
    const bool independent = settings.generator != Generator::sobol && !settings.antithetic;
    const auto rough = times(units_of(position), plain_error(result));
    std::vector<Row> rows{{"Confidence", "Loss quantile (VaR)", independent ? "95% interval" : "",
                           "Expected shortfall"}};
    for (const Tail& tail : result.tails) {
        const auto error = tail.var_interval ? error_of(tail.var_interval) : rough;
        const std::string no_interval = independent ? "too few paths" : "";
        rows.push_back(
            {io::as_percent(tail.confidence), rounded(tail.var, error),
             tail.var_interval ? from_to(*tail.var_interval, error) : no_interval,
             independent ? with_error(tail.es, tail.es_std_error) : rounded(tail.es, rough)});
    }
    return columns(rows, "<>>>") +
           (independent ? ""
                        : "These paths are not independent, so the tails have no intervals.\n") +
           meaning_of_ties(position, result);
}

std::string histogram_lines(const Position& position, const Settings& settings,
                            const Result& result, std::span<const double> payoffs) {
    std::vector<double> losses;
    for (const double payoff : payoffs) {
        losses.push_back(units_of(position) * (position.premium.value_or(result.price) - payoff));
    }
    const std::string bars = histogram(std::move(losses));
    if (bars.empty()) {
        return {};
    }
    return fmt::format("Loss on the first {}{}\n{}", counted(payoffs.size(), "path"),
                       settings.generator == Generator::curand_mt19937 ? " of mt19937" : "", bars);
}

std::string method_of(const Settings& settings) {
    return fmt::format("{}{}{}", name_of(settings.generator),
                       settings.antithetic ? ", antithetic pairs" : "",
                       settings.control_variate ? ", control variate" : "");
}

std::string run_lines(const Settings& settings, const Result& result) {
    const RunInfo& run = result.run;
    const std::string resumed =
        run.resumed_paths == 0
            ? ""
            : fmt::format(" ({} from the checkpoint)", io::with_commas(run.resumed_paths));
    return paragraph(fmt::format("{}{} in {}, {} a second, on {}", counted(result.paths, "path"),
                                 resumed, duration(run.seconds), abbreviated(run.paths_per_second),
                                 hardware_of(run))) +
           paragraph(fmt::format("{}, {} precision, seed {}, digest {}", method_of(settings),
                                 name_of(settings.precision), settings.seed,
                                 io::format_digest(result.digest)));
}

}  // namespace

std::string price_table(const io::Holding& holding, const Settings& settings, const Result& result,
                        std::span<const double> first_payoffs) {
    const Position& position = holding.position;
    std::vector<std::string> sections{paragraph(contract_text(holding)) +
                                      paragraph(model_text(position))};
    if (!result.complete) {
        sections.back() +=
            fmt::format("PARTIAL RESULT: stopped after {}\n", counted(result.paths, "path"));
    }
    if (result.paths > 0) {
        sections.push_back(price_lines(result));
        sections.push_back(result.greeks ? greek_lines(position, *result.greeks) : "");
        sections.push_back(statistics_lines(position, settings, result) +
                           meaning_of_loss(position));
        sections.push_back(result.tails.empty() ? "" : tail_lines(position, settings, result));
        sections.push_back(histogram_lines(position, settings, result, first_payoffs));
        sections.push_back(run_lines(settings, result));
    }
    std::erase(sections, "");
    return fmt::to_string(fmt::join(sections, "\n"));
}

}  // namespace optmc::apps
