// The figures of early exercise, for people.
#include "io/report/exercise.hpp"

#include <fmt/format.h>

#include <optional>
#include <set>

#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"

namespace optmc::io {
namespace {

constexpr std::string_view of_stand_in_dates =
    "A simulated American is exercised only on dates that stand in for any time, so the bounds "
    "are those of the value on these dates, which is at most the American's.";

Figure bound_figure(std::optional<double> value, std::optional<double> error) {
    if (!value) return {};
    return {rounded(*value, error), error ? rounded(*error, error) : ""};
}

std::string meaning_under(Rights rights) {
    switch (rights) {
        case Rights::holder:
            return "With the holder's right to exercise, the price is a lower bound, as the fitted "
                   "policy may fall short of the best.";
        case Rights::issuer:
            return "With the issuer's right to redeem, the price is an upper bound, as the "
                   "issuer's fitted policy may fall short of the best.";
        default:
            return "With both the holder's and the issuer's right, the price is neither a lower "
                   "nor an upper bound, as either fitted policy may fall short of the best.";
    }
}

}  // namespace

ExerciseFigures exercise_figures(const Valuation& valuation) {
    if (!valuation.exercise) return {};
    const EarlyExercise& early = *valuation.exercise;
    const Figure price = bound_figure(valuation.price, valuation.std_error);
    return {.chance = significant(100 * early.probability, 3) + '%',
            .mean_time = early.mean_time ? significant(*early.mean_time, 3) : "",
            .lower = early.rights == Rights::holder
                         ? price
                         : bound_figure(early.lower_bound, early.lower_std_error),
            .upper = early.rights == Rights::issuer
                         ? price
                         : bound_figure(early.upper_bound, early.upper_std_error)};
}

std::string meaning_of_price(const PricedPosition& priced) {
    const std::optional<EarlyExercise>& early = priced.result.exercise;
    if (!early) return {};
    if (early->training_paths == 0)
        return "Ending early can never pay here, so no policy was fitted.";
    std::string text = meaning_under(early->rights);
    if (priced.holding.position.exercise == Exercise::american)
        text.append(" ").append(of_stand_in_dates);
    return text + fmt::format(" The fit took {}.", counted(early->training_paths, "other path"));
}

TextTable exercise_table(const PricedBook& priced, std::span<const std::size_t> entries) {
    using enum TextTable::Content;
    TextTable table{.rows = {{"id", "underlying", "right", "ends early", "mean years",
                              "lower bound", "upper bound"}},
                    .contents = {name, name, words}};
    const auto or_dash = [](const std::string& text) { return text.empty() ? "-" : text; };
    for (const std::size_t entry : entries) {
        const PositionRow row = priced.row(entry);
        if (!row.valuation.exercise) continue;
        const ExerciseFigures figures = exercise_figures(row.valuation);
        table.rows.push_back({name_of_entry(priced, entry), std::string{row.underlying},
                              std::string{name_of_rights(row.valuation.exercise->rights)},
                              figures.chance, or_dash(figures.mean_time),
                              or_dash(figures.lower.with_error()),
                              or_dash(figures.upper.with_error())});
    }
    return table;
}

std::vector<std::string> meanings_of_prices(const PricedBook& priced) {
    std::set<Rights> kinds;
    bool has_american = false;
    for (const std::size_t entry : priced.good_entries()) {
        const PositionRow row = priced.row(entry);
        if (!row.valuation.exercise) continue;
        kinds.insert(row.valuation.exercise->rights);
        has_american = has_american || row.position.exercise == Exercise::american;
    }
    std::vector<std::string> meanings;
    meanings.reserve(kinds.size() + 1);
    for (const Rights rights : kinds) meanings.push_back(meaning_under(rights));
    if (has_american) meanings.emplace_back(of_stand_in_dates);
    return meanings;
}

}  // namespace optmc::io
