// The spellings of each choice, and of buy and sell.
#include "io/infer/words.hpp"

#include <array>
#include <string>

#include "io/tables/cells.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

struct Spellings {
    Field field;
    std::string_view name;
    std::string_view keys;  // as key_of gives them
};

constexpr auto spellings = std::to_array<Spellings>({
    {Field::type, "call", "c call calls ce calloption americancall europeancall bermudancall"},
    {Field::type, "put", "p put puts pe putoption americanput europeanput bermudanput"},
    {Field::type, "stock", "stock stocks stk equity equities share shares commonstock etf aktie"},
    {Field::type, "option",
     "option options opt optn equityoption equityoptions stockoption indexoption etfoption "
     "equityandindexoptions optidx optstk"},
    {Field::type, "forward", "forward forwards fwd fxforward"},
    {Field::type, "future", "future futures fut"},
    {Field::knocked, "true", "y t wahr"},
    {Field::knocked, "false", "n f falsch"},
    {Field::frequency, "semiannual", "semiannual semiannually halfyearly"},
    {Field::frequency, "annual", "annually yearly"},
    {Field::exercise, "european",
     "e eu eur euro european europeanoption europeanstyle europeancall europeanput "
     "europ\u00e4isch"},
    {Field::exercise, "american",
     "a am amer american americanoption americanstyle americancall americanput amerikanisch"},
    {Field::exercise, "bermudan",
     "b berm bermuda bermudan bermudanoption bermudanstyle bermudancall bermudanput"},
    {Field::model, "black-scholes", "bs bsm blackscholes blackscholesmerton"},
    {Field::model, "garman-kohlhagen", "gk garmankohlhagen"},
    {Field::model, "black76", "black black76"},
    {Field::model, "bachelier", "normal"},
    {Field::payoff, "vanilla", "plainvanilla"},
    {Field::payoff, "digital", "binary cashornothing"},
    {Field::payoff, "asian", "arithmeticasian asianarithmetic averageprice"},
    {Field::payoff, "asian-geometric", "asiangeometric geometricasian"},
    {Field::payoff, "lookback", "lookback floatinglookback"},
    {Field::payoff, "best-of", "bestof"},
    {Field::payoff, "worst-of", "worstof"},
    {Field::payoff, "lookback-fixed", "lookbackfixed fixedlookback fixedstrikelookback"},
    {Field::payoff, "average-strike", "averagestrike"},
    {Field::payoff, "double-barrier", "doublebarrier doubleknockout"},
    {Field::payoff, "one-touch", "onetouch"},
    {Field::payoff, "autocallable", "autocall autocallable"},
    {Field::payoff, "variance-swap", "varianceswap varswap"},
    {Field::barrier_type, "up-in", "upin upandin ui"},
    {Field::barrier_type, "up-out", "upout upandout uo"},
    {Field::barrier_type, "down-in", "downin downandin di"},
    {Field::barrier_type, "down-out", "downout downandout do"},
    {Field::day_count, "act/365f", "act365 act365f act365fixed actual365 actual365fixed a365f"},
    {Field::day_count, "act/360", "act360 actual360 a360"},
});

}  // namespace

std::string_view our_name(Field field, std::string_view text) {
    const std::string key = key_of(text);
    for (const Spellings& row : spellings) {
        if (row.field == field && is_among(key, row.keys)) return row.name;
    }
    return text;
}

std::string_view exercise_name(std::string_view header, std::string_view text) {
    if (is_among(key_of(header), "american isamerican")) {
        if (is_among(lower_case(text), "true t yes y 1 1.0")) return "american";
        if (is_among(lower_case(text), "false f no n 0 0.0")) return "european";
    }
    return our_name(Field::exercise, text);
}

std::optional<Instrument> instrument_of(std::string_view text) {
    const std::string_view name =
        text == "call" || text == "put" ? text : our_name(Field::type, text);
    if (name == "call" || name == "put") return name == "call" ? Instrument::call : Instrument::put;
    if (name == "stock" || name == "option") {
        return name == "stock" ? Instrument::stock : Instrument::option;
    }
    return std::nullopt;
}

std::optional<LinearType> linear_type_of(std::string_view text) {
    const std::string_view name = our_name(Field::type, text);
    if (name != "forward" && name != "future") return std::nullopt;
    return name == "forward" ? LinearType::forward : LinearType::future;
}

std::optional<int> sign_of_side(std::string_view text) {
    constexpr std::string_view purchases =
        "b l buy long bought bot bto btc buyopen buyclose buytoopen buytoclose buytocover "
        "boughttoopen boughttoclose boughttocover "
        "openbuy closebuy openlong purchase purchased buyer kauf achat compra";
    constexpr std::string_view sales =
        "s sh ss sell short shrt sold sld sto stc sellopen sellclose selltoopen selltoclose "
        "soldtoopen soldtoclose opensell closesell openshort "
        "sellshort soldshort shortsell shortsale sale seller write writer written verkauf vente "
        "venta";
    // One broker goes on to describe the trade.
    if (same_name(text.substr(0, 10), "you bought")) return 1;
    if (same_name(text.substr(0, 8), "you sold")) return -1;
    if (text.empty() || is_digit(text.back()))
        return std::nullopt;  // spares a long column of numbers
    const std::string key = key_of(text);
    if (is_among(key, purchases)) return 1;
    return is_among(key, sales) ? std::optional{-1} : std::nullopt;
}

}  // namespace optmc::io
