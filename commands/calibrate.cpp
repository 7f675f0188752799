// calibrate: Heston's parameters for each underlying that has quoted vols.
#include "commands/calibrate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "commands/holding.hpp"
#include "io/market/tables.hpp"
#include "io/text/figures.hpp"
#include "io/text/text.hpp"
#include "io/trades/market_use.hpp"
#include "pricing/trades/terms_used.hpp"

namespace optmc::commands {
namespace {

using io::Field;

constexpr double poor_rms_error = 1 / vol_points;

// A market file needs a name for each row.
constexpr std::string_view nameless_underlying = "ASSET";

std::vector<std::string> names_to_fit(const io::Inputs& inputs, const io::Market& market) {
    if (const auto name = inputs.text(Field::underlying)) return {*name};
    std::vector<std::string> names = market.surface_names.names;
    if (names.front().empty() && market.underlyings.size() == 1) {
        return {market.underlyings.begin()->first};
    }
    std::erase_if(names,
                  [&](const std::string& name) { return market.surface_of(name) == nullptr; });
    if (names.size() > 1 && inputs.has(Field::spot)) {
        io::refuse(io::codes::conflict, Field::spot,
                   io::message("one spot cannot serve the {} underlyings of {}: give each its own "
                               "in a {} file, or choose one with {}",
                               names.size(), market.surface_names.file, io::mention(Field::market),
                               io::mention(Field::underlying)));
    }
    return names;
}

InputError about_underlying(const InputError& error, const std::string& name) {
    Diagnostic fault = error.diagnostic();
    const std::string quoted = io::in_quotes(name);
    if (!name.empty() && fault.message.text.find(quoted) == std::string::npos) {
        io::append(fault.message, fmt::format(" (for the underlying {})", quoted));
    }
    return InputError{std::move(fault)};
}

double last_expiry_of(const Calibration& calibration) {
    return calibration.surface.quotes().back().time;
}

// The cells of an underlying's row in a market file. A curve leaves the rate empty.
io::Record market_row(const Calibration& calibration) {
    const auto& [underlying, currency, surface, forwards, fit] = calibration;
    return {{"underlying", underlying},
            {"spot", forwards.spot},
            {"dividend", forwards.yield.zero_rate(last_expiry_of(calibration))},
            {"model", std::string{name_of(Model::heston)}},
            {"v0", fit.v0},
            {"kappa", fit.kappa},
            {"theta", fit.theta},
            {"xi", fit.xi},
            {"rho", fit.rho},
            {"rate", forwards.rate.is_flat() ? io::Cell{forwards.rate.zero_rate(0)} : io::Cell{}},
            {"currency", currency.empty() ? io::Cell{} : io::Cell{currency}}};
}

void write_calibration(io::TreeWriter& out, const Calibration& calibration) {
    const HestonFit& fit = calibration.fit;
    io::write_fields(out, market_row(calibration));
    out.field("rms_error", vol_points * fit.rms_error);
    out.field("max_error", vol_points * fit.max_error);
    out.field("converged", fit.converged);
    out.key("quotes").objects(fit.quotes.size(), [&](io::TreeWriter& item, std::size_t i) {
        const auto& [quote, fitted] = fit.quotes[i];
        item.field("maturity", quote.time);
        item.field("strike", quote.strike);
        item.field("vol", quote.vol);
        item.field("fitted_vol", fitted);
        item.field("error", vol_points * (fitted - quote.vol));
    });
}

}  // namespace

std::string Calibration::errors() const {
    return fmt::format("{}, with an rms error of {} vol points and a largest error of {}",
                       io::counted(fit.quotes.size(), "quote"),
                       io::significant(vol_points * fit.rms_error, 2),
                       io::significant(vol_points * fit.max_error, 2));
}

std::vector<Field> CalibrateJob::fields() {
    using enum Field;
    return {model,  underlying, spot, rate,     dividend,  valuation_date, currency, market,
            curves, dividends,  vols, vol_unit, rate_unit, sheet,          decimal,  date_order};
}

void CalibrateJob::read_fields(const Request& request, const Ranks& /*ranks*/) {
    const auto model = request.inputs().text(Field::model);
    if (!model || io::same_name(io::trim(*model), name_of(Model::heston))) return;
    io::refuse(Field::model,
               fmt::format("{} is not allowed: use heston, the only model that is calibrated",
                           io::in_quotes(*model)));
}

void CalibrateJob::read_tables(const Request& request) {
    io::Market market = read_market_of_holding(request, diagnostics_);
    if (market.surface_names.file.empty()) {
        io::refuse(io::codes::missing, Field::vols,
                   "missing: give the quoted vols to fit, by underlying, expiry and strike");
    }
    for (auto& [name, terms] : market.underlyings) {
        // Every model of a stock has the same forwards, and this one needs no more terms.
        if (io::takes_cash_dividends(io::model_of(terms))) terms.erase(Field::model);
    }
    const std::vector<std::string> names = names_to_fit(request.inputs(), market);
    io::refuse_unmatched_names(names, market);

    // The forwards are those of a call on each underlying, as `price` would read it.
    Request call = request;
    for (const Field field : {Field::model, Field::valuation_date, Field::dividends}) {
        call.set_text(field, std::nullopt);
    }
    call.set_text(Field::type, "call");
    call.set_number(Field::strike, 0);
    for (const std::string& name : names) {
        try {
            add_underlying(name, call, market);
        } catch (const InputError& error) {
            throw about_underlying(error, name);
        }
    }
    const auto pays = [&](const std::string& name) { return market.dividends_of(name) != nullptr; };
    if (request.inputs().has(Field::dividends) && std::ranges::none_of(names, pays)) {
        diagnostics_.warn(io::codes::unused, {.field = io::info(Field::dividends).name},
                          io::message("{} has none to come for the underlyings that are fitted",
                                      io::mention(Field::dividends)));
    }
}

void CalibrateJob::add_underlying(const std::string& name, Request& call,
                                  const io::Market& market) {
    const VolSurface* const surface = market.surface_of(name);
    if (surface == nullptr) {
        io::refuse(io::codes::missing, Field::underlying,
                   fmt::format("{} has no quote for {}: use one of {}", market.surface_names.file,
                               io::in_quotes(name), io::quoted_list(market.surface_names.names)));
    }
    if (io::model_of(market.fallback_of(name, {}).terms) == Model::bachelier) {
        io::refuse(io::codes::conflict, Field::market,
                   "its model is bachelier, but heston is fitted to Black vols");
    }
    if (!name.empty()) call.set_text(Field::underlying, name);
    call.set_number(Field::maturity, surface->quotes().back().time);
    io::Diagnostics own;
    const io::Holding holding = read_holding(call, market, own, io::Purpose::price);
    for (const Diagnostic& warning : own.warnings) {
        const auto says_it = [&](const Diagnostic& known) {
            return known.message.text == warning.message.text;
        };
        if (std::ranges::none_of(warnings(), says_it)) add_warnings({&warning, 1});
    }
    const MarketData data = holding.market_data();
    calibrations_.push_back(
        {std::string{name.empty() ? nameless_underlying : market.spelling_of(name)},
         holding.currency, *surface, forwards_of(holding.as_trade(), MarketIndex{data})});
}

void CalibrateJob::warn_of_fit(const Calibration& calibration) {
    const auto warn = [&](io::Code code, Field field, const std::string& text) {
        diagnostics_.warn(
            code, {.field = io::info(field).name},
            fmt::format("heston for {} {}", io::in_quotes(calibration.underlying), text));
    };
    const HestonFit& fit = calibration.fit;
    if (!fit.converged) {
        warn("poor-fit", Field::model,
             "did not converge, so other parameters may fit better: " + calibration.errors());
    } else if (!(fit.rms_error <= poor_rms_error)) {
        warn("poor-fit", Field::model,
             "fits poorly, and will not give the quotes' prices as local-vol does: " +
                 calibration.errors());
    }
    constexpr std::size_t parameters = 5;
    if (fit.quotes.size() < parameters ||
        fit.quotes.front().quote.time == fit.quotes.back().quote.time) {
        warn("poor-fit", Field::vols,
             "has too few quotes or expiries to settle its five parameters: others fit as well, "
             "and give other prices");
    }
    if (const std::size_t quoted = calibration.surface.quotes().size();
        fit.quotes.size() < quoted) {
        warn(io::codes::skipped_lines, Field::vols,
             fmt::format("could not use {} of its {}", quoted - fit.quotes.size(),
                         io::counted(quoted, "quote")));
    }
    if (!calibration.forwards.yield.is_flat()) {
        warn(io::codes::assumed, Field::dividend,
             "takes one yield in place of a curve, so its forward is right only at the last "
             "quoted expiry");
    }
}

RunInfo& CalibrateJob::simulate(Engine& /*engine*/) {
    for (std::size_t done = 0; done < calibrations_.size(); ++done) {
        if (done > 0 && settings_.on_progress && !settings_.on_progress({})) {
            run_.ending = Ending::cancelled;
            calibrations_.erase(calibrations_.begin() + static_cast<std::ptrdiff_t>(done),
                                calibrations_.end());
            break;
        }
        Calibration& calibration = calibrations_[done];
        try {
            calibration.fit = calibrate_heston(calibration.surface, calibration.forwards);
        } catch (const InputError& error) {
            throw about_underlying(error, calibration.underlying);
        }
        warn_of_fit(calibration);
    }
    return run_;
}

std::string CalibrateJob::what_is_missing() const {
    return run_.ending == Ending::finished ? "" : "some underlyings were not fitted";
}

void CalibrateJob::describe(io::TreeWriter& out) const {
    using Layout = io::TreeWriter::Layout;
    out.object(Layout::lines, [&] {
        out.field("model", name_of(Model::heston));
        out.key("underlyings")
            .list(Layout::lines, calibrations_.size(), [&](io::TreeWriter& item, std::size_t i) {
                item.object(Layout::lines, [&] { write_calibration(item, calibrations_[i]); });
            });
        out.field("complete", why_partial().empty());
        out.key("warnings").value(warning_texts(), Layout::lines);
    });
}

io::ResultTable CalibrateJob::positions() const {
    io::ResultTable table{calibrations_.size()};
    const io::Record first = market_row(calibrations_.front());
    for (std::size_t column = 0; column < first.size(); ++column) {
        const auto cell = [this, column](std::size_t row) {
            return market_row(calibrations_[row])[column].cell;
        };
        for (std::size_t row = 0; row < table.rows; ++row) {
            const io::Cell sample = cell(row);
            if (std::holds_alternative<std::monostate>(sample)) continue;
            using enum io::ResultColumn::Type;
            table.columns.push_back(
                {first[column].name, std::holds_alternative<double>(sample) ? number : text, cell});
            break;
        }
    }
    return table;
}

}  // namespace optmc::commands
