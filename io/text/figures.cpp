// Rounds and formats numbers for display.
#include "io/text/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/text/numbers.hpp"
#include "optmc/names.hpp"

namespace optmc::io {
namespace {

// Returns the power of ten of the first digit, after `value` is rounded to `digits` digits.
int leading_place(double value, int digits) {
    const std::string text = fmt::format("{:.{}e}", value, digits - 1);
    return std::stoi(text.substr(text.find('e') + 1));
}

// Adds thousands separators if there are more than `longest_run` digits before the point.
std::string with_thousands(std::string text, std::size_t longest_run = 5) {
    const std::size_t first = text.starts_with('-') ? 1 : 0;
    std::size_t end = std::min(text.find('.'), text.size());
    if (end - first > longest_run) {
        for (; end > first + 3; end -= 3) text.insert(end - 3, 1, ',');
    }
    return text;
}

// Rounds to a multiple of 10^place, but to no more than the 15 digits that a double holds.
std::string to_place(double value, int place) {
    constexpr int most_digits = 15;
    const int leading = leading_place(value, most_digits);
    place = std::max(place, leading - most_digits + 1);
    if (std::abs(value) <= 0.5 * std::pow(10, place)) return "0";
    if (leading < -5 || leading > 11) {
        return fmt::format("{:.{}e}", value, std::max(leading - place, 0));
    }
    const double unit = std::pow(10, place);
    return with_thousands(place > 0 ? fmt::format("{:.0f}", std::round(value / unit) * unit)
                                    : fmt::format("{:.{}f}", value, -place));
}

struct Multiple {
    double size;
    std::string_view suffix;
};

// Formats `value` in the largest unit that does not exceed it. `multiples` must be in ascending
// order.
std::string in_multiples(double value, std::span<const Multiple> multiples) {
    Multiple best = multiples.front();
    for (const Multiple& multiple : multiples) best = value >= multiple.size ? multiple : best;
    return fmt::format("{}{}", significant(value / best.size, 3), best.suffix);
}

}  // namespace

std::string significant(double value, int digits) {
    if (value == 0 || !std::isfinite(value)) return value == 0 ? "0" : "-";
    std::string text = to_place(value, leading_place(value, digits) - digits + 1);
    if (text.find('.') != std::string::npos) {
        const std::size_t end = std::min(text.find('e'), text.size());
        const std::size_t last = text.find_last_not_of('0', end - 1);
        const std::size_t first_spare = text[last] == '.' ? last : last + 1;
        text.erase(first_spare, end - first_spare);
    }
    return text;
}

std::string rounded(double value, std::optional<double> error) {
    if (!error || !std::isnormal(*error) || !std::isnormal(value)) return significant(value, 9);
    return to_place(value, leading_place(*error, 2) - 1);
}

std::string with_error(double value, std::optional<double> error) {
    return error ? fmt::format("{} +/- {}", rounded(value, error), rounded(*error, error))
                 : rounded(value, error);
}

std::string money(double value, std::optional<double> error) {
    constexpr double to_cents = 0.1;  // an error of this size rounds to cents
    if (!(error > 0) && std::abs(value) < 10) return significant(value, 4);
    const std::string text = rounded(value, error > 0 ? error : to_cents);
    return text.find_first_of(",e") == std::string::npos ? with_thousands(text, 3) : text;
}

std::string from_to(Interval interval, std::optional<double> error) {
    return fmt::format("{} to {}", rounded(interval.low, error), rounded(interval.high, error));
}

std::optional<double> error_of(const std::optional<Interval>& interval) {
    constexpr double errors_across = 2 * 1.96;
    return interval ? std::optional{(interval->high - interval->low) / errors_across}
                    : std::nullopt;
}

std::string duration(double seconds) {
    constexpr std::array<Multiple, 6> units{
        {{1e-6, " us"}, {1e-3, " ms"}, {1, " s"}, {60, " min"}, {3600, " h"}, {86'400, " d"}}};
    return seconds == 0 ? "0" : in_multiples(seconds, units);
}

std::string abbreviated(double count) {
    constexpr std::array<Multiple, 5> units{
        {{1, ""}, {1e3, "k"}, {1e6, "M"}, {1e9, "G"}, {1e12, "T"}}};
    return in_multiples(count, units);
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string isa_list(std::span<const Isa> isas) {
    std::string list;
    for (const Isa isa : isas) list.append(list.empty() ? "" : " ").append(name_of(isa));
    return list;
}

std::string hardware_of(const RunInfo& run) {
    const std::string each =
        run.backend == Backend::cuda
            ? fmt::format("GPU{} {}", run.gpus.size() == 1 ? "" : "s", fmt::join(run.gpus, ","))
            : fmt::format("{} ({})", counted(run.threads, "thread"), name_of(run.isa));
    return run.ranks == 1 ? each : fmt::format("{} ranks, rank 0 with {}", run.ranks, each);
}

}  // namespace optmc::io
