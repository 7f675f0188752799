// Reads each element of some arrays as one holding.
#include "bindings/elements.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "commands/holding.hpp"
#include "io/text/numbers.hpp"
#include "io/trades/assets.hpp"

namespace optmc::bindings {
namespace {

using io::Field;

// A column holds NaN as an empty cell.
std::string_view text_in(const io::InputColumn& cells, std::size_t element) {
    const std::string_view text = cells.cell(element).text;
    return text.empty() ? "nan" : text;
}

// The other choices decide which terms a position uses.
bool leaves_needs_alone(const FieldArray& array) {
    return io::index_of(array.field) < io::term_count &&
           (array.field == Field::type || io::info(array.field).domain.kind != io::Kind::choice);
}

}  // namespace

bool may_be_array(Field field) {
    const io::FieldInfo& row = io::info(field);
    return (row.group == io::Group::position || row.group == io::Group::trade) &&
           row.domain.kind != io::Kind::list && !commands::names_file(field) &&
           field != Field::term && field != Field::valuation_date;
}

std::size_t Arrays::size() const {
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

std::string Arrays::name_of(std::size_t element) const {
    std::vector<std::size_t> index(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0; element /= shape[axis]) {
        index[axis] = element % shape[axis];
    }
    return fmt::format("index [{}]", fmt::join(index, ", "));
}

InputError Arrays::placed(const InputError& error, std::size_t element) const {
    Diagnostic fault = error.diagnostic();
    if (!shape.empty()) io::append(fault.message, fmt::format(" (at {})", name_of(element)));
    return InputError{std::move(fault)};
}

void ElementWarnings::add(std::span<const Diagnostic> warnings, std::size_t element) {
    for (const Diagnostic& warning : warnings) {
        const auto kind = std::ranges::find_if(kinds_, [&](const Kind& known) {
            return known.warning.code == warning.code && known.warning.field == warning.field &&
                   (known.first != element || known.warning.message.text == warning.message.text);
        });
        if (kind == kinds_.end()) {
            kinds_.push_back({warning, element, element});
        } else if (std::exchange(kind->last, element) != element) {
            ++kind->elements;
        }
    }
}

std::vector<Diagnostic> ElementWarnings::placed(const Arrays& arrays) const {
    std::vector<Diagnostic> warnings;
    for (const Kind& kind : kinds_) {
        Message& message = warnings.emplace_back(kind.warning).message;
        if (arrays.shape.empty()) continue;
        const std::string more =
            kind.elements == 1 ? ""
                               : fmt::format(", and {} more", io::with_commas(kind.elements - 1));
        io::append(message, fmt::format(" (at {}{})", arrays.name_of(kind.first), more));
    }
    return warnings;
}

Elements::Elements(commands::Request request, const Arrays& arrays, io::Purpose purpose,
                   io::Diagnostics& diagnostics)
    : arrays_(&arrays),
      purpose_(purpose),
      request_(std::move(request)),
      market_(commands::read_market_of_holding(request_, diagnostics)) {
    for (const FieldArray& array : arrays.fields) {
        // Such an array could be taken for a list by underlying.
        if (request_.inputs().has(Field::underlyings) &&
            io::index_of(array.field) < io::term_count &&
            io::asset_terms[io::index_of(array.field)]) {
            io::refuse(io::codes::conflict, array.field,
                       "an array is not allowed beside underlyings: use one value for them all, or "
                       "give each its own in the market");
        }
    }
}

io::Holding Elements::holding(std::size_t element) {
    try {
        io::Diagnostics diagnostics;
        io::Holding holding = shared_ ? read_from_shared(*shared_, element, diagnostics)
                                      : read_in_full(element, diagnostics);
        warnings_.add(diagnostics.warnings, element);
        return holding;
    } catch (const InputError& error) {
        throw arrays_->placed(error, element);
    }
}

io::Holding Elements::read_in_full(std::size_t element, io::Diagnostics& diagnostics) {
    for (const auto& [field, cells] : arrays_->fields) {
        const auto number = cells.number(element);
        number ? request_.set_number(field, *number)
               : request_.set_text(field, std::string{text_in(cells, element)});
    }
    io::Holding holding = commands::read_holding(request_, market_, diagnostics, purpose_);
    share_terms_of(holding);
    return holding;
}

void Elements::share_terms_of(const io::Holding& holding) {
    const io::Inputs& inputs = request_.inputs();
    if (holding.trade || inputs.has(Field::market) || market_.has_pricing_tables() ||
        !std::ranges::all_of(arrays_->fields, leaves_needs_alone)) {
        return;
    }
    io::Diagnostics already_reported;
    SharedTerms shared{io::read_terms(inputs, already_reported), {}, {}, holding};
    if (purpose_ == io::Purpose::implied_vol)
        shared.terms.set(Field::vol, io::Annual{io::stand_in_vol});
    shared.needs = io::needs_of(shared.terms, io::usable_terms(shared.terms));
    for (const FieldArray& array : arrays_->fields) {
        shared.units.push_back(inputs.get<io::Unit>(io::unit_setting(array.field)));
    }
    shared_ = std::move(shared);
}

io::Holding Elements::read_from_shared(SharedTerms& shared, std::size_t element,
                                       io::Diagnostics& diagnostics) const {
    auto unit = shared.units.begin();
    for (const auto& [field, cells] : arrays_->fields) {
        const auto number = cells.number(element);
        const io::Value value = number ? io::number_value(field, *number, *unit)
                                       : io::parse_value(field, text_in(cells, element), *unit);
        if (const auto* const annual = std::get_if<io::Annual>(&value)) {
            io::check_unit(field, *annual, diagnostics,
                           field == Field::vol ? shared.labels.position.model : Position{}.model);
        }
        shared.terms.set(field, value);
        ++unit;
    }
    io::Holding holding = io::to_holding(shared.terms, shared.needs);
    validate(holding.position);
    holding.id = shared.labels.id;
    holding.underlying = shared.labels.underlying;
    holding.currency = shared.labels.currency;
    return holding;
}

}  // namespace optmc::bindings
