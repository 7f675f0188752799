// Draws one underlying's vega as a heat map, by expiry and strike.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/output/sensitivity_sums.hpp"
#include "io/report/plot.hpp"
#include "io/report/sensitivities.hpp"

namespace optmc::io {
namespace {

constexpr std::size_t most_map_rows = 18;
constexpr std::size_t most_map_columns = 25;
constexpr std::size_t most_strike_labels = 9;
constexpr double vol_point = 0.01;

// The first expiry is at the top, as in the ladder beside it.
class VegaMap {
public:
    explicit VegaMap(Buckets::Rows quotes)
        : expiries_(quotes, &Sensitivity::maturity, most_map_rows),
          strikes_(quotes, &Sensitivity::strike, most_map_columns),
          cells_(expiries_.count() * strikes_.count()),
          plot_({0, static_cast<double>(strikes_.count())},
                {static_cast<double>(expiries_.count()), 0}) {
        for (const Sensitivity* const quote : quotes) {
            const std::size_t row = expiries_.index_of(quote->maturity.value_or(0));
            const std::size_t column = strikes_.index_of(quote->strike.value_or(0));
            cells_[row * strikes_.count() + column].add(*quote);
        }
        for (const SensitivitySum& cell : cells_) {
            largest_ = std::max(largest_, std::abs(cell.value()));
        }
    }

    [[nodiscard]] Html draw() {
        if (!std::isnormal(largest_)) return {};
        for (std::size_t row = 0; row < expiries_.count(); ++row) {
            const double middle = plot_.y(static_cast<double>(row) + 0.5);
            plot_.text("tick", Plot::left - 7, middle + 4, "end",
                       significant(expiries_.first(row), 3) + "y");
            for (std::size_t column = 0; column < strikes_.count(); ++column)
                draw_cell(row, column);
        }
        const std::size_t stride = (strikes_.count() - 1) / most_strike_labels + 1;
        for (std::size_t column = 0; column < strikes_.count(); column += stride) {
            plot_.label_below(static_cast<double>(column) + (strikes_.are_shared() ? 0 : 0.5),
                              significant(strikes_.first(column), 4));
        }
        return plot_.finish("Vega by expiry and strike", "strike");
    }

    [[nodiscard]] std::string caption() const {
        return fmt::format(
            "Blue gains and red loses as a quote rises; the deepest shade is {} per vol point. "
            "Grey "
            "is within two standard errors of 0.{} Point at a cell for its figure.",
            money(vol_point * largest_),
            expiries_.are_shared() || strikes_.are_shared()
                ? " Neighbouring quotes share a cell, which is their sum."
                : "");
    }

private:
    void draw_cell(std::size_t row, std::size_t column) {
        constexpr double palest = 0.06;
        const SensitivitySum& cell = cells_[row * strikes_.count() + column];
        if (cell.value() == 0) return;
        const double size = std::abs(cell.value());
        const std::string_view sign = cell.value() > 0 ? "gain" : "loss";
        const auto across = static_cast<double>(column);
        const auto down = static_cast<double>(row);
        plot_.add(fmt::format(R"(<g opacity="{:.2f}"><title>{} years, strike {}: {}</title>)",
                              std::lerp(palest, 1.0, size / largest_), expiries_.label(row),
                              strikes_.label(column),
                              sensitivity_text(cell.value(), cell.std_error(), vol_point)));
        plot_.box(cell.may_be_noise() ? "noise" : sign, plot_.x(across) + 0.5, plot_.y(down) + 0.5,
                  plot_.x(across + 1) - 0.5, plot_.y(down + 1) - 0.5);
        plot_.add("</g>");
    }

    Buckets expiries_;
    Buckets strikes_;
    std::vector<SensitivitySum> cells_;  // row by row
    Plot plot_;
    double largest_ = 0;
};

}  // namespace

void add_vega_map(Page& page, const std::string& heading, Buckets::Rows rows) {
    std::vector<const Sensitivity*> quotes(rows.begin(), rows.end());
    std::erase_if(quotes, [](const Sensitivity* row) { return !row->maturity || !row->strike; });
    VegaMap map{quotes};
    page.add_panel(Page::Width::half, heading, map.draw(), map.caption());
}

}  // namespace optmc::io
