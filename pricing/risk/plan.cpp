#include "pricing/risk/plan.hpp"

#include <algorithm>
#include <cmath>
#include <compare>
#include <map>
#include <numeric>
#include <tuple>

#include "pricing/market/dot.hpp"
#include "pricing/position/fields.hpp"
#include "pricing/require.hpp"
#include "pricing/risk/contract_legs.hpp"
#include "pricing/risk/expiries.hpp"

namespace optmc {
namespace {

constexpr std::size_t most_legs = 20'000'000;

// Compares the contracts of two entries on one underlying; equal ones are netted. Losses are summed
// in this order, so it is part of the arithmetic: stocks first, then options by these leading
// fields and then by the rest of the table, and then trades.
bool contract_before(const Exposure& left, const Exposure& right) {
    if (left.key != right.key) return left.key < right.key;
    const Position* const a = left.option;
    const Position* const b = right.option;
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

// Nets the entries, and gives each contract its rows and its legs.
class RiskPlan::Builder {
public:
    Builder(RiskPlan& plan, std::span<const BookEntry> book, std::span<const Exposure> exposures)
        : plan_(plan), factors_(plan.shared_->factors), book_(book), exposures_(exposures) {}

    // Finds the row of each entry's every spot, and adds the rows for early expiries.
    void choose_rows(const RiskRequest& request) {
        std::vector<std::size_t> expiring;
        std::vector<Expiry> expiries;
        for (std::size_t i = 0; i < book_.size(); ++i) {
            const double share =
                exposures_[i].is_stock()
                    ? 1
                    : exposures_[i].maturity() * trading_days_a_year / plan_.horizon_days;
            const bool is_early = share <= 1 - expiry_slack;
            plan_.has_early_expiry = plan_.has_early_expiry || is_early;
            Placed& placed = placed_.emplace_back(Placed{.first_spot = spot_rows_.size()});
            for (const std::string& name : underlyings_of(book_[i])) {
                const UnderlyingRows& rows = factors_.rows[factors_.index_of(name)];
                if (is_early && share > 0 && includes(plan_.arithmetic, Correction::early_expiry)) {
                    expiring.push_back(spot_rows_.size());
                    expiries.push_back({.underlying = rows.spot, .share = share});
                }
                spot_rows_.push_back(rows.spot);
                vol_rows_.push_back(is_early ? -1 : rows.vol);
            }
            const Conversion& conversion = book_[i].conversion;
            if (conversion.pair.empty()) continue;
            placed.pair_row = factors_.rows[factors_.index_of(conversion.pair)].spot;
            placed.pair_sign = conversion.is_inverse ? -1 : 1;
        }
        const auto* history = std::get_if<History>(&request.moves);
        const ExpiryRows found = history == nullptr
                                     ? add_expiries(factors_.moves, expiries, plan_.horizon_days)
                                     : add_expiries(factors_.moves, expiries, *history,
                                                    factors_.factors, plan_.horizon_days);
        for (std::size_t i = 0; i < expiring.size(); ++i) spot_rows_[expiring[i]] = found.rows[i];
        plan_.expiry_grain = found.grain;
    }

    void add_contracts() {
        const auto place_of = [&](std::size_t i) {
            return std::tuple{spot_rows_[placed_[i].first_spot], placed_[i].pair_row,
                              placed_[i].pair_sign};
        };
        const auto comes_before = [&](std::size_t i, std::size_t j) {
            if (place_of(i) != place_of(j)) return place_of(i) < place_of(j);
            return contract_before(exposures_[i], exposures_[j]);
        };
        std::vector<std::size_t> order(book_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, comes_before);

        std::vector<double> sizes;
        for (auto next = order.begin(); next != order.end();) {
            const std::size_t first = *next;
            const auto contract = static_cast<std::uint32_t>(plan_.contracts.size());
            ContractLegs made{.legs = {{.kind = Leg::table}}, .unit = 1};
            for_entry(book_, first, [&] {
                exposures_[first].has_legs ? void(made = legs_of(first))
                                           : add_tabled(first, contract);
            });
            sizes.clear();
            for (; next != order.end() && !comes_before(first, *next); ++next)
                plan_.entries[*next] = {contract,
                                        sizes.emplace_back(units_of(book_[*next]) * made.unit)};
            add_legs(first, made.legs, net_of(sizes));
        }
        plan_.contracts.push_back(static_cast<std::uint32_t>(plan_.legs.size()));
    }

private:
    struct Placed {
        std::size_t first_spot;  // in spot_rows_ and vol_rows_
        int pair_row = -1;
        int pair_sign = 1;
    };

    [[nodiscard]] double horizon() const { return plan_.horizon_days / trading_days_a_year; }

    [[nodiscard]] double highest_growth(int row) const {
        return row < 0 ? 1 : exp2(std::max(factors_.moves.row(row).highest, 0.0));
    }

    [[nodiscard]] ContractLegs legs_of(std::size_t entry) const {
        const std::size_t spot = placed_[entry].first_spot;
        const Exposure& exposure = exposures_[entry];
        const bool is_normal =
            exposure.option != nullptr && exposure.option->model == Model::bachelier;
        return contract_legs(book_[entry], exposure, horizon(),
                             highest_growth(spot_rows_[spot]) *
                                 highest_growth(placed_[entry].pair_row) *
                                 highest_growth(is_normal ? vol_rows_[spot] : -1),
                             plan_.arithmetic);
    }

    void add_tabled(std::size_t entry, std::uint32_t contract) {
        const std::shared_ptr<const HeldTrade>& trade = exposures_[entry].trade;
        const auto own = [&](const std::vector<int>& rows) {
            const auto first =
                rows.begin() + static_cast<std::ptrdiff_t>(placed_[entry].first_spot);
            return std::vector(first, first + std::ssize(trade->assets()));
        };
        const UnderlyingRows& rows =
            factors_.rows[factors_.index_of(underlyings_of(book_[entry])[0])];
        const double years = trade->years_within(horizon());
        plan_.tabled.push_back({.trade = trade,
                                .contract = contract,
                                .entry = entry,
                                .years = years,
                                .spot_rows = own(spot_rows_),
                                .vol_rows = own(vol_rows_),
                                .way_row = trade->watching_gap(years) ? rows.way : -1});
    }

    void add_legs(std::size_t entry, const std::vector<Leg>& legs, double net) {
        const Placed& placed = placed_[entry];
        plan_.contracts.push_back(static_cast<std::uint32_t>(plan_.legs.size()));
        for (Leg leg : legs) {
            leg.row = spot_rows_[placed.first_spot];
            leg.vol_row = vol_rows_[placed.first_spot];
            leg.pair_row = placed.pair_row;
            leg.pair_sign = placed.pair_sign;
            leg.size = net;
            plan_.legs.push_back(leg);
        }
        require(plan_.legs.size() <= most_legs, "book", "a book with so many merton options",
                "one whose series have at most 20000000 terms in all");
    }

    RiskPlan& plan_;
    FactorRows& factors_;
    std::span<const BookEntry> book_;
    std::span<const Exposure> exposures_;
    std::vector<Placed> placed_;  // by entry
    std::vector<int> spot_rows_;
    std::vector<int> vol_rows_;
};

RiskPlan::RiskPlan(std::span<const BookEntry> book, const RiskRequest& request, Arithmetic version,
                   const ForEach& for_each)
    : arithmetic(version), horizon_days(request.horizon_days), entries(book.size()) {
    const MarketIndex market(request.market);
    const std::vector<Exposure> exposures = exposures_of(book, market, for_each);
    warnings = warnings_of(book, [&](std::size_t i) { return exposures[i].trade.get(); });
    shared_ = std::make_shared<Shared>(Shared{FactorRows(book, exposures, request)});
    Builder builder(*this, book, exposures);
    builder.choose_rows(request);
    builder.add_contracts();
    if (tabled.empty()) finish();
}

RiskPlan::RiskPlan(const RiskPlan& whole, std::span<const std::uint32_t> some)
    : arithmetic(whole.arithmetic), horizon_days(whole.horizon_days), shared_(whole.shared_) {
    std::map<std::uint32_t, std::vector<double>> sizes;
    for (const std::uint32_t entry : some)
        sizes[whole.entries[entry].contract].push_back(whole.entries[entry].size);
    for (auto& [contract, amounts] : sizes) {
        if (const TabledContract* const own = whole.tabled_as(contract)) {
            tabled.push_back(*own);
            tabled.back().contract = static_cast<std::uint32_t>(contracts.size());
        }
        contracts.push_back(static_cast<std::uint32_t>(legs.size()));
        const double net = net_of(amounts);
        for (std::uint32_t i = whole.contracts[contract]; i < whole.contracts[contract + 1]; ++i)
            legs.emplace_back(whole.legs[i]).size = net;
    }
    contracts.push_back(static_cast<std::uint32_t>(legs.size()));
    finish();
}

void RiskPlan::store(std::span<const StoredValues> values) {
    Moves& all = shared_->factors.moves;
    for (std::size_t i = 0; i < tabled.size(); ++i) {
        const auto& [kind, numbers, today, own_unit, revaluation, has_every_touch] = values[i];
        tabled[i].has_every_touch = has_every_touch;
        tabled[i].unit = own_unit;
        tabled[i].revaluation = revaluation;
        Leg& leg = legs[contracts[tabled[i].contract]];
        leg.kind = kind;
        leg.today = today;
        leg.size *= own_unit;
        if (kind == Leg::linear) leg.intercept = today;
        std::vector<double>& kept = kind == Leg::listed ? all.history : shared_->tables;
        require(kept.size() + numbers.size() < 1ULL << 32, "book", "a book with so many tables",
                "a smaller one");
        leg.first = static_cast<std::uint32_t>(kept.size());
        kept.insert(kept.end(), numbers.begin(), numbers.end());
        if (kind != Leg::listed) continue;
        const auto count = static_cast<double>(numbers.size());
        const double mean = std::accumulate(numbers.begin(), numbers.end(), 0.0) / count;
        const double square = dot(numbers.data(), numbers.data(), numbers.size()) / count;
        leg.first = 0;
        all.later_rows.push_back({.name = all.row(leg.row).name,
                                  .mean = mean,
                                  .deviation = sqrt(std::max(square - mean * mean, 0.0)),
                                  .highest = 1});
        leg.row = static_cast<int>(all.rows() - 1);
    }
    for (Entry& entry : entries) {
        if (const TabledContract* const own = tabled_as(entry.contract)) entry.size *= own->unit;
    }
    finish();
}

void RiskPlan::finish() {
    double gross = 0;
    for (std::size_t i = 0; i + 1 < contracts.size(); ++i) gross += std::abs(first_leg(i).size);
    unit = power_of_two_above(gross);
    for (Leg& leg : legs) leg.size /= unit;
    for (auto leg = legs.rbegin(); leg != legs.rend(); ++leg) {
        const int later =
            leg != legs.rbegin() && leg->has_rows_of(leg[-1]) ? leg[-1].simple_run : 0;
        leg->simple_run = leg->is_simple() ? 1 + later : 0;
    }
    is_plain = std::ranges::all_of(legs, [](const Leg& leg) {
        return leg.kind < Leg::listed && leg.vol_row < 0 && leg.pair_row < 0 && leg.leverage == 1;
    });
}

const TabledContract* RiskPlan::tabled_as(std::uint32_t contract) const {
    const auto found = std::ranges::lower_bound(tabled, contract, {}, &TabledContract::contract);
    return found != tabled.end() && found->contract == contract ? &*found : nullptr;
}

std::span<const int> RiskPlan::spot_rows(std::uint32_t contract) const {
    const TabledContract* const own = tabled_as(contract);
    return own != nullptr ? std::span{own->spot_rows} : std::span{&first_leg(contract).row, 1};
}

double RiskPlan::contract_loss(std::uint32_t contract, std::span<const double> moves) const {
    return view().legs_loss<double>(contracts[contract], contracts[contract + 1], false,
                                    [&](int row) { return moves[row]; });
}

}  // namespace optmc
