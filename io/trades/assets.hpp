// The assets of a trade with `underlyings`, and what the market and the flags say of them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/market/tables.hpp"

namespace optmc::io {

// The terms that each asset has for itself: the members of Underlying.
inline constexpr TermSet asset_terms =
    term_set({Field::spot, Field::vol, Field::dividend, Field::foreign_rate, Field::v0,
              Field::kappa, Field::theta, Field::xi, Field::rho, Field::jump_intensity,
              Field::jump_mean, Field::jump_vol});

class Assets {
public:
    // Throws InputError for a name that the market file lacks, if there is one, and for "A,B". The
    // market and the flags must outlive this.
    Assets(std::span<const std::string> names, const Market& market, const Terms& flags);

    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

    // The first asset's terms, with the terms that the market file gave to any of them.
    [[nodiscard]] const Fallback& fallback() const { return fallback_; }

    // The terms that some asset took from a flag.
    [[nodiscard]] TermSet from_flags() const { return from_flags_; }

    // `terms` are the trade's, and `own` are those that its row gave. Throws InputError if an asset
    // lacks a term that it needs, if the assets differ in one that they must share, if the row
    // contradicts an asset's own, or if the correlations are missing. With `takes_surfaces`, an
    // asset that has one needs no vol.
    void check(const Terms& terms, TermSet own, TermNeeds needs, bool takes_surfaces) const;

private:
    void require_in_each(Field field, bool takes_surfaces) const;
    void check_correlations() const;

    const Market* market_;
    const Terms* flags_;
    std::vector<std::string> names_;  // as the market file spells them
    Fallback fallback_;
    TermSet from_flags_;
    TermSet in_all_;     // the terms that every asset has
    TermSet differing_;  // and those in which two of them differ
};

// The name under which a trade on these assets is reported: "ACME;BOLT".
std::string joined_names(std::span<const std::string> names);

// What the market calls an underlying that has no name.
inline constexpr std::string_view unnamed_underlying = "the underlying";

// The distinct underlyings among these names, each of which may be a list.
std::vector<std::string> single_names(std::span<const std::string> names, const Market& market);

// What the engine needs for trades on these assets: their terms, dividends and vols, and the
// curves. The names must be distinct.
std::shared_ptr<const MarketData> market_data_of(std::span<const std::string> names,
                                                 const Market& market, const Terms& flags);

// The same for some trades, of which any may be null, with the fixings if one has a past. `held` is
// from single_names. Throws InputError for a fault in the fixings, or for one curve that would
// serve several currencies.
std::shared_ptr<const MarketData> market_data_for(
    std::span<const std::shared_ptr<const DatedTrade>> trades, std::span<const std::string> held,
    const Market& market, const BookOptions& options, Diagnostics& diagnostics);

// Adds the name of the file of correlations to the engine's error about them.
InputError with_market_file(const InputError& error, const Market& market);

}  // namespace optmc::io
