// The aliases of each field, and the units that a header may state.
#include "io/infer/headers.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "io/infer/spelt_number.hpp"
#include "io/tables/cells.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// The aliases of one role, by Strength, spelt as key_of gives them. A field's own name needs no
// entry.
struct Aliases {
    Role role;
    std::string_view sure;
    std::string_view weak{};
    std::string_view hint{};
};

// clang-format off
constexpr auto aliases = std::to_array<Aliases>({
    {"type", "optiontype opttype callput putcall callorput putorcall right cp pc cpflag contracttype",
     "kind option typ assetclass assettype assetcategory securitytype sectype instrumenttype"},
    {"spot", "spotprice underlyingprice priceofunderlying underlyinglastprice underlyinglast "
             "underlyingspot underlyingvalue underlyingpx undprice stockprice",
     "s s0", "forward forwardprice futureprice futuresprice indexprice"},
    {"strike", "strikeprice exerciseprice strikepx basispreis", "k"},
    {"maturity", "t timetomaturity timetoexpiry timetoexpiration yearstomaturity yearstoexpiry ttm",
     "years tte tau", "tenor term time"},
    {"days", "dte daystoexpiration daystoexpiry daystoexp daystomaturity"},
    {"expiry", "expiration expirationdate expirydate expdate expiredate maturitydate verfall",
     "exp expires exercisedate"},
    {"valuation_date", "asof asofdate pricingdate valdate", "", "quotedate valuedate"},
    {"day_count", "daycountconvention", "dcc"},
    {"rate", "interestrate riskfreerate riskfree rf rfr domesticrate", "r rd"},
    {"vol", "volatility sigma impliedvolatility impliedvol implvol impvol iv ivol markiv "
            "volatilit\u00e4t"},
    {"dividend", "dividendyield dividendrate divrate divyield", "div", "q yield dividends"},
    {"foreign_rate", "foreigninterestrate"},
    {"model", "pricingmodel"},
    {"payoff", "payofftype"},
    {"exercise", "exercisestyle exercisetype optionstyle americaneuropean", "style ae",
     "american isamerican iseuropean"},
    {"quantity", "qty holding position contracts netqty netquantity netposition positionsize "
                 "numberofcontracts anzahl menge st\u00fcck",
     "lots shares pos holdings", "size amount units notional"},
    {"multiplier", "contractsize contractmultiplier mult sharespercontract", "lotsize"},
    {"premium", "premiumpaid optionpremium"},
    {"steps", "timesteps numsteps numberofsteps nsteps fixings numfixings numberoffixings",
     "", "observations"},
    {"barrier", "barrierlevel barrierprice", "", "knockout knockin trigger"},
    {"barrier_type", "barrierkind barrierstyle knocktype"},
    {"monitoring", "barriermonitoring monitoringtype"},
    {"v0", "hestonv0 initialvariance"},
    {"kappa", "hestonkappa meanreversion"},
    {"theta", "hestontheta longrunvariance longtermvariance"},
    {"xi", "hestonxi volofvol volvol volofvariance"},
    {"rho", "hestonrho"},
    {"jump_intensity", "jumprate jumpsperyear"},
    {"jump_mean", "meanjump"},
    {"jump_vol", "jumpvolatility jumpstdev"},
    {"id", "tradeid positionid dealid",
     "contractsymbol contractname instrumentname instrument contract trade name"},
    {"underlying", "ticker underlyingsymbol underlyingticker underlier basiswert",
     "root asset stock"},
    {symbol_role, "symbol optionsymbol occ occsymbol osisymbol localsymbol"},
    {side_role, "side buysell longshort buyorsell", "direction action bs ls"},
});
// clang-format on

// These headers are common in books, and must not be reported as misspellings of an alias.
constexpr std::string_view other_things =
    "volume price bid ask mid last date note notes delta gamma vega theta rho value index data "
    "positionvalue positiondelta positiongamma tradedate tradeprice";

constexpr auto units = std::to_array<std::pair<HeaderUnit, std::string_view>>({
    {HeaderUnit::percent, "inpercent percent percentage pct"},
    {HeaderUnit::basis_points, "basispoints bps bp"},
    {HeaderUnit::fraction, "fraction decimal"},
    {HeaderUnit::years, "inyears years year yrs yr y"},
    {HeaderUnit::days, "indays calendardays days d"},
    {HeaderUnit::day_first, "ddmmyyyy ddmmyy ttmmjjjj"},
    {HeaderUnit::month_first, "mmddyyyy mmddyy"},
    {HeaderUnit::short_year_first, "yymmdd"},
    {HeaderUnit::currency, "usd eur gbp chf jpy"},
    {HeaderUnit::none, "annual annualised annualized pa continuous contracts units signed"},
});

using Meanings = std::map<std::string, Meaning, std::less<>>;

