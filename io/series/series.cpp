// Finds the columns whose cells are labels, and groups the rows by them.
#include "io/series/series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// What the cells of one column say, when they are read as labels.
struct KeyColumn {
    std::size_t column = 0;
    std::map<std::string, Labels> labels{};  // by the cell's text
    bool has_wanted = false;
    bool has_measures = false;
    bool is_full = false;
};

KeyColumn read_key_column(const Table& table, const DatedRows& found, std::size_t column,
                          const LabelReader& reader) {
    KeyColumn key{column};
    std::size_t filled = 0;
    for (const std::size_t row : found.rows) {
        const std::string text = reader.as_wanted(text_at(table, row, column));
        filled += text.empty() ? 0 : 1;
        key.labels.try_emplace(text);
    }
    key.is_full = 2 * filled > found.rows.size();
    key.has_measures =
        !is_ticker_header(table.headers[column]) &&
        std::ranges::any_of(key.labels, [&](const auto& entry) {
            return reader.shows_measures(entry.first) || reader.is_chosen(entry.first);
        });
    for (auto& [text, labels] : key.labels) {
        if (is_ticker_header(table.headers[column]) && !text.empty()) {
            labels.add_name(text);
        } else {
            reader.read(text, labels, key.has_measures);
        }
        key.has_wanted = key.has_wanted || reader.has_wanted(labels);
    }
    return key;
}

// A column of names is known by a wanted name in it. Failing that it is known by its header, so
// that a table of other stocks is not taken for the wanted one.
std::vector<KeyColumn> find_key_columns(const Table& table, const DatedRows& found,
                                        std::span<const DatedColumn> columns,
                                        const LabelReader& reader) {
    using Kind = DatedColumn::Kind;
    const bool is_wide = std::ranges::any_of(columns, [&](const DatedColumn& column) {
        return column.kind == Kind::numbers && reader.has_wanted(column.labels);
    });
    std::vector<KeyColumn> keys;
    std::optional<KeyColumn> by_header;
    for (std::size_t column = 0; column < columns.size(); ++column) {
        const std::string& header = table.headers[column];
        const Kind kind = columns[column].kind;
        const bool is_named = is_name_header_of_series(header) && !reader.is_wanted(header);
        if (kind != Kind::words && !(is_named && kind == Kind::numbers)) continue;
        KeyColumn key = read_key_column(table, found, column, reader);
        const bool is_counter = kind == Kind::numbers && key.labels.size() == found.rows.size();
        if (is_counter || (!key.is_full && !is_named)) continue;
        if (key.has_measures || (key.has_wanted && !is_wide)) {
            keys.push_back(std::move(key));
        } else if (is_named && !is_wide && (!by_header || is_ticker_header(header))) {
            by_header = std::move(key);
        }
    }
    if (by_header && std::ranges::none_of(keys, &KeyColumn::has_wanted)) {
        keys.push_back(std::move(*by_header));
    }
    return keys;
}

// One company's full name, or its ISIN, need not be like its ticker. It then splits no rows, and is
// left to check_nameless.
bool only_hints(const Table& table, const KeyColumn& key) {
    return key.labels.size() == 1 && !key.has_wanted && !key.has_measures &&
           !is_ticker_header(table.headers[key.column]) &&
           !looks_like_ticker(key.labels.begin()->first);
}

using RowGroups = std::map<std::vector<std::string>, std::vector<std::size_t>>;

RowGroups group_rows(const Table& table, const DatedRows& found, std::span<const KeyColumn> keys,
                     const LabelReader& reader) {
    RowGroups groups;
    std::vector<std::string> texts(keys.size());
    for (const std::size_t row : found.rows) {
        for (std::size_t i = 0; i < keys.size(); ++i) {
            texts[i] = reader.as_wanted(text_at(table, row, keys[i].column));
            if (texts[i].empty() && !has_gap_at(table, row, found.date_column)) {
                table.refuse_line(codes::missing, table.line(row),
                                  fmt::format("column {}: missing: give each row its name",
                                              in_quotes(table.headers[keys[i].column])),
                                  "underlying");
            }
        }
        groups[texts].push_back(row);
    }
    return groups;
}

}  // namespace

std::vector<Series> list_series(const Table& table, const DatedRows& found,
                                std::span<const DatedColumn> columns, const LabelReader& reader) {
    constexpr std::size_t most_series = 1'000'000;
    std::vector<KeyColumn> keys = find_key_columns(table, found, columns, reader);
    std::erase_if(keys, [&](const KeyColumn& key) { return only_hints(table, key); });
    RowGroups groups = group_rows(table, found, keys, reader);
    if (groups.size() * columns.size() > most_series) {
        table.refuse(codes::over_limit, fmt::format("over the limit of {} series of values",
                                                    with_commas(most_series)));
    }
    std::vector<Series> all;
    for (auto& [texts, rows] : groups) {
        const auto shared_rows = std::make_shared<const std::vector<std::size_t>>(std::move(rows));
        for (std::size_t column = 0; column < columns.size(); ++column) {
            const auto& [kind, dated_by, labels, hints] = columns[column];
            const bool is_labelled =
                labels.measure || labels.is_chosen || reader.has_wanted(labels);
            if (kind == DatedColumn::Kind::dates || table.headers[column].empty() ||
                (!is_labelled && (kind == DatedColumn::Kind::words ||
                                  is_name_header_of_series(table.headers[column]))) ||
                std::ranges::count(keys, column, &KeyColumn::column) > 0) {
                continue;
            }
            Series series{column, dated_by, shared_rows, table.headers[column], labels, hints};
            series.is_bare = keys.empty() && labels.names.size() == 1 && !labels.measure;
            for (std::size_t i = 0; i < keys.size(); ++i) {
                series.labels.add(keys[i].labels.at(texts[i]));
                series.title = texts[i] + " " + series.title;
            }
            all.push_back(std::move(series));
        }
    }
    return all;
}

}  // namespace optmc::io
