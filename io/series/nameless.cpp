// Looks for signs that prices with no name are another stock's.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "io/infer/spelt_number.hpp"
#include "io/series/series.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

struct Sign {
    std::string place;  // completes "its ..."
    std::string text;
    bool names_a_stock;
};

bool has_ticker(std::string_view text) {
    return std::ranges::any_of(split(text, ' '), [](std::string_view word) {
        return word.size() > 2 && looks_like_ticker(word) && !is_currency(word);
    });
}

// Downloads are called "QUIL Historical Data", "daily_QUIL" or "quil_us_d".
bool is_named_for_ticker(std::string stem) {
    std::ranges::replace_if(
        stem, [](char c) { return !is_letter(c) && !is_digit(c); }, ' ');
    const std::vector<std::string_view> words = split(stem, ' ');
    return (words.size() == 3 && words[1].size() == 2 && words[2] == "d") ||
           std::ranges::any_of(words, [](std::string_view word) {
               return has_ticker(word) &&
                      !is_among(key_of(word), "data hist daily close price eod ohlc ohlcv csv");
           });
}

std::vector<Sign> signs_of(const Table& table, const Series& series) {
    std::vector<Sign> signs;
    for (const std::string& hint : series.hints) {
        signs.push_back({"title", hint, looks_like_ticker(hint) || has_ticker(hint)});
    }
    const std::size_t row = series.rows->front();
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        const std::string& header = table.headers[column];
        const std::string text = text_at(table, row, column);
        if (has_gap_at(table, row, column) || text != text_at(table, series.rows->back(), column) ||
            measure_of(header) ||
            is_among(key_of(header), "exchange market mic currency source type")) {
            continue;
        }
        signs.push_back({"column " + in_quotes(header), text,
                         is_name_header_of_series(header) || has_ticker(text)});
    }
    const std::string stem = std::filesystem::path{table.name}.stem().string();
    signs.push_back({"name", stem, looks_like_ticker(stem) || is_named_for_ticker(stem)});
    return signs;
}

}  // namespace

void check_nameless(const Table& table, const Series& series, const std::string& name,
                    Diagnostics& diagnostics) {
    const std::vector<Sign> signs = signs_of(table, series);
    const std::string key = key_of(without_market(name).value_or(name));
    const auto agrees = [&](const Sign& sign) {
        return key_of(sign.text).find(key) != std::string::npos;
    };
    const auto other = std::ranges::find_if(signs, &Sign::names_a_stock);
    if (other == signs.end() || std::ranges::any_of(signs, agrees)) return;
    const std::string problem = fmt::format("its {} has {}, and the book's underlying is {}",
                                            other->place, in_quotes(other->text), in_quotes(name));
    if (other->place == "title" && without_market(other->text) && looks_like_ticker(other->text)) {
        table.refuse(codes::conflict, problem + ": the file is about another stock", "underlying");
    }
    diagnostics.warn(codes::conflict, table.about("underlying"),
                     problem + ": the file may be about another stock");
}

}  // namespace optmc::io
