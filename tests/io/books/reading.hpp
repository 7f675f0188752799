// What the tests of the book reader share.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "io/books/read_book.hpp"
#include "tests/io/tags.hpp"

namespace optmc::io::test {

using Flags = std::vector<std::pair<Field, std::string>>;

struct Reading {
    Book book;
    Diagnostics diagnostics;

    [[nodiscard]] Position option(std::size_t index) const {
        return book.options.unpacked().at(index);
    }

    [[nodiscard]] std::string warnings_with(std::string_view words) const {
        return tags_with(diagnostics, words);
    }

    // "european american".
    [[nodiscard]] std::string exercises() const {
        std::string list;
        for (const Position& position : book.options.unpacked()) {
            list.append(list.empty() ? "" : " ").append(name_of(position.exercise));
        }
        return list;
    }

    // "3 strike not-allowed; 7 malformed".
    [[nodiscard]] std::string faults() const {
        std::string list;
        for (const Diagnostic& error : book.errors) {
            list += (list.empty() ? "" : "; ") + tag_of(error);
        }
        return list;
    }
};

inline BookOptions options_of(const Flags& flags, Diagnostics& diagnostics) {
    Inputs inputs;
    for (const auto& [field, value] : flags) {
        inputs.add(field, {value});
    }
    return read_book_options(inputs, diagnostics);
}

inline Reading read_bare(const std::string& text, const Flags& flags,
                         const std::string& market = "") {
    Reading reading;
    const BookOptions options = options_of(flags, reading.diagnostics);
    const Market rows =
        market.empty() ? Market{} : read_market({"market", market}, options, reading.diagnostics);
    reading.book = read_book(Source{"book", text}, rows, options, reading.diagnostics);
    return reading;
}

// Adds a flag for each required term that `flags` lacks, so that a test's book can be short.
inline Flags with_usual(Flags flags) {
    const Flags usual{{Field::type, "call"}, {Field::spot, "100"},
                      {Field::strike, "90"}, {Field::maturity, "1"},
                      {Field::rate, "4%"},   {Field::valuation_date, "2027-01-15"},
                      {Field::vol, "20%"}};
    for (const auto& flag : usual) {
        if (std::ranges::count(flags, flag.first, &Flags::value_type::first) == 0) {
            flags.push_back(flag);
        }
    }
    return flags;
}

inline Reading read(const std::string& text, const Flags& flags = {},
                    const std::string& market = "") {
    return read_bare(text, with_usual(flags), market);
}

inline void check_refused(const std::string& text, const std::string& tag, const std::string& words,
                          const Flags& flags = {}, const std::string& market = "") {
    check_error(error_of([&] { read(text, flags, market); }), tag, words);
}

}  // namespace optmc::io::test
