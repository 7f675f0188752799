#include "engine/problems/risk_problem.hpp"

#include <fmt/format.h>

#include "engine/risk/attribution.hpp"
#include "engine/serial/bytes.hpp"
#include "engine/serial/checksum.hpp"
#include "optmc/names.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

std::size_t groups_in(const RiskRequest& request) {
    return request.groups.empty() ? 0 : std::size_t{std::ranges::max(request.groups)} + 1;
}

// In that of one formula.
double cost_of(const RiskPlan& plan, const Leg& leg) {
    if (leg.kind != Leg::proxy) return leg.kind < Leg::table ? 1 : 5;
    const double* const numbers = &plan.tables()[leg.first];
    return numbers[Proxy::bands] * (4 + numbers[Proxy::inputs] / 4);
}

void write_legs(const RiskPlan& plan, ByteWriter& out) {
    for (Leg leg : plan.legs) {
        transfer(out, leg.kind, leg.row, leg.slope, leg.intercept, leg.gap, leg.asset, leg.cash,
                 leg.today, leg.size);
        if (!plan.is_plain)
            transfer(out, leg.vol_row, leg.pair_row, leg.pair_sign, leg.first, leg.leverage,
                     leg.jump_share);
    }
}

// A history's moves over several days overlap, so they are not independent.
Outline outline_of(const RiskPlan& plan, const RiskRequest& request) {
    return {.items = 1 + groups_in(request),
            .arithmetic = plan.arithmetic,
            .chunk_turns = risk_chunk_turns,
            .paths = plan.is_historical() ? std::optional{plan.moves().scenarios} : std::nullopt,
            .independent_paths = !plan.is_historical() || plan.horizon_days == 1,
            .has_second_pass = true,
            .items_share_waves = false};
}

}  // namespace

void validate_risk(std::size_t entries, const RiskRequest& request, const Settings& settings) {
    refuse_settings_of_prices(settings, "risk");
    require(settings.generator == Generator::mt19937 || settings.generator == Generator::philox,
            "generator", fmt::format("{} for risk", name_of(settings.generator)),
            "mt19937 or philox");
    require(request.worst <= 1000, "worst", request.worst, "at most 1000 scenarios");
    require(request.groups.empty() || request.groups.size() == entries, "groups",
            fmt::format("a list of {}", request.groups.size()), "one for each entry of the book");
    std::vector<bool> is_used(std::min(groups_in(request), max_risk_groups));
    for (const std::uint32_t group : request.groups) {
        require(group < max_risk_groups, "groups", group, "numbers from 0 to 199");
        is_used[group] = true;
    }
    require(std::ranges::count(is_used, false) == 0, "groups", "a number that no entry has",
            "numbers from 0 on, with no gap");
    if (const auto paths = request.table_paths) {
        require(*paths >= 1024 && *paths <= 1ULL << 30, "table_paths", *paths,
                "1024 to 1073741824 paths");
    }
}

RiskProblem::RiskProblem(RiskPlan plan, const RiskRequest& request)
    : Problem(outline_of(plan, request)), request_(request) {
    const RiskPlan& whole = plans_.emplace_back(std::move(plan));
    std::vector<std::vector<std::uint32_t>> members(groups_in(request));
    for (std::uint32_t entry = 0; entry < request.groups.size(); ++entry)
        members[request.groups[entry]].push_back(entry);
    for (const std::vector<std::uint32_t>& some : members) plans_.emplace_back(whole, some);
    for (const RiskPlan& own : plans_) prepared_.push_back(optmc::prepare(own));
    for (const Leg& leg : whole.legs) revaluation_cost_ += cost_of(whole, leg);
}

// The identity comes from the netted plan, so the book's rows may be reordered or renamed.
Identity RiskProblem::identity() const {
    ByteWriter moves{to_bytes(plan().moves().weights, plan().moves().history)};
    for (const Band& band : plan().moves().bands) {
        moves.write(std::vector(band.drifts.begin(), band.drifts.end()));
    }
    for (const BridgeStep& step : plan().moves().bridge) moves.write(step.shrink, step.spread);
    ByteWriter legs{to_bytes(plan().unit)};
    write_legs(plan(), legs);
    if (!plan().tables().empty()) legs.write(plan().tables());
    const auto checksum_of = [](const ByteWriter& written) {
        return fmt::format("one with checksum {:016x}", checksum(written.bytes));
    };
    Identity identity{{"command", "risk"},
                      {"horizon_days", fmt::to_string(plan().horizon_days)},
                      {"the source of moves", checksum_of(moves)},
                      {"the book", checksum_of(legs)}};
    ByteWriter groups;
    for (std::size_t item = 1; item < plans_.size(); ++item) {
        groups.write(plans_[item].unit);
        write_legs(plans_[item], groups);
    }
    if (plans_.size() > 1) identity.push_back({"the grouping", checksum_of(groups)});
    return identity;
}

Shape RiskProblem::shape(std::size_t /*item*/) const {
    return {.normals = max(plan().moves().normals, 1)};
}

double RiskProblem::path_cost(const Shape& /*shape*/, std::uint64_t /*count*/,
                              double drawing) const {
    return 1 + drawing + 0.02 * static_cast<double>(plan().moves().products()) + revaluation_cost_;
}

double RiskProblem::deviation(std::size_t item) const {
    return prepared_[item].spread * prepared_[item].unit;
}

bool RiskProblem::needs(Correction correction, const Settings& /*settings*/) const {
    return correction == Correction::early_expiry && plan().has_early_expiry;
}

bool RiskProblem::accepts(const Valuation& first_pass, const Attribution& second_pass) const {
    return second_pass.has_shape_of(Attribution::empty(*this, cuts_of(plan(), first_pass)));
}

}  // namespace optmc
