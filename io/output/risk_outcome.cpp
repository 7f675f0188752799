// The summaries of a book's risk that tables and reports show.
#include "io/output/risk_outcome.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

void add_to_part(RiskPart& sum, const RiskPart& part) {
    sum.value += part.value;
    sum.es.resize(part.es.size());
    for (std::size_t tail = 0; tail < part.es.size(); ++tail) {
        sum.es[tail] += part.es[tail];
    }
}

template <class PartAt>
std::vector<RiskPart> main_parts(std::span<const double> weights, std::size_t most,
                                 std::string_view noun, const PartAt& part_at) {
    std::vector<RiskPart> parts;
    std::vector<bool> listed(weights.size());
    for (const std::size_t place :
         largest_in_size(weights, weights.size() > most ? most - 1 : most)) {
        parts.push_back(part_at(place));
        listed[place] = true;
    }
    if (parts.size() < weights.size()) {
        RiskPart rest{.name =
                          counted(weights.size() - parts.size(), fmt::format("other {}", noun))};
        for (std::size_t place = 0; place < weights.size(); ++place) {
            if (!listed[place]) {
                add_to_part(rest, part_at(place));
            }
        }
        parts.push_back(std::move(rest));
    }
    return parts;
}

std::string name_or_unnamed(const std::string& underlying) {
    return underlying.empty() ? "(unnamed)" : underlying;
}

}  // namespace

std::optional<Window> window_of(const RiskJob& job, std::uint64_t scenario) {
    if (!job.is_historical()) {
        return std::nullopt;
    }
    return Window{job.dates.at(scenario), job.dates.at(scenario + job.request.horizon_days)};
}

std::vector<std::size_t> largest_in_size(std::span<const double> values, std::size_t most) {
    std::vector<std::size_t> places(values.size());
    std::iota(places.begin(), places.end(), 0);
    const auto end = places.begin() + static_cast<std::ptrdiff_t>(std::min(most, places.size()));
    std::ranges::nth_element(places, end, {}, [&](std::size_t place) {
        return std::pair{-std::abs(values[place]), place};
    });
    places.erase(end, places.end());
    std::ranges::sort(places, {}, [&](std::size_t place) {
        return std::pair{-values[place], place};
    });
    return places;
}

std::vector<std::vector<std::string>> contribution_rows(std::string_view noun,
                                                        std::span<const RiskPart> parts,
                                                        std::span<const RiskTail> tails) {
    tails = tails.first(parts.empty() ? 0 : parts[0].es.size());
    const bool has_shares = !tails.empty() && tails[0].es > 0;
    std::vector<std::vector<std::string>> rows{{std::string{noun}, "value"}};
    for (const RiskTail& tail : tails) {
        rows[0].push_back("ES " + as_percent(tail.confidence));
    }
    if (has_shares) {
        rows[0].push_back(tails.size() == 1 ? "share"
                                            : "share at " + as_percent(tails[0].confidence));
    }
    for (const RiskPart& part : parts) {
        auto& row = rows.emplace_back(std::vector{part.name, money(part.value)});
        for (std::size_t tail = 0; tail < tails.size(); ++tail) {
            row.push_back(money(part.es[tail], tails[tail].es_std_error));
        }
        if (has_shares) {
            row.push_back(fmt::format("{:.1f}%", 100 * part.es[0] / tails[0].es));
        }
    }
    return rows;
}

std::vector<std::size_t> factors_in_use(const Factors& moves, const RiskResult& result) {
    std::map<std::string_view, std::size_t> by_name;
    for (std::size_t place = 0; place < moves.factors.size(); ++place) {
        by_name.emplace(moves.factors[place].underlying, place);
    }
    std::vector<std::size_t> places;
    places.reserve(result.underlyings.size());
    for (const std::string& name : result.underlyings) {
        places.push_back(by_name.at(name));
    }
    return places;
}

RiskPart RiskOutcome::position(std::size_t entry) const {
    RiskPart part{job.entries[entry].id, job.entries[entry].underlying,
                  result.position_values[entry]};
    for (std::size_t tail = 0; has_contributions() && tail < result.tails.size(); ++tail) {
        part.es.push_back(result.tails[tail].contributions[entry]);
    }
    return part;
}

std::vector<RiskPart> RiskOutcome::underlyings() const {
    std::map<std::string_view, double> values;
    for (std::size_t entry = 0; entry < job.entries.size(); ++entry) {
        values[job.entries[entry].underlying] += result.position_values[entry];
    }
    std::vector<RiskPart> parts;
    for (std::size_t place = 0; place < result.underlyings.size(); ++place) {
        const std::string& name = result.underlyings[place];
        RiskPart& part = parts.emplace_back(RiskPart{.name = name, .value = values[name]});
        for (std::size_t tail = 0; has_contributions() && tail < result.tails.size(); ++tail) {
            part.es.push_back(result.tails[tail].underlying_contributions[place]);
        }
    }
    return parts;
}

std::vector<RiskPart> RiskOutcome::main_positions(std::size_t most) const {
    return main_parts(has_contributions() ? result.tails[0].contributions : result.position_values,
                      most, "position", [&](std::size_t entry) { return position(entry); });
}

std::vector<RiskPart> RiskOutcome::main_underlyings(std::size_t most) const {
    std::vector<RiskPart> all = underlyings();
    std::vector<double> weights;
    for (RiskPart& part : all) {
        part.name = name_or_unnamed(part.name);
        weights.push_back(part.es.empty() ? part.value : part.es[0]);
    }
    return main_parts(weights, most, "underlying", [&](std::size_t place) { return all[place]; });
}

std::string RiskOutcome::describe_book() const {
    return fmt::format("{} on {}", counted(job.entries.size(), "position"),
                       counted(result.underlyings.size(), "underlying"));
}

std::string RiskOutcome::describe_moves() const {
    const std::string loss = "Loss over " + counted(job.request.horizon_days, "trading day");
    if (job.source == Field::factor_vol) {
        return fmt::format("{}, simulated at a vol of {}", loss,
                           as_percent(std::get<Factors>(job.request.moves).factors[0].vol));
    }
    if (job.source == Field::factors) {
        return fmt::format("{}, simulated from {}", loss, job.source_name);
    }
    return fmt::format(
        "{}, {} {} ({} to {})", loss,
        job.is_historical() ? "replayed from" : "simulated with the vols and correlations of",
        job.source_name, format_date(job.dates.front()), format_date(job.dates.back()));
}

std::string RiskOutcome::describe(const Scenario& scenario) const {
    const auto window = window_of(job, scenario.number);
    if (!window) {
        return with_commas(scenario.number);
    }
    return (job.request.horizon_days == 1 ? "" : format_date(window->start) + " to ") +
           format_date(window->end);
}

std::string RiskOutcome::largest_moves(const Scenario& scenario, std::size_t most) const {
    std::vector<std::size_t> places = largest_in_size(scenario.moves, most);
    std::ranges::sort(places);
    std::string text;
    for (const std::size_t place : places) {
        const std::string& name = result.underlyings[place];
        text += fmt::format("{}{}{}{:+.1f}%", text.empty() ? "" : ", ", name,
                            name.empty() ? "" : " ", 100 * scenario.moves[place]);
    }
    return text;
}

}  // namespace optmc::io
