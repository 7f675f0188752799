// Reads curves of zero rates, discount factors or par yields.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/infer/column_values.hpp"
#include "io/market/currencies.hpp"
#include "io/market/market_table.hpp"
#include "io/market/tables.hpp"
#include "io/text/text.hpp"
#include "pricing/market/bootstrap.hpp"

namespace optmc::io {
namespace {

constexpr std::string_view curves_layout =
    "a date, tenor or maturity, beside a rate, discount or par, and a currency if there are "
    "several";
constexpr std::string_view discount_headers = "discount discountfactor df";
constexpr std::string_view zero_headers = "rate zerorate zero zeroyield spotrate interestrate";
constexpr std::string_view par_headers = "par paryield parrate";
constexpr std::string_view pillar_date_headers = "expiry maturitydate pillardate enddate";

enum class CurveQuote { zero, discount, par };

struct Pillar {
    double value = 0;
    std::size_t row = 0;
};

class CurvesReader {
public:
    CurvesReader(const Table& table, const BookOptions& options, Market& market,
                 Diagnostics& diagnostics)
        : table_(&table),
          cells_(table, Field::curves, curves_layout, options, market, diagnostics),
          unit_(options.rate_unit),
          kind_(column_among(table, discount_headers) ? CurveQuote::discount
                : column_among(table, zero_headers)   ? CurveQuote::zero
                                                      : CurveQuote::par),
          values_(cells_.require(kind_ == CurveQuote::discount ? discount_headers
                                 : kind_ == CurveQuote::zero   ? zero_headers
                                                               : par_headers,
                                 "a rate, a discount or a par yield")),
          currencies_(cells_.take_key(Field::currency)) {
        cells_.require_time(pillar_date_headers);
        cells_.keep_today();
    }

    std::vector<Curve> read(Diagnostics& diagnostics) {
        Occurrences gaps;
        std::string first_gap;
        for (const std::size_t row : cells_.rows()) {
            if (!cells_.is_gap(row, values_)) {
                add_pillar(row);
                continue;
            }
            if (!gaps) first_gap = in_quotes(cells_.time_text(row));
            gaps.add(table_->line(row));
        }
        if (pillars_.empty()) {
            table_->refuse(codes::missing,
                           fmt::format("it has no pillar after today: use {}", curves_layout),
                           role_of(Field::curves));
        }
        diagnostics.warn_at(gaps, codes::skipped_lines, table_->about(role_of(Field::curves)),
                            "a pillar with no value is left out, first " + first_gap);
        cells_.finish();
        std::vector<Curve> curves;
        curves.reserve(pillars_.size());
        for (const auto& [currency, pillars] : pillars_)
            curves.push_back(curve_from(currency, pillars));
        return curves;
    }

private:
    double discount_at(std::size_t row) {
        constexpr std::string_view words = "a discount factor above 0, such as 0.97";
        const double discount = cells_.number(row, values_, words).value;
        if (discount < 1e-40 || discount > 2) cells_.refuse_value(row, values_, words);
        return discount;
    }

    [[nodiscard]] std::string currency_at(std::size_t row, std::size_t column) const {
        const std::string_view text = cells_.text(row, column);
        std::string code = currency_code(text);
        const auto is_plain = [](char c) { return is_letter(c) || is_digit(c); };
        if (cells_.is_gap(row, column) || is_spreadsheet_error(text) ||
            !std::ranges::all_of(code, is_plain)) {
            cells_.refuse_value(row, column, allowed(Field::currency));
        }
        return code;
    }

    void add_pillar(std::size_t row) {
        const double time = cells_.time(row);
        const double value = kind_ == CurveQuote::discount
                                 ? discount_at(row)
                                 : cells_.annual(row, values_, Field::rate, unit_);
        if (time < 0) {
            cells_.refuse_time(codes::not_allowed, row,
                               fmt::format("{} is before the valuation date: use that day's curve",
                                           in_quotes(cells_.time_text(row))));
        }
        if (time == 0 && kind_ == CurveQuote::discount && value != 1) {
            cells_.refuse_value(row, values_, "1 for the valuation date");
        }
        if (time == 0) return;
        const std::string currency = currencies_ ? currency_at(row, *currencies_) : "";
        const Pillar& known =
            pillars_[currency].try_emplace(time, Pillar{value, row}).first->second;
        if (known.value == value) return;
        cells_.refuse_time(codes::repeated, row,
                           fmt::format("{} is also on line {}: give a curve one value for each "
                                       "time, and several curves a column currency",
                                       in_quotes(cells_.time_text(row)), table_->line(known.row)));
    }

