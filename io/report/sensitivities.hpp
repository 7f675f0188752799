// Sensitivities for people: their sums, their ladders by maturity, and the map of vega.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/report/page.hpp"
#include "io/report/tables.hpp"

namespace optmc::io {

// A position's own, or a book's totals. It refers to the result.
struct ShownSensitivities {
    std::span<const Sensitivity> rows;
    std::string subject;  // "the unit price", "the book's value in USD"
    std::optional<Date> today;
};

ShownSensitivities shown_sensitivities(const PricedPosition& priced);
ShownSensitivities shown_sensitivities(const PricedBook& priced);

// The sum for each input and underlying. Each input has at most `most_rows`, its largest.
TextTable sensitivity_table(const ShownSensitivities& shown, std::size_t most_rows);

// That table, the ladders and the maps.
void add_sensitivities(Page& page, const ShownSensitivities& shown);

// "12.3 +/- 0.4", of `scale` times the figure.
std::string sensitivity_text(double value, std::optional<double> error, double scale = 1);

// The distinct maturities or strikes of some rows, rising. If they are too many, equally many
// neighbours share each bucket.
class Buckets {
public:
    using Rows = std::span<const Sensitivity* const>;

    Buckets(Rows rows, std::optional<double> Sensitivity::*member, std::size_t most);

    [[nodiscard]] std::size_t count() const { return (values_.size() + width_ - 1) / width_; }
    [[nodiscard]] bool are_shared() const { return width_ > 1; }
    [[nodiscard]] std::size_t index_of(double value) const;
    [[nodiscard]] double first(std::size_t bucket) const { return values_[bucket * width_]; }
    [[nodiscard]] double last(std::size_t bucket) const;
    [[nodiscard]] std::string label(std::size_t bucket) const;  // "0.5", "90 to 95"

private:
    std::vector<double> values_;
    std::size_t width_ = 1;
};

// A heat map of one underlying's vega, by expiry and strike. Nothing is added if it has no quotes.
void add_vega_map(Page& page, const std::string& heading, Buckets::Rows rows);

}  // namespace optmc::io
