// A trade in a book, which can be made older and put on a changed market.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pricing/horizon/changed_market.hpp"

namespace optmc {

struct ResolvedTrade;

inline constexpr double expiry_slack = 1e-5;  // a maturity typed to six digits may mean the horizon

class HeldTrade {
public:
    // Throws InputError. The market must outlive it. It holds one unit, whatever the quantity.
    HeldTrade(Trade trade, const MarketIndex& market);

    [[nodiscard]] const Trade& trade() const { return trade_; }
    [[nodiscard]] std::span<const AssetMarket> assets() const { return assets_; }
    [[nodiscard]] std::span<const Diagnostic> warnings() const { return warnings_; }  // today's

    // Two trades on one market have the same key if they are the same contract.
    [[nodiscard]] std::string key() const;

    // The years that pass for it within a horizon: its expiry may come first.
    [[nodiscard]] double years_within(double horizon) const;

    // The change in which so many years pass, and nothing moves.
    [[nodiscard]] MarketChange unmoved(double years) const;

    // Throws InputError if the change takes it out of what can be priced.
    [[nodiscard]] ChangedTrade after(const MarketChange& change) const;

    // Whether it has a formula both today and after so many years.
    [[nodiscard]] bool keeps_formula(double years) const;

    // The normals on one of its paths, if it is simulated.
    [[nodiscard]] std::int64_t draws() const { return draws_; }

    // The growth at which its barrier is hit, if it has one that is being watched and has not been.
    [[nodiscard]] std::optional<double> barrier_growth() const;

    // The mean gap between its looks at that barrier in so many years, which is 0 if it never looks
    // away. There is none unless it looks about daily.
    [[nodiscard]] std::optional<double> watching_gap(double years) const;

    // Whether its value after so many years depends on prices before the last day's close.
    [[nodiscard]] bool depends_on_way(double years) const;

    // Whether a contract's holder or its issuer could end it in that time.
    [[nodiscard]] bool has_offers_within(double years) const;

    // What a vanilla's holder can have by exercising in that time, at its last spot.
    [[nodiscard]] std::optional<double> exercise_value(const MarketChange& change) const;

private:
    void study(const MarketIndex& market);
    void fix_past(const ResolvedTrade& resolved);
    void find_first_dates(const ResolvedTrade& resolved);
    void study_barrier(const ResolvedTrade& resolved);
    [[nodiscard]] bool is_running_barrier() const;
    [[nodiscard]] std::span<const double> daily_dates(double years) const;
    void shift_times(double years, Trade& trade) const;

    Trade trade_;
    std::vector<AssetMarket> assets_;
    Correlations correlations_;
    std::vector<Diagnostic> warnings_;
    std::vector<double>
        close_dates_;  // those to come on which it reads a price, while they are about daily
    std::int64_t draws_ = 1;
    double first_date_ = 0;  // of those to come on which it reads a price, or pays
    double first_offer_ = 0;
    bool is_seasoned_ = false;
    bool is_continuous_ = false;
    bool reads_extremes_ = false;
    bool has_ended_ = false;
    bool is_knocked_ = false;
};

}  // namespace optmc
