// The terms in one row of a book, before the market file and the flags fill in the rest.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "io/books/sheet.hpp"
#include "io/infer/words.hpp"

namespace optmc::io {

// The terms that a stock can use. Its multiplier is taken only from its own row.
inline constexpr TermSet stock_terms =
    term_set({Field::spot, Field::quantity, Field::multiplier, Field::premium});

struct RowTerms {
    Terms terms{};
    bool is_stock = false;
    bool is_listed = false;   // it has an OCC symbol, or a broker's name for one
    bool is_sold = false;     // its side is "sell", so the quantity must be made negative
    bool has_strike = false;  // it is a stock, but its strike cell is filled
    std::optional<LinearType> linear_type{};
};

class RowReader {
public:
    explicit RowReader(const Sheet& sheet);

    // These never throw, so they can be used on a bad row.
    [[nodiscard]] std::string_view id(std::size_t row) const { return raw(row, id_); }
    [[nodiscard]] std::string_view symbol(std::size_t row) const { return raw(row, symbol_); }
    [[nodiscard]] std::string_view underlying(std::size_t row) const;
    [[nodiscard]] bool is_stock(std::size_t row) const;

    // Every field that read() may give a value.
    [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }

    // Each bad cell adds an error to `errors`. Throws InputError if cells contradict each other.
    RowTerms read(std::size_t row, std::vector<Diagnostic>& errors) const;

private:
    struct Place {
        Role role;
        std::optional<std::size_t> column;
    };

    [[nodiscard]] std::string_view raw(std::size_t row, Place place) const;
    [[nodiscard]] std::optional<std::string_view> text(std::size_t row, Place place) const;
    [[nodiscard]] std::optional<Instrument> instrument(std::size_t row, bool has_symbol) const;
    void apply_symbol(std::size_t row, const ContractName& symbol, Terms& terms) const;
    void apply_multiplier(std::size_t row, const ContractName& symbol, Terms& terms) const;
    void check_type_and_exercise(std::size_t row, const Terms& terms) const;
    void apply_side(std::size_t row, RowTerms& found) const;

    const Sheet* sheet_;
    std::vector<Field> fields_;
    Place id_;
    Place underlying_;
    Place symbol_;
    Place type_;
    Place exercise_;
    Place asset_class_;
    Place side_;
    Place strike_;
    Place multiplier_;
};

}  // namespace optmc::io
