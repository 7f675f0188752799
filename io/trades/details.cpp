// Says which trades use each detail, and reads them into a Trade.
#include "io/trades/details.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/text.hpp"
#include "pricing/trades/checks.hpp"

namespace optmc::io {
namespace {

template <class Type>
std::optional<Type> detail_as(Field field, const TradeTerms& trade) {
    const ListText* const list = trade.detail(field);
    return list == nullptr ? std::nullopt : value_as<Type>(single_value(field, *list));
}

std::optional<Time> start_of(const TradeTerms& trade) {
    const ListText* const list = trade.detail(Field::start);
    if (list == nullptr) return std::nullopt;
    check_field_text(Field::start, *list);
    return parse_times(role_of(Field::start), *list).front();
}

// Spreadsheets fill these in for new trades too, with "no" and 0.
void add_summary(const TradeTerms& given, bool has_begun, DatedTrade& trade) {
    const auto knocked = detail_as<bool>(Field::knocked, given);
    if (has_begun || knocked == true) trade.knocked = knocked;
    if (const ListText* const list = given.detail(Field::extreme)) {
        trade.extreme = parse_numbers(role_of(Field::extreme), *list);
        if (trade.extreme == std::vector{0.0} && trade.position.model != Model::bachelier)
            trade.extreme.clear();
    }
    const auto done = detail_as<std::uint32_t>(Field::fixings_done, given);
    const auto average = detail_as<double>(Field::average_so_far, given);
    if (has_begun || done > 0U) trade.fixings_done = done;
    if (done > 0U || (!done && average != 0.0)) trade.average_so_far = average;
}

void add_schedule(Frequency frequency, Time start, const TradeSources& sources, TradeClock& clock,
                  DatedTrade& trade) {
    const Role name = role_of(sources.trade.monitored ? Field::monitoring : Field::frequency);
    const auto expiry = sources.terms.get<Date>(Field::expiry);
    const auto first = clock.date_at(name, start);
    const auto last = expiry ? expiry : clock.date_at(name, trade.position.maturity);
    if (!first || !last) {
        throw input_error(codes::not_allowed, {.field = name},
                          fmt::format("{} needs days of the calendar: give the {} as a date",
                                      name_of(frequency), first ? "expiry" : "start"));
    }
    if (trade.fixings_done == 0U) trade.fixings_done.reset();  // the schedule may say otherwise
    const auto today = clock.date_at(name, 0.0);
    const std::vector<Date> schedule =
        schedule_of(frequency, *first, *last, sources.market.holidays);
    for (const Date date : schedule) {
        if (!has_summary(trade) || date > today) trade.dates.push_back(clock.years(name, date));
    }
    const std::size_t past = schedule.size() - trade.dates.size();
    if (trade.start && trade.fixings_done && trade.fixings_done != past) {
        trade.doubts.push_back(
            {.code = "fixings-disagree",
             .field = "fixings_done",
             .message =
                 fmt::format("fixings_done is {}, but the {} schedule has had {} dates since "
                             "the start, today included: the average takes {} and the {} to come",
                             *trade.fixings_done, name_of(frequency), past, *trade.fixings_done,
                             trade.dates.size())});
    }
    if (trade.dates.empty()) trade.dates.push_back(clock.years(name, *last));
    trade.tables.push_back(Field::holidays);
}

}  // namespace

std::string_view why_unused_detail(Field field, const Terms& terms, const TradeTerms& trade,
                                   const Market& market, bool has_own_steps) {
    const Payoff payoff = payoff_of(terms);
    const auto unless = [](bool is_used, std::string_view why) { return is_used ? "" : why; };
    switch (field) {
        case Field::start:
            return unless((payoff != Payoff::vanilla && payoff != Payoff::digital) ||
                              exercise_of(terms) == Exercise::bermudan,
                          "it goes only with a payoff that looks at the path, or with a bermudan");
        case Field::frequency:
            if (has_own_steps || trade.find(Field::dates) != nullptr)
                return "steps or dates give the dates already";
            return unless(
                needs_dates(terms, trade.contract) || exercise_of(terms) == Exercise::american,
                "the payoff looks at no dates");
        case Field::extreme:
            return unless(
                trade.contract ? trade.contract->uses_extremes()
                               : payoff == Payoff::lookback || payoff == Payoff::barrier,
                "it goes only with a payoff that watches the lowest or the highest price");
        case Field::fixings_done:
        case Field::average_so_far:
            return unless(payoff == Payoff::asian || payoff == Payoff::asian_geometric ||
                              payoff == Payoff::average_strike,
                          "it goes only with asian, asian-geometric and average-strike");
        case Field::dividend_model:
            if (model_of(terms) == Model::local_vol)
                return "local-vol fits the quotes, and takes neither";
            return unless(
                !market.dividend_names.file.empty() && takes_cash_dividends(model_of(terms)),
                "it goes only with a stock's cash dividends");
        default: return unless(payoff == Payoff::barrier, "it goes only with the payoff barrier");
    }
}

std::optional<Frequency> monitored_frequency(Terms& terms,
                                             const std::optional<Contract>& contract) {
    const auto frequency = take_monitoring_frequency(terms);
    const bool is_monitored = contract ? payoff_has_dates(terms, contract)
                                       : is_used(Field::monitoring, {.payoff = payoff_of(terms)});
    return is_monitored ? frequency : std::nullopt;
}

std::optional<Frequency> frequency_of(const TradeTerms& trade) {
    const auto frequency = detail_as<Frequency>(Field::frequency, trade);
    if (frequency && trade.monitored && frequency != trade.monitored) {
        refuse(codes::conflict, Field::frequency,
               fmt::format("{} is not allowed beside the monitoring {}: use one of them",
                           name_of(*frequency), name_of(*trade.monitored)));
    }
    return frequency ? frequency : trade.monitored;
}

void add_details(const TradeSources& sources, TradeClock& clock, DatedTrade& trade) {
    const TradeTerms& given = sources.trade;
    trade.rebate = detail_as<double>(Field::rebate, given).value_or(0);
    trade.dividend_model = detail_as<DividendModel>(Field::dividend_model, given);
    const Time start = start_of(given).value_or(0.0);
    const auto today = sources.terms.get<Date>(Field::valuation_date);
    if (start != Time{0.0} && !(today && start == Time{*today})) {
        trade.start = clock.years(role_of(Field::start), start);
    }
    add_summary(given, clock.earliest() <= 0, trade);
    if (const auto frequency = frequency_of(given))
        add_schedule(*frequency, start, sources, clock, trade);
}

}  // namespace optmc::io
