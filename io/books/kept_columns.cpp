// Matches the names in `by` and `keep_columns` to headers, and copies those columns' cells.
#include "io/books/kept_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/text.hpp"

namespace optmc::io {
namespace {

struct KeptSource {
    std::string header;
    std::optional<std::size_t> column{};
    std::optional<Field> field{};  // fills in where the row has no cell

    friend bool operator==(const KeptSource&, const KeptSource&) = default;
};

KeptSource source_named(const std::string& name, Field flag, const Table& table) {
    const auto column = find_header(table.headers, name);
    auto field = find_field(name);
    if (field != Field::underlying && field != Field::currency && field != Field::type &&
        field != Field::payoff) {
        field.reset();
    }
    if (column) return {table.headers[*column], column, flag == Field::by ? field : std::nullopt};
    if (field) return {std::string{role_of(*field)}, std::nullopt, field};
    refuse(codes::missing, flag,
           fmt::format("{} has no column {}: use one of {}", table.name, in_quotes(name),
                       quoted_list(table.headers)));
}

std::vector<KeptSource> kept_sources(Field flag, const Table& table, const BookOptions& options) {
    std::vector<KeptSource> sources;
    const auto add = [&](const std::string& name) {
        KeptSource source = source_named(name, flag, table);
        if (std::ranges::count(sources, source) == 0) sources.push_back(std::move(source));
    };
    for (const std::string& name : flag == Field::by ? options.by : options.keep_columns) {
        if (flag == Field::by || !same_name(name, "all")) {
            add(name);
            continue;
        }
        for (const std::string& header : table.headers) {
            if (!header.empty()) add(header);
        }
    }
    return sources;
}

std::string_view resolved_text(Field field, const Book& book, std::size_t entry) {
    const Entry& at = book.entries[entry];
    if (field == Field::underlying) return book.underlyings[at.underlying];
    if (field == Field::currency) return book.currency(entry);
    if (at.kind != Entry::Kind::option) return at.kind == Entry::Kind::stock ? "stock" : "";
    const DatedTrade* const trade = book.trade(entry);
    if (trade != nullptr && trade->linear_type) return name_of(*trade->linear_type);
    const Position option = book.options[at.index];
    if (field == Field::payoff) return name_of(option.payoff);
    const auto contract =
        trade != nullptr && trade->contract ? trade->contract : built_in_of(option.payoff);
    return contract && !contract->uses_type() ? "" : name_of(option.type);
}

}  // namespace

void check_kept_columns(const Table& table, const BookOptions& options) {
    for (const Field flag : {Field::by, Field::keep_columns}) kept_sources(flag, table, options);
}

KeptColumns keep_columns(const Table& table, const Book& book, const BookOptions& options) {
    KeptColumns kept;
    std::vector<KeptSource> sources;
    for (const auto& [flag, indices] :
         {std::pair{Field::by, &kept.by}, std::pair{Field::keep_columns, &kept.copied}}) {
        for (const KeptSource& source : kept_sources(flag, table, options)) {
            indices->push_back(std::ranges::find(sources, source) - sources.begin());
            if (indices->back() < sources.size()) continue;
            sources.push_back(source);
            kept.headers.push_back(source.header);
        }
    }
    kept.ends.reserve(book.entries.size() * sources.size());
    for (std::size_t row = 0; !sources.empty() && row < book.entries.size(); ++row) {
        for (const auto& [header, column, field] : sources) {
            // A faulty row's cells may be under the wrong headers.
            if (field && !(column && table.has_value(row, *column))) {
                kept.text += resolved_text(*field, book, row);
            } else if (column && !table.is_faulty(row)) {
                kept.text += trim(table.cell(row, *column).text);
            }
            kept.ends.push_back(kept.text.size());
        }
    }
    return kept;
}

}  // namespace optmc::io
