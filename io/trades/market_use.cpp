// Chooses a position's model, curve and surface.
#include "io/trades/market_use.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// Strikes of 0.9, 1 and 1.1, or of 90, 100 and 110, may be meant as shares of the spot.
void check_strikes(const VolSurface& surface, double spot) {
    constexpr double far = 3;
    const std::vector<VolQuote>& quotes = surface.quotes();
    const auto is_low = [&](const VolQuote& quote) { return quote.strike < spot / far; };
    const auto is_high = [&](const VolQuote& quote) { return quote.strike > spot * far; };
    if (surface.unit() != StrikeUnit::price || spot <= 0 ||
        !(std::ranges::all_of(quotes, is_low) || std::ranges::all_of(quotes, is_high))) {
        return;
    }
    refuse(codes::doubtful_unit, Field::vols,
           fmt::format("every strike in {} is far from the spot, as {} on line {} is from {}: "
                       "give prices in the spot's unit, or percentages of it such as 90%",
                       surface.name(), quotes[0].strike, quotes[0].line, spot));
}

class MarketChooser {
public:
    MarketChooser(const MarketQuery& query, const Market& market, Terms& terms)
        : query_(&query), market_(&market), terms_(&terms) {}

    MarketUse choose() {
        choose_model();
        const Model model = model_of(*terms_);
        if (!market_->curves.empty()) choose_curve();
        if (model == Model::garman_kohlhagen || use_.is_currency) {
            choose_foreign_curve();
        } else if (!market_->curves.empty() && takes_cash_dividends(model)) {
            require_yield_of_pair();
        }
        if (!market_->surface_names.file.empty() && !query_->is_linear) choose_surface();
        use_.has_dividends = takes_cash_dividends(model) && !use_.is_currency &&
                             any_underlying([&](const std::string& name) {
                                 return market_->dividends_of(name) != nullptr;
                             });
        if (use_.any() && market_->is_dated) require_market_today(*terms_, *market_);
        return use_;
    }

private:
    [[nodiscard]] bool is_own(Field field) const { return query_->own[index_of(field)]; }

    template <class Test>
    [[nodiscard]] bool any_underlying(const Test& test) const {
        return std::ranges::any_of(query_->underlyings, test);
    }

    [[nodiscard]] bool has_yield() const {
        return terms_->get<Annual>(Field::dividend).value_or(Annual{}).fraction != 0;
    }

    void take_from_table(Field field) {
        use_.from_tables.set(index_of(field));
        terms_->erase(field);
    }

    void choose_model() {
        const bool is_quoted = !query_->is_linear && !is_own(Field::vol) &&
                               any_underlying([&](const std::string& name) {
                                   return market_->surface_of(name) != nullptr;
                               });
        const bool is_pair =
            !query_->currency.foreign.empty() && !(is_own(Field::dividend) && has_yield());
        const bool has_foreign_rate =
            terms_->has(Field::foreign_rate) &&
            (is_pair || (!has_yield() && !query_->general[index_of(Field::foreign_rate)]));
        const bool is_currency = (is_pair && !market_->curves.empty()) || has_foreign_rate;
        // Every model of a stock has the same forward.
        if (query_->is_linear && takes_cash_dividends(model_of(*terms_)))
            terms_->erase(Field::model);
        if (!terms_->has(Field::model)) {
            if (is_quoted && payoff_of(*terms_) != Payoff::vanilla) {
                terms_->set(Field::model, choice_of(Model::local_vol));
            } else if (is_currency &&
                       ((is_pair && !market_->curves.empty()) || is_quoted || query_->is_linear)) {
                terms_->set(Field::model, choice_of(Model::garman_kohlhagen));
            }
        }
        use_.is_currency = is_currency && model_of(*terms_) == Model::local_vol;
    }

    // `currency` may be empty.
    void do_without_curve(Field field, const std::string& currency) {
        use_.flat.set(index_of(field));
        if (terms_->has(field)) return;
        std::vector<std::string> known;
        for (const Curve& curve : market_->curves) known.push_back(curve.currency);
        if (currency.empty()) {
            refuse(codes::missing, Field::currency,
                   fmt::format("missing: {} has curves for {}, so give one of them",
                               market_->curves_name, quoted_list(known)));
        }
        refuse(codes::missing, Field::curves,
               fmt::format(
                   "{} has no pillar for {} ({}): add its curve, or give a {}",
                   market_->curves_name, in_quotes(currency),
                   known[0].empty() ? "it has no column currency" : "it has " + quoted_list(known),
                   role_of(field)));
    }

