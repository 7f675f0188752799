// Draws a few of a surface's smiles, and gives the error of its fit.
#include "io/report/smiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "io/report/plot.hpp"
#include "io/text/figures.hpp"

namespace optmc::io {
namespace {

constexpr std::size_t most_surfaces = 12;
constexpr std::size_t most_smiles = 4;          // the style sheet has a colour for each
constexpr std::size_t most_quotes_drawn = 120;  // of a smile
constexpr int curve_pieces = 60;

struct DrawnSmile {
    double time = 0;
    std::vector<VolQuote> quotes{};  // by strike
    std::vector<VolQuote> curve{};
};

// The first and last expiries, and others evenly between them.
std::vector<DrawnSmile> smiles_to_draw(const FittedSurface& surface) {
    std::map<double, std::vector<VolQuote>> by_time;
    for (const FittedQuote& one : surface.quotes()) by_time[one.quote.time].push_back(one.quote);
    const std::size_t count = std::min(by_time.size(), most_smiles);
    std::vector<DrawnSmile> smiles;
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t index = i == 0 ? 0 : i * (by_time.size() - 1) / (count - 1);
        const auto& [time, quotes] =
            *std::next(by_time.begin(), static_cast<std::ptrdiff_t>(index));
        DrawnSmile& smile = smiles.emplace_back(DrawnSmile{time, quotes});
        for (int point = 0; point <= curve_pieces; ++point) {
            const double strike = std::lerp(quotes.front().strike, quotes.back().strike,
                                            point / double{curve_pieces});
            smile.curve.push_back({time, strike, surface.fitted_vol(time, strike)});
        }
    }
    return smiles;
}

std::string expiry_label(double time) {
    return time < 0.99 ? counted(static_cast<std::uint64_t>(std::llround(365 * time)), "day")
                       : fmt::format("{:.1f} years", time);
}

void draw_smile(Plot& plot, const DrawnSmile& smile, std::size_t number) {
    std::string points;
    for (const VolQuote& at : smile.curve) {
        points += fmt::format("{:.1f},{:.1f} ", plot.x(at.strike), plot.y(100 * at.vol));
    }
    plot.add(fmt::format(R"(<g class="smile s{}"><polyline points="{}"/>)", number, points));
    const std::size_t stride = (smile.quotes.size() - 1) / most_quotes_drawn + 1;
    for (std::size_t i = 0; i < smile.quotes.size(); i += stride) {
        plot.add(fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5"/>)",
                             plot.x(smile.quotes[i].strike), plot.y(100 * smile.quotes[i].vol)));
    }
    plot.text("key", Plot::right - 70 * static_cast<double>(most_smiles - number), Plot::top + 6,
              "start", expiry_label(smile.time));
    plot.add("</g>");
}

Html smile_chart(const FittedSurface& surface) {
    const std::vector<DrawnSmile> smiles = smiles_to_draw(surface);
    Extent across{HUGE_VAL, -HUGE_VAL};
    Extent up = across;
    for (const DrawnSmile& smile : smiles) {
        for (const auto* const points : {&smile.quotes, &smile.curve}) {
            for (const VolQuote& at : *points) {
                // The margins give a lone strike, and a flat smile, something to be drawn on.
                for (const double side : {-1, 1}) {
                    across.include(at.strike * (1 + side * 0.01));
                    up.include(100 * at.vol + side * 0.5);
                }
            }
        }
    }
    if (!across.can_be_drawn() || !up.can_be_drawn()) return {};
    Plot plot{across.padded(0.02), {up.low, up.padded(0.1).high}};
    plot.draw_grid("%");
    for (std::size_t i = 0; i < smiles.size(); ++i) draw_smile(plot, smiles[i], i);
    plot.label_ticks_below();
    return plot.finish("The fitted vols against the quotes, by strike", "strike");
}

std::string fit_caption(const FittedSurface& surface) {
    const Misfit misfit = misfit_of(surface.quotes());
    return fmt::format(
        "The dots are quotes, and the lines are the fit that local vol follows. Over all {}, its "
        "error is {:.3f} vol points (root mean square), and at most {:.3f}.",
        counted(surface.quotes().size(), "quote"), 100 * misfit.rms, 100 * misfit.largest);
}

}  // namespace

void add_smiles(Page& page, std::span<const TermsUsed> trades) {
    std::set<std::string_view> seen;
    for (const TermsUsed& trade : trades) {
        for (const AssetTermsUsed& asset : trade.assets) {
            if (!asset.surface || !seen.insert(asset.underlying).second) continue;
            if (seen.size() > most_surfaces) continue;
            page.add_panel(
                Page::Width::half,
                asset.underlying.empty() ? "Implied vols" : "Implied vols of " + asset.underlying,
                smile_chart(*asset.surface), fit_caption(*asset.surface));
        }
    }
    if (seen.size() > most_surfaces) {
        const std::string rest = fmt::format("The first {} of {} are drawn.", most_surfaces,
                                             counted(seen.size(), "surface"));
        page.add_panel(Page::Width::full, "Other surfaces", html_list({&rest, 1}));
    }
}

}  // namespace optmc::io