Meanings all_meanings() {
    Meanings meanings;
    for (const Field field : fields_in(std::array{Group::position})) {
        meanings[key_of(role_of(field))] = {role_of(field), Strength::sure};
    }
    for (const Aliases& row : aliases) {
        for (const auto& [keys, strength] :
             {std::pair{row.sure, Strength::sure}, std::pair{row.weak, Strength::weak},
              std::pair{row.hint, Strength::hint}}) {
            for (const std::string_view key : split(keys, ' ')) {
                meanings.emplace(key, Meaning{row.role, strength});
            }
        }
    }
    meanings.erase("");
    return meanings;
}

std::optional<Meaning> meaning_of_key(std::string_view key) {
    static const Meanings meanings = all_meanings();
    const auto found = meanings.find(key);
    return found == meanings.end() ? std::nullopt : std::optional{found->second};
}

HeaderUnit listed_unit(std::string_view key) {
    for (const auto& [unit, keys] : units) {
        if (is_among(key, keys)) return unit;
    }
    return HeaderUnit::unknown;
}

HeaderUnit bracketed_unit(std::string_view inside) {
    if (is_currency(inside)) return HeaderUnit::currency;
    const std::string key = key_of(inside);
    const HeaderUnit unit = listed_unit(key);
    const auto echo = meaning_of_key(key);  // as in "Qty (Quantity)"
    const bool says_nothing = key.empty() || (echo && echo->strength == Strength::sure);
    return unit == HeaderUnit::unknown && says_nothing ? HeaderUnit::none : unit;
}

struct Header {
    std::string key;
    HeaderUnit unit;
};

Header parse_header(std::string_view text) {
    constexpr std::size_t longest = 200;
    text = text.substr(0, longest);
    Header header{key_of(text), HeaderUnit::none};
    if (const std::size_t open = text.find_first_of("(["); open != std::string_view::npos) {
        const std::string_view rest = text.substr(open + 1);
        header = {key_of(text.substr(0, open)),
                  bracketed_unit(rest.substr(0, rest.find_last_of(")]")))};
    }
    const bool has_percent = text.find('%') != std::string_view::npos;
    if (has_percent) header.unit = HeaderUnit::percent;
    if (meaning_of_key(header.key)) return header;
    // Look for a unit with no brackets, as in "vol_pct" or "Vol in %".
    constexpr std::size_t longest_unit = 12;
    const std::string_view key = header.key;
    for (std::size_t size = 2; size <= longest_unit && size + 2 <= key.size(); ++size) {
        const std::string_view stem = key.substr(0, key.size() - size);
        const std::string_view suffix = key.substr(stem.size());
        if (!meaning_of_key(stem)) continue;
        if (const HeaderUnit unit =
                has_percent && suffix == "in" ? header.unit : listed_unit(suffix);
            unit != HeaderUnit::unknown) {
            return {std::string{stem}, header.unit == HeaderUnit::none ? unit : header.unit};
        }
    }
    return header;
}

}  // namespace

std::optional<Role> find_role(std::string_view name) {
    for (const Role role : {symbol_role, asset_class_role, side_role}) {
        if (same_name(name, role)) return role;
    }
    const auto field = find_field(name);
    if (!field || field == Field::term) return std::nullopt;
    const Group group = info(*field).group;
    return group == Group::position || group == Group::trade ? std::optional{role_of(*field)}
                                                             : std::nullopt;
}

HeaderUnit unit_of_header(std::string_view header) {
    return parse_header(header).unit;
}

std::optional<Meaning> meaning_of_header(std::string_view header) {
    return meaning_of_key(parse_header(header).key);
}

std::optional<Role> near_miss(std::string_view header) {
    const std::string key = parse_header(header).key;
    if (key.size() < 3 || is_among(key, other_things)) return std::nullopt;
    std::vector<std::string_view> candidates;
    for (const Aliases& row : aliases) {
        candidates.push_back(row.role);
        std::ranges::copy_if(split(row.sure, ' '), std::back_inserter(candidates),
                             [](std::string_view alias) { return alias.size() > 2; });
    }
    std::erase_if(candidates, [](auto name) { return is_among(name, "v0 xi theta rho"); });
    const auto best = closest(key, candidates);
    if (const auto meaning = best ? meaning_of_key(key_of(*best)) : std::nullopt) {
        return meaning->role;
    }
    for (const std::string& word : words_of(header)) {
        const bool is_initials = word.size() == 1 || is_among(word, "bs ls");  // as in bs_price
        const auto meaning = is_initials ? std::nullopt : meaning_of_key(word);
        const bool counts = meaning && (meaning->strength != Strength::hint || word == "american");
        if (counts && !is_among(meaning->role, "id underlying symbol type theta rho")) {
            return meaning->role;
        }
    }
    return std::nullopt;
}

}  // namespace optmc::io