    void choose_curve() {
        const FoundCurrency& found = query_->currency;
        if (!found.conflict.empty()) refuse(codes::conflict, Field::currency, found.conflict);
        if (is_own(Field::rate)) return;
        const Curve* const curve = curve_of(found.currency, *market_);
        if (curve == nullptr) return do_without_curve(Field::rate, found.currency);
        take_from_table(Field::rate);
        use_.currency = curve->currency.empty() ? found.currency : curve->currency;
    }

    void choose_foreign_curve() {
        const std::string& foreign = query_->currency.foreign;
        if (foreign.empty() || is_own(Field::foreign_rate) || market_->curves.empty()) return;
        const bool is_list = query_->underlyings.size() > 1;
        for (const std::string& name : query_->underlyings) {
            const std::string own =
                is_list ? find_currency({.underlyings = name}, *market_).foreign : foreign;
            if (!has_named_curve(own, *market_)) return do_without_curve(Field::foreign_rate, own);
        }
        take_from_table(Field::foreign_rate);
        if (!is_list) use_.foreign_currency = foreign;
    }

    // Otherwise the foreign currency would earn nothing.
    void require_yield_of_pair() const {
        if (is_own(Field::dividend) || has_yield()) return;
        const bool has_pair =
            !query_->currency.foreign.empty() ||
            (model_of(*terms_) != Model::local_vol && any_underlying([](const std::string& name) {
                 return currency_pair(name).has_value();
             }));
        if (!has_pair) return;
        refuse(codes::conflict, Field::model,
               fmt::format("{} takes no foreign curve for a currency pair: use garman-kohlhagen or "
                           "local-vol, or give the foreign rate as the dividend",
                           name_of(model_of(*terms_))));
    }

    void choose_surface() {
        const Model model = model_of(*terms_);
        const bool is_local = model == Model::local_vol;
        const bool takes_black_vol = model == Model::black_scholes || model == Model::black76 ||
                                     model == Model::garman_kohlhagen;
        const bool is_list = query_->underlyings.size() > 1;
        if (!is_local && (!takes_black_vol || (is_own(Field::vol) && !is_list))) return;
        bool all_have_one = true;
        for (const std::string& name : query_->underlyings) {
            const VolSurface* const surface = market_->surface_of(name);
            all_have_one = all_have_one && surface != nullptr;
            if (surface == nullptr) {
                if (is_local || (!is_list && !terms_->has(Field::vol))) refuse_unquoted(name);
                use_.flat[index_of(Field::vol)] = query_->general[index_of(Field::vol)];
                continue;
            }
            use_.has_surface = true;
            const Terms* const row = is_list ? market_->find(name) : terms_;
            if (row != nullptr) check_strikes(*surface, row->get<double>(Field::spot).value_or(0));
        }
        if (use_.has_surface && is_own(Field::vol) && !is_local) {
            refuse(codes::conflict, Field::vol,
                   fmt::format("is not allowed beside underlyings that take theirs from {}: leave "
                               "the cell empty",
                               market_->surface_names.file));
        }
        if (all_have_one && !is_local) take_from_table(Field::vol);
    }

    [[noreturn]] void refuse_unquoted(const std::string& name) const {
        const TableNames& listed = market_->surface_names;
        refuse(
            codes::missing, Field::vols,
            fmt::format("{} has no quote for {} (it has {}): add its quotes, or give {}",
                        listed.file, in_quotes(name), quoted_list(listed.names),
                        model_of(*terms_) == Model::local_vol ? "a vol and the model black-scholes"
                                                              : "a vol"));
    }

    const MarketQuery* query_;
    const Market* market_;
    Terms* terms_;
    MarketUse use_;
};

}  // namespace

MarketUse use_market(const MarketQuery& query, const Market& market, Terms& terms) {
    return MarketChooser{query, market, terms}.choose();
}

std::string flat_warning(Field field, const Market& market) {
    return field == Field::vol
               ? fmt::format("{} has no quote for the underlying, so it takes the flag's flat vol",
                             market.surface_names.file)
               : fmt::format(
                     "{} has no curve for the {}currency, or that is not given, so the {} is the "
                     "flat one of the market file or the flag",
                     market.curves_name, field == Field::rate ? "" : "foreign ", role_of(field));
}

void require_market_today(const Terms& terms, const Market& market) {
    const auto own = terms.get<Date>(Field::valuation_date);
    if (!own || !market.today || own == market.today) return;
    refuse(
        codes::conflict, Field::valuation_date,
        fmt::format("{} is not allowed: the market's tables are counted from {}, so use that day",
                    format_date(*own), format_date(*market.today)));
}

bool takes_cash_dividends(Model model) {
    return is_used(Field::dividend, {.model = model});
}

}  // namespace optmc::io
