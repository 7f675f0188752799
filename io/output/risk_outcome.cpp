// A book's risk together with the job that it answers.
#include "io/output/risk_outcome.hpp"

#include <map>
#include <string_view>

#include "pricing/risk/exposure.hpp"

namespace optmc::io {

std::optional<Window> window_of(const RiskJob& job, std::uint64_t scenario) {
    if (!job.is_historical()) return std::nullopt;
    return Window{job.dates.at(scenario), job.dates.at(scenario + job.request.horizon_days)};
}

void RiskPart::add(const RiskPart& other) {
    value += other.value;
    es.resize(other.es.size());
    for (std::size_t tail = 0; tail < es.size(); ++tail) es[tail] += other.es[tail];
}

RiskOutcome::RiskOutcome(const Book& rows, const RiskJob& asked, const Settings& used,
                         const RiskResult& found)
    : book(rows),
      job(asked),
      settings(used),
      result(found),
      groups(book),
      rows_(good_rows_of(book)) {
    const auto* const moves = std::get_if<Factors>(&job.request.moves);
    if (moves == nullptr) return;
    std::map<std::string_view, std::size_t> by_name;
    for (std::size_t i = 0; i < moves->factors.size(); ++i) {
        by_name.emplace(moves->factors[i].underlying, i);
    }
    for (const std::string& name : result.underlyings) factors_in_use_.push_back(by_name.at(name));
    for (const std::string& name : job.moving_vols)
        factors_in_use_.push_back(by_name.at(vol_factor_of(name)));
}

RiskPart RiskOutcome::position(std::size_t entry) const {
    RiskPart part{job.entries[entry].id, job.entries[entry].underlying,
                  result.position_values[entry]};
    part.entry = entry;
    for (std::size_t tail = 0; has_contributions() && tail < result.tails.size(); ++tail) {
        part.es.push_back(result.tails[tail].contributions[entry]);
    }
    return part;
}

std::vector<RiskPart> RiskOutcome::underlyings() const {
    std::map<std::string_view, double> values;
    for (std::size_t entry = 0; entry < job.entries.size(); ++entry) {
        const std::span<const std::string> names = underlyings_of(job.entries[entry]);
        for (const std::string& name : names)
            values[name] += result.position_values[entry] / static_cast<double>(names.size());
    }
    std::vector<RiskPart> parts;
    for (std::size_t i = 0; i < result.underlyings.size(); ++i) {
        const std::string& name = result.underlyings[i];
        RiskPart& part = parts.emplace_back(RiskPart{name, name, values[name]});
        for (std::size_t tail = 0; has_contributions() && tail < result.tails.size(); ++tail) {
            part.es.push_back(result.tails[tail].underlying_contributions[i]);
        }
    }
    return parts;
}

std::vector<RiskPart> RiskOutcome::by_group() const {
    std::vector<RiskPart> parts(groups.count());
    for (std::size_t entry = 0; !parts.empty() && entry < rows_.size(); ++entry) {
        const std::size_t group = groups.of(rows_[entry]);
        if (parts[group].name.empty()) parts[group] = {.name = groups.name(group), .group = group};
        parts[group].add(position(entry));
    }
    std::erase_if(parts, [](const RiskPart& part) { return part.name.empty(); });
    for (std::size_t i = 0; i < result.group_tails.size(); ++i)
        parts[i].own_tails = result.group_tails[i];
    return parts;
}

}  // namespace optmc::io
