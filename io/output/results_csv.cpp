// A position's result as a row of CSV.
#include <fmt/format.h>

#include <cstddef>
#include <utility>

#include "io/output/results.hpp"
#include "io/text/numbers.hpp"

namespace optmc::io {

double position_value(const Position& position, const Valuation& valuation) {
    return 0 + position.quantity * position.multiplier * valuation.price;  // never -0
}

double position_greek(const Position& position, const Greeks& greeks, const NamedGreek& named) {
    return 0 +
           position.quantity * position.multiplier * (greeks.*named.member).value / named.divisor;
}

Record to_record(const Holding& holding, const Settings& settings, const Valuation& valuation) {
    Record record;
    record.reserve(32);
    record.push_back({"id", holding.id});
    record.push_back({"underlying", holding.underlying});
    const auto figure = [&](std::string_view name, Cell cell) {
        record.push_back({std::string{name}, has_figures(valuation) ? std::move(cell) : Cell{}});
    };

    figure("price", valuation.price);
    figure("std_error", cell_of(valuation.std_error));
    figure("closed_form", cell_of(valuation.closed_form));
    figure("position_value", position_value(holding.position, valuation));
    figure("loss_min", valuation.loss.min);
    figure("loss_max", valuation.loss.max);
    figure("loss_mean", valuation.loss.mean);
    for (std::size_t i = 0; i < settings.confidence.size(); ++i) {
        const double percent = move_point(settings.confidence[i], 2);
        const bool known = i < valuation.tails.size();
        figure(fmt::format("var_{}", percent), known ? valuation.tails[i].var : Cell{});
        figure(fmt::format("es_{}", percent), known ? valuation.tails[i].es : Cell{});
    }
    record.push_back({"paths", valuation.paths});
    figure("digest", valuation.paths > 0 ? format_digest(valuation.digest) : Cell{});
    record.push_back({"warnings", fmt::to_string(fmt::join(valuation.warnings, " | "))});
    record.push_back({"error", {}});
    if (settings.greeks) {
        const Greeks greeks = valuation.greeks.value_or(Greeks{});
        for (const NamedGreek& named : named_greeks) {
            const Greek& greek = greeks.*named.member;
            figure(named.name, greek.value);
            figure(fmt::format("{}_std_error", named.name), cell_of(greek.std_error));
        }
        for (const NamedGreek& named : named_greeks) {
            figure(named.position_column, position_greek(holding.position, greeks, named));
        }
    }
    record.push_back({"complete", valuation.complete});
    return record;
}

}  // namespace optmc::io
