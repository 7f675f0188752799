// The contract of each row of a book. It is found first, as it says which columns are terms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/books/options.hpp"
#include "io/tables/table.hpp"

namespace optmc::io {

// A contract that some rows have.
struct BookContract {
    Payoff payoff = Payoff::contract;
    std::optional<Contract> contract{};  // none if it has a fault, or if nothing gives its text
    std::optional<Diagnostic> fault{};
    std::string path{};  // of the file, if a cell names it
};

// The column that --column names for the field, else the one with the field's own name.
std::optional<std::size_t> own_column(const Table& table, Field field, const BookOptions& options);

class RowContracts {
public:
    // Reads and checks each file once. The table and the options must outlive this.
    RowContracts(const Table& table, const BookOptions& options);

    [[nodiscard]] const std::vector<BookContract>& all() const { return contracts_; }

    // An index into all(), if the row has a contract.
    [[nodiscard]] std::optional<std::size_t> of_row(std::size_t row) const;

    // From the row's cell, else from the flag. A cell that names no payoff gives nothing.
    [[nodiscard]] std::optional<Payoff> payoff_of_row(std::size_t row) const;

    [[nodiscard]] std::optional<std::size_t> file_column() const { return files_; }
    [[nodiscard]] bool names_file(std::size_t row) const;

private:
    std::size_t add_file(std::string_view cell);
    std::size_t add_payoff(Payoff payoff);

    const Table* table_;
    const BookOptions* options_;
    std::optional<std::size_t> files_;
    bool all_are_files_ = false;  // --column names their column
    std::optional<std::size_t> payoffs_;
    std::map<std::string_view, std::optional<Payoff>> payoff_by_text_;
    std::map<std::string, std::size_t> by_path_;
    std::map<Payoff, std::size_t> by_payoff_;
    std::vector<BookContract> contracts_;
    std::vector<std::uint32_t>
        by_row_;  // 1 more than the index, or 0; it ends at the last contract
};

}  // namespace optmc::io
