// Looks for a column that may hold better prices than the one that was picked.
#include <algorithm>

#include "io/fields/fields.hpp"
#include "io/series/series.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

bool speaks_of_adjusting(const Series& series) {
    return std::ranges::any_of(words_of(series.title), [](const std::string& word) {
        return word.starts_with("adj") || word.starts_with("ajust") ||
               word.starts_with("bereinigt");
    });
}

// "Value" may be a day's turnover, or a holding's worth, if anything stands beside it.
bool is_rival(const Series& other, const Series& picked) {
    if (other.rows != picked.rows || other.column == picked.column) return false;
    if (picked.labels.measure_key == "value") return other.labels.measure_key != "value";
    // A column that is surely an adjusted close was passed over only for being empty.
    if (other.labels.measure == Measure::adjusted && other.labels.measure_key != "adjusted" &&
        other.labels.names == picked.labels.names)
        return false;
    return picked.labels.measure && picked.labels.measure != Measure::adjusted &&
           other.labels.measure != Measure::other && speaks_of_adjusting(other) &&
           (picked.labels.names.empty() ||
            other.title.find(picked.labels.names[0]) != std::string::npos);
}

}  // namespace

void warn_of_rivals(const Table& table, std::span<const Series> all, std::span<const Series> picked,
                    Diagnostics& diagnostics) {
    std::vector<const Series*> suspects;
    const bool has_value = std::ranges::any_of(
        picked, [](const Series& series) { return series.labels.measure_key == "value"; });
    for (const Series& other : all) {
        if (has_value || speaks_of_adjusting(other)) suspects.push_back(&other);
    }
    for (const Series& series : picked) {
        const auto rival = std::ranges::find_if(
            suspects, [&](const Series* other) { return is_rival(*other, series); });
        if (rival == suspects.end()) continue;
        diagnostics.warn(
            codes::assumed, table.about("history_column"),
            message("{} is read as the price, and {} is not: if that is wrong, give {}",
                    in_quotes(series.title), in_quotes((*rival)->title),
                    mention(Field::history_column)));
        return;
    }
}

}  // namespace optmc::io
