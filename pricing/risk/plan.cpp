#include "pricing/risk/plan.hpp"

#include <algorithm>
#include <cmath>
#include <compare>
#include <map>
#include <numeric>
#include <tuple>

#include "pricing/position/fields.hpp"
#include "pricing/require.hpp"
#include "pricing/risk/expiries.hpp"
#include "pricing/risk/legs.hpp"

namespace optmc {
namespace {

constexpr std::uint32_t most_horizon_days = 2520;
constexpr std::size_t most_legs = 20'000'000;
constexpr double expiry_slack = 1e-5;  // a maturity typed to six digits may mean the horizon

std::string label_of(std::span<const BookEntry> book, std::size_t index) {
    return book[index].id.empty() ? fmt::format("the position at index {}", index)
                                  : fmt::format("position '{}'", book[index].id);
}

double spot_of(const BookEntry& entry) {
    return std::visit([](const auto& terms) { return terms.spot; }, entry.terms);
}

double units_of(const BookEntry& entry) {
    return std::visit([](const auto& terms) { return terms.quantity * terms.multiplier; },
                      entry.terms);
}

void validate_entry(const BookEntry& entry, std::uint32_t horizon_days) {
    if (const auto* stock = std::get_if<Stock>(&entry.terms)) {
        require(stock->spot >= 1e-100 && stock->spot <= 1e100, "spot", stock->spot,
                "a price from 1e-100 to 1e100");
        require(stock->multiplier > 0, "multiplier", stock->multiplier, "a number above 0");
    } else {
        validate_for_risk(std::get<Position>(entry.terms), horizon_days);
    }
    require(std::abs(units_of(entry)) <= 1e100, "quantity", units_of(entry),
            "a quantity whose product with the multiplier is within -1e100 to 1e100");
}

// Checks every entry, and returns the underlyings' names in sorted order.
std::vector<std::string> checked_names(std::span<const BookEntry> book,
                                       std::uint32_t horizon_days) {
    require(horizon_days >= 1 && horizon_days <= most_horizon_days, "horizon_days", horizon_days,
            "1 to 2520 trading days");
    require(!book.empty() && book.size() <= max_positions, "book",
            fmt::format("a book of {} positions", book.size()), "1 to 10000000");
    std::map<std::string_view, std::size_t> first_on;
    for (std::size_t i = 0; i < book.size(); ++i) {
        try {
            validate_entry(book[i], horizon_days);
        } catch (const InputError& error) {
            Diagnostic placed = error.diagnostic();
            placed.id = book[i].id;
            placed.message.text += fmt::format(" ({})", label_of(book, i));
            throw InputError(std::move(placed));
        }
        const std::size_t first = first_on.emplace(book[i].underlying, i).first->second;
        if (spot_of(book[first]) == spot_of(book[i])) continue;
        throw InputError(
            "book", fmt::format("the underlying '{}' has two spots, {} for {} and {} for {}: "
                                "give it one, or give a future a name of its own",
                                book[i].underlying, spot_of(book[first]), label_of(book, first),
                                spot_of(book[i]), label_of(book, i)));
    }
    require(first_on.size() <= max_underlyings, "book",
            fmt::format("a book on {} underlyings", first_on.size()), "at most 5000");
    std::vector<std::string> names;
    names.reserve(first_on.size());
    for (const auto& [name, first] : first_on) names.emplace_back(name);
    return names;
}

// Compares the contracts of two entries on one underlying; equal ones are netted. Losses are summed
// in this order, so it is part of the arithmetic: stocks first, then options by these leading
// fields and then by the rest of the table.
bool contract_before(const BookEntry& left, const BookEntry& right) {
    const auto* a = std::get_if<Position>(&left.terms);
    const auto* b = std::get_if<Position>(&right.terms);
    if (a == nullptr || b == nullptr) return b != nullptr;
    const auto leading = [](const Position& p) {
        return std::tuple{p.payoff, p.model, p.type, p.maturity, p.strike, p.vol};
    };
    std::partial_ordering order = leading(*a) <=> leading(*b);
    for (const PositionField& field : position_fields) {
        // An unused field is NaN in both, and so decides nothing.
        if (std::is_lt(order) || std::is_gt(order)) break;
        if (field.is_stored() && field.in_contract) {
            order = field.member.get(*a) <=> field.member.get(*b);
        }
    }
    return std::is_lt(order);
}

double power_of_two_above(double amount) {
    return amount > 0 ? std::ldexp(2, std::ilogb(amount)) : 1;
}

// One contract's legs at the horizon or at its expiry, in multiples of `unit`. The first also holds
// today's value.
struct ContractLegs {
    std::vector<Leg> legs;
    double unit;
};

ContractLegs contract_of(const BookEntry& entry, double horizon, double growth,
                         Arithmetic arithmetic) {
    const auto* option = std::get_if<Position>(&entry.terms);
    if (option == nullptr) {
        const double unit = power_of_two_above(spot_of(entry) * growth);
        const double worth = spot_of(entry) / unit;
        return {.legs = {{.kind = Leg::linear, .slope = worth, .today = worth}}, .unit = unit};
    }
    const double unit = power_of_two_above(largest_amount(*option, growth));
    std::vector<Leg> legs = legs_of(*option, std::max(option->maturity - horizon, 0.0), unit);
    for (const Leg& leg : legs_of(*option, option->maturity, unit))
        legs[0].today += leg.value_now();
    if (option->maturity == 0 && includes(arithmetic, Correction::early_expiry)) {
        legs = {{.kind = Leg::linear, .intercept = legs[0].today, .today = legs[0].today}};
    }
    return {.legs = std::move(legs), .unit = unit};
}

// Adds the amounts in order of size, so that opposite ones cancel exactly.
double net_of(std::vector<double>& amounts) {
    std::ranges::sort(amounts, {}, [](double amount) {
        return std::pair{std::abs(amount), amount};
    });
    double net = 0;
    for (auto run = amounts.begin(); run != amounts.end();) {
        const double size = std::abs(*run);
        double count = 0;
        for (; run != amounts.end() && std::abs(*run) == size; ++run) count += *run < 0 ? -1 : 1;
        net += count * size;
    }
    return net;
}

}  // namespace

RiskPlan::RiskPlan(std::span<const BookEntry> book, const RiskRequest& request, Arithmetic version)
    : arithmetic(version),
      names(checked_names(book, request.horizon_days)),
      horizon_days(request.horizon_days),
      moves(std::visit([&](const auto& source) { return moves_from(source, names, horizon_days); },
                       request.moves)),
      entries(book.size()) {
    for (std::size_t i = 0; i < book.size(); ++i) {
        entries[i].name = static_cast<std::uint32_t>(
            std::ranges::lower_bound(names, book[i].underlying) - names.begin());
    }
    const std::vector<int> rows = choose_rows(book, request);
    const auto comes_before = [&](std::size_t i, std::size_t j) {
        if (rows[i] != rows[j]) return rows[i] < rows[j];
        return contract_before(book[i], book[j]);
    };
    std::vector<std::size_t> order(book.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, comes_before);

    double gross = 0;
    std::vector<double> sizes;
    for (auto next = order.begin(); next != order.end();) {
        const std::size_t first = *next;
        const double growth = exp2(std::max(moves.row(rows[first]).highest, 0.0));
        const ContractLegs contract =
            contract_of(book[first], horizon_days / trading_days_a_year, growth, arithmetic);
        sizes.clear();
        for (; next != order.end() && !comes_before(first, *next); ++next) {
            entries[*next].contract = static_cast<std::uint32_t>(contracts.size());
            entries[*next].size = sizes.emplace_back(units_of(book[*next]) * contract.unit);
        }
        const double net = net_of(sizes);
        gross += std::abs(net);
        contracts.push_back(static_cast<std::uint32_t>(legs.size()));
        for (Leg leg : contract.legs) {
            leg.row = rows[first];
            leg.size = net;
            legs.push_back(leg);
        }
        require(legs.size() <= most_legs, "book", "a book with so many merton options",
                "one whose series have at most 20000000 terms in all");
    }
    contracts.push_back(static_cast<std::uint32_t>(legs.size()));
    unit = power_of_two_above(gross);
    for (Leg& leg : legs) leg.size /= unit;
}

// Returns the row of moves that each entry is revalued on, and adds the rows for early expiries.
std::vector<int> RiskPlan::choose_rows(std::span<const BookEntry> book,
                                       const RiskRequest& request) {
    std::vector<int> simulated_as(names.size());
    for (std::size_t i = 0; i < names.size(); ++i)
        simulated_as[moves.underlyings[i].name] = static_cast<int>(i);

    std::vector<int> rows(book.size());
    std::vector<std::size_t> expiring;
    std::vector<Expiry> expiries;
    for (std::size_t i = 0; i < book.size(); ++i) {
        rows[i] = simulated_as[entries[i].name];
        const auto* option = std::get_if<Position>(&book[i].terms);
        const double share =
            option == nullptr ? 1 : option->maturity * trading_days_a_year / horizon_days;
        if (share > 1 - expiry_slack) continue;
        has_early_expiry = true;
        if (share == 0 || !includes(arithmetic, Correction::early_expiry)) continue;
        expiring.push_back(i);
        expiries.push_back({.underlying = rows[i], .share = share});
    }
    const auto* history = std::get_if<History>(&request.moves);
    const ExpiryRows found = history == nullptr
                                 ? add_expiries(moves, expiries, horizon_days)
                                 : add_expiries(moves, expiries, *history, names, horizon_days);
    for (std::size_t i = 0; i < expiring.size(); ++i) rows[expiring[i]] = found.rows[i];
    expiry_grain = found.grain;
    return rows;
}

// To estimate the spread, each row moves two deviations up or down, and their losses are
// combined as if independent. Gains do not count: they would coarsen the grid of the tail sums.
Prepared prepare(const RiskPlan& plan) {
    double unmoved = 0;
    std::vector<Pair<double>> changes(plan.moves.rows());
    for (const Leg& leg : plan.legs) {
        const double move = 2 * plan.moves.row(leg.row).deviation;
        const double still = leg.value_now();
        unmoved += leg.size * (leg.today - still);
        changes[leg.row].first += leg.size * (leg.value(move, exp2(move)) - still);
        changes[leg.row].second += leg.size * (leg.value(-move, exp2(-move)) - still);
    }
    double variance = 0;
    for (const auto& [up, down] : changes) {
        const double fall = std::min({up, down, 0.0});
        variance += fall * fall;
    }
    return {.recipe = ScenarioLoss{&plan},
            .typical = {unmoved},
            .unit = plan.unit,
            .spread = std::max(sqrt(variance), 0x1p-40),
            .floor = -std::numeric_limits<double>::infinity(),
            .loss = {.units = -1, .written = true, .premium = 0}};
}

}  // namespace optmc
