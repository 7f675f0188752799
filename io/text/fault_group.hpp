// Reports a fault once, however many rows of a book have it.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/diagnostics.hpp"

namespace optmc::io {

// The rows that have one kind of fault. It refers to the first row's diagnostic.
class FaultGroup {
public:
    explicit FaultGroup(const Diagnostic& first) : first_(&first) {}

    void add(const Diagnostic& fault, std::size_t line, std::string_view id) {
        same_words_ = same_words_ && fault.message.text == first_->message.text;
        rows_.add(line, id);
    }

    [[nodiscard]] const Diagnostic& first() const { return *first_; }
    [[nodiscard]] const Occurrences& rows() const { return rows_; }
    [[nodiscard]] bool has_same_words() const { return same_words_; }

    // The first row's words, marked as that row's if the others' differ.
    [[nodiscard]] Message words() const;

private:
    const Diagnostic* first_;
    Occurrences rows_;
    bool same_words_ = true;
};

// A line of text for each kind of fault in a book's bad rows, in the order of their first rows. Two
// errors are of a kind if they differ only in their values. Up to three rows whose values differ
// keep a line each.
std::vector<std::string> bad_rows_by_kind(std::span<const Diagnostic> errors, Spelling spelling);

}  // namespace optmc::io
