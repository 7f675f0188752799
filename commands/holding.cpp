// Reads the market and then the holding, and validates them together.
#include "commands/holding.hpp"

#include <algorithm>
#include <array>

#include "commands/market.hpp"
#include "io/trades/assets.hpp"

namespace optmc::commands {

std::vector<io::Field> holding_fields() {
    using io::Group;
    return io::fields_in(std::array{Group::position, Group::trade, Group::market, Group::units});
}

io::Market read_market_of_holding(const Request& request, io::Diagnostics& diagnostics) {
    const io::Inputs& inputs = request.inputs();
    refuse_shared_standard_input(inputs);
    const auto is_given = [&](io::Field field) { return is_table(field) && inputs.has(field); };
    if (inputs.has(io::Field::sheet) && std::ranges::none_of(all_fields(), is_given)) {
        io::refuse(io::codes::unused, io::Field::sheet,
                   "would not be used: it goes only with a workbook");
    }
    io::Diagnostics repeated;  // reading the holding gives these again
    const io::BookOptions options{
        .terms = io::read_terms(inputs, repeated),
        .conventions = {.decimal = inputs.get<io::DecimalMark>(io::Field::decimal),
                        .date_order = inputs.get<io::DateOrder>(io::Field::date_order)},
        .vol_unit = inputs.get<io::Unit>(io::Field::vol_unit),
        .rate_unit = inputs.get<io::Unit>(io::Field::rate_unit)};
    return read_market(request, options, diagnostics);
}

io::Holding read_holding(const Request& request, const io::Market& market,
                         io::Diagnostics& diagnostics, io::Purpose purpose) {
    io::Holding holding = io::read_holding(request.inputs(), diagnostics, market, purpose);
    warn_of_unused_tables(request, market, std::span{&holding.underlying, 1},
                          std::span{&holding.trade, 1}, diagnostics);
    try {
        holding.trade ? validate(*holding.trade, *holding.market) : validate(holding.position);
    } catch (const InputError& error) {
        throw io::with_market_file(error, market);
    }
    return holding;
}

io::Holding read_holding(const Request& request, io::Diagnostics& diagnostics) {
    return read_holding(request, read_market_of_holding(request, diagnostics), diagnostics,
                        io::Purpose::price);
}

io::Holding read_holding_for_paths(const Request& request, io::Diagnostics& diagnostics) {
    return read_holding(request, read_market_of_holding(request, diagnostics), diagnostics,
                        io::Purpose::paths);
}

}  // namespace optmc::commands
