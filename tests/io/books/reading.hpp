// What the tests of the book reader share.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "io/books/read_book.hpp"
#include "optmc/errors.hpp"

namespace optmc::io::test {

using Flags = std::vector<std::pair<Field, std::string>>;

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

struct Reading {
    Book book;
    Diagnostics diagnostics;

    [[nodiscard]] const Position& option(std::size_t index) const { return book.options.at(index); }

    [[nodiscard]] std::size_t warnings_with(std::string_view part) const {
        return std::ranges::count_if(diagnostics.warnings, [&](const auto& warning) {
            return contains(worded(warning, Spelling::flags), part);
        });
    }

    // "3 strike; 7 ; ".
    [[nodiscard]] std::string faults() const {
        std::string list;
        for (const Diagnostic& error : book.errors) {
            list += std::to_string(error.line) + " " + error.field + "; ";
        }
        return list;
    }
};

inline Reading read_bare(const std::string& text, const Flags& flags,
                         const std::string& market = "") {
    Inputs inputs;
    for (const auto& [field, value] : flags) {
        inputs.add(field, {value});
    }
    Reading reading;
    const BookOptions options = read_book_options(inputs, reading.diagnostics);
    const Market rows =
        market.empty() ? Market{} : read_market({"market", market}, options, reading.diagnostics);
    reading.book = read_book(Source{"book", text}, rows, options, reading.diagnostics);
    return reading;
}

// With a flag for every required term that `flags` lacks, so that a book shows only its point.
inline Reading read(const std::string& text, Flags flags = {}, const std::string& market = "") {
    const Flags usual{{Field::type, "call"}, {Field::spot, "100"},
                      {Field::strike, "90"}, {Field::maturity, "1"},
                      {Field::rate, "4%"},   {Field::valuation_date, "2027-01-15"},
                      {Field::vol, "20%"}};
    for (const auto& flag : usual) {
        if (std::ranges::count(flags, flag.first, &Flags::value_type::first) == 0) {
            flags.push_back(flag);
        }
    }
    return read_bare(text, flags, market);
}

template <class Step>
std::string refusal_of(const Step& step) {
    try {
        step();
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

inline void check_refused(const std::string& text, std::string_view cause, const Flags& flags = {},
                          const std::string& market = "") {
    const std::string message = refusal_of([&] { read(text, flags, market); });
    CHECK_MESSAGE(contains(message, cause), text.substr(0, 200), " gave: ", message);
}

}  // namespace optmc::io::test
