// The holdings of a request in which some fields are arrays of one shape.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "commands/request.hpp"
#include "io/trades/holding.hpp"

namespace optmc::bindings {

// Whether the field may differ from one element to the next.
bool may_be_array(io::Field field);

struct FieldArray {
    io::Field field;
    io::InputColumn cells;  // one for each element, with the last axis varying fastest
};

struct Arrays {
    std::vector<std::size_t> shape{};  // with no axis there is one element
    std::vector<FieldArray> fields{};

    [[nodiscard]] std::size_t size() const;

    // "index [2, 0]".
    [[nodiscard]] std::string name_of(std::size_t element) const;

    // The error, with the element's index after its message.
    [[nodiscard]] InputError placed(const InputError& error, std::size_t element) const;
};

// Keeps the first warning of each kind, and counts the elements that have it.
class ElementWarnings {
public:
    void add(std::span<const Diagnostic> warnings, std::size_t element);
    [[nodiscard]] std::vector<Diagnostic> placed(const Arrays& arrays) const;

private:
    struct Kind {
        Diagnostic warning;
        std::size_t first;
        std::size_t last;
        std::size_t elements = 1;
    };

    std::vector<Kind> kinds_;
};

// Each element is read as the request would be with that element's values. The market is read once.
class Elements {
public:
    // The arrays must outlive this. Every function throws InputError.
    Elements(commands::Request request, const Arrays& arrays, io::Purpose purpose,
             io::Diagnostics& diagnostics);

    // It is validated.
    [[nodiscard]] io::Holding holding(std::size_t element);

    [[nodiscard]] std::vector<Diagnostic> warnings() const { return warnings_.placed(*arrays_); }

private:
    // Plain positions that differ only in numbers and types are made of these, with no text.
    struct SharedTerms {
        io::Terms terms;
        io::TermNeeds needs;
        std::vector<std::optional<io::Unit>> units;  // by array
        io::Holding labels;
    };

    io::Holding read_in_full(std::size_t element, io::Diagnostics& diagnostics);
    io::Holding read_from_shared(SharedTerms& shared, std::size_t element,
                                 io::Diagnostics& diagnostics) const;
    void share_terms_of(const io::Holding& holding);

    const Arrays* arrays_;
    io::Purpose purpose_;
    commands::Request request_;
    io::Market market_;
    std::optional<SharedTerms> shared_;
    ElementWarnings warnings_;
};

}  // namespace optmc::bindings
