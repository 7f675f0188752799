// What the commands that take a book have in common.
#pragma once

#include "commands/job.hpp"
#include "io/books/book.hpp"

namespace optmc::commands {

// The code of the InputError that refuses a book for its bad rows.
inline constexpr io::Code bad_rows_code = "bad-rows";

class BookJob : public Job {
public:
    using Job::Job;

    [[nodiscard]] std::span<const Diagnostic> bad_rows() const override { return book_.errors; }
    [[nodiscard]] std::span<const std::string> unread_columns() const override {
        return book_.unread_columns;
    }
    [[nodiscard]] std::span<const Contract> contracts() const override { return book_.contracts; }

protected:
    // Whether a row needs a vol. If not, one that it has is passed over.
    enum class Vols { needed, not_needed };

    // Reads the book, with its market if there is one.
    [[nodiscard]] io::Book read_book(const Request& request, Vols vols = Vols::needed);

    // Throws InputError if the book has bad rows, unless `keep_going` was given.
    void refuse_bad_rows(const Request& request) const;

    // For what_is_missing: "book.csv has 2 bad rows, skipped ...", or nothing.
    [[nodiscard]] std::string skipped_rows() const;

    io::Book book_;
};

}  // namespace optmc::commands
