// Prices and implied vols by formula, for each element of some arrays.
#include "bindings/formulas.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "bindings/call.hpp"
#include "commands/holding.hpp"
#include "io/text/numbers.hpp"
#include "pricing/analytic/closed_form.hpp"
#include "pricing/analytic/implied.hpp"
#include "pricing/trades/formula.hpp"

namespace optmc::bindings {
namespace {

using io::Field;

constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

using Formula = std::function<std::optional<double>(const io::Holding&, std::size_t element)>;

std::vector<double> by_formula(const commands::Request& request, const Arrays& arrays,
                               io::Purpose purpose, io::Diagnostics& diagnostics, const Poll& poll,
                               const Formula& formula) {
    constexpr std::size_t elements_between_polls = 256;
    Elements elements{request, arrays, purpose, diagnostics};
    std::vector<double> figures(arrays.size());
    for (std::size_t element = 0; element < figures.size(); ++element) {
        if ((element + 1) % elements_between_polls == 0) poll();
        figures[element] = formula(elements.holding(element), element).value_or(no_figure);
    }
    std::ranges::move(elements.warnings(), std::back_inserter(diagnostics.warnings));
    return figures;
}

double premium_in(const io::InputColumn& cells, const Arrays& arrays, std::size_t element) {
    if (const auto number = cells.number(element)) return *number;
    const std::string_view text = cells.cell(element).text;
    if (text.empty() || text == "inf" || text == "-inf") return no_figure;
    try {
        const auto number = io::parse_number(text);
        return number ? *number : io::number_in(io::parse_value(Field::premium, text));
    } catch (const InputError& error) {
        throw arrays.placed(error, element);
    }
}

}  // namespace

std::vector<Field> closed_form_fields() {
    return commands::holding_fields();
}

std::vector<Field> implied_vol_fields() {
    std::vector<Field> fields = commands::holding_fields();
    std::erase(fields, Field::vol);
    return fields;
}

std::vector<double> closed_forms(const commands::Request& request, const Arrays& arrays,
                                 io::Diagnostics& diagnostics, const Poll& poll) {
    refuse_other_fields("closed_form", closed_form_fields(), request.inputs());
    return by_formula(request, arrays, io::Purpose::price, diagnostics, poll,
                      [](const io::Holding& holding, std::size_t /*element*/) {
                          if (!holding.trade) return closed_form_price(holding.position);
                          const auto figures =
                              formula_of(*holding.trade, MarketIndex{*holding.market}, false);
                          return figures ? std::optional{figures->price} : std::nullopt;
                      });
}

std::vector<double> implied_vols(commands::Request request, Arrays arrays,
                                 io::Diagnostics& diagnostics, const Poll& poll) {
    refuse_other_fields("implied_vol", implied_vol_fields(), request.inputs());
    const auto given = std::ranges::find(arrays.fields, Field::premium, &FieldArray::field);
    if (given == arrays.fields.end()) {
        io::refuse(io::codes::missing, Field::premium, "missing: give the price of one unit");
    }
    const io::InputColumn premiums = std::move(given->cells);
    arrays.fields.erase(given);
    request.set_text(Field::vols, std::nullopt);  // so that one market serves this call and others
    return by_formula(
        request, arrays, io::Purpose::implied_vol, diagnostics, poll,
        [&](const io::Holding& holding, std::size_t element) {
            const double premium = premium_in(premiums, arrays, element);
            return holding.trade
                       ? implied_vol_of(*holding.trade, MarketIndex{*holding.market}, premium).vol
                       : implied_vol(holding.position, premium).vol;
        });
}

}  // namespace optmc::bindings