    [[nodiscard]] Curve curve_from(const std::string& currency,
                                   const std::map<double, Pillar>& pillars) const {
        Curve curve{.currency = currency};
        for (const auto& [time, pillar] : pillars) {
            if (kind_ == CurveQuote::par) {
                if (add_par_pillar(curve, time, pillar.value)) continue;
                cells_.refuse_value(pillar.row, values_,
                                    "a par yield that some rate can give, after the earlier ones");
            }
            const bool is_zero = kind_ == CurveQuote::zero;
            const double rate = is_zero ? pillar.value : zero_rate_of_discount(time, pillar.value);
            if (!is_zero && std::abs(rate) >= 1) {
                cells_.refuse_value(pillar.row, values_,
                                    "a discount factor, such as 0.97: this one means a rate of "
                                    "over 100% a year");
            }
            if (std::abs(rate * time) > 100) {
                cells_.refuse_value(pillar.row, values_,
                                    "a rate whose product with its time is within -100 to 100");
            }
            curve.times.push_back(time);
            curve.rates.push_back(rate);
        }
        return curve;
    }

    const Table* table_;
    MarketTable cells_;
    std::optional<Unit> unit_;
    CurveQuote kind_;
    std::size_t values_;
    std::optional<std::size_t> currencies_;
    std::map<std::string, std::map<double, Pillar>> pillars_;  // by currency, then time
};

std::vector<std::size_t> tenor_columns(const Table& table) {
    std::vector<std::size_t> tenors;
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        const std::string& header = table.headers[column];
        if (is_date_or_tenor(header) && !is_date(header)) tenors.push_back(column);
    }
    return tenors;
}

// As a fraction it would be 25% or more.
bool is_large_yield(std::string_view text) {
    const auto spelt = scan_number(text);
    const bool has_comma = text.find(',') != std::string_view::npos;
    return spelt && !spelt->percent &&
           spelt->value(has_comma ? DecimalMark::comma : DecimalMark::point) >= 0.25;
}

}  // namespace

Table curves_table(Source source, Diagnostics& diagnostics) {
    const std::string known =
        fmt::format("{} {} {} {} {} {} currency ccy", discount_headers, zero_headers, par_headers,
                    pillar_date_headers, period_headers, day_headers);
    const auto knows = [&](std::string_view header) {
        return is_among(key_before_unit(header), known) ||
               (is_date_or_tenor(header) && !is_date(header));
    };
    return read_table(std::move(source), knows, diagnostics);
}

// Treasuries publish par yields in percent, with a row for each day and a column for each tenor.
void add_curves(const Table& table, const BookOptions& options, Market& market,
                Diagnostics& diagnostics) {
    market.curves_name = table.name;
    const std::vector<std::size_t> tenors = tenor_columns(table);
    if (tenors.empty() || !column_among(table, day_headers)) {
        market.curves = CurvesReader{table, options, market, diagnostics}.read(diagnostics);
        return;
    }
    Table list = unpivoted(table, tenors, "tenor", "par");
    const bool is_percent =
        !options.rate_unit && list.any_value(list.headers.size() - 1, {is_large_yield});
    if (is_percent) list.headers.back() = "par (%)";
    list.headers[column_among(list, day_headers).value()] = "as of";
    market.curves = CurvesReader{list, options, market, diagnostics}.read(diagnostics);
    diagnostics.warn(codes::assumed, table.about(role_of(Field::curves)),
                     fmt::format("tenors across are read as par yields{}, paid half-yearly: for "
                                 "zero rates, use the columns tenor and rate",
                                 is_percent ? " in percent" : ""));
}

}  // namespace optmc::io
