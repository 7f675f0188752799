// Groups the warnings of a book's positions by their code and field.
#include "io/output/position_warnings.hpp"

#include <algorithm>

namespace optmc::io {

void PositionWarnings::add(std::size_t entry, const Valuation& valuation) {
    const std::vector<Diagnostic>& own = valuation.diagnostics;
    for (auto warning = own.begin(); warning != own.end(); ++warning) {
        const auto is_alike = [&](const Diagnostic& other) {
            return other.code == warning->code && other.field == warning->field;
        };
        if (std::any_of(own.begin(), warning, is_alike)) continue;  // a row counts once
        auto group = std::ranges::find_if(groups_, is_alike, &FaultGroup::first);
        if (group == groups_.end()) group = groups_.emplace(group, firsts_.emplace_back(*warning));
        group->add(*warning, book_->entries[entry].line, book_->id(entry));
    }
}

std::vector<Diagnostic> PositionWarnings::by_kind() const {
    Diagnostics grouped;
    for (const FaultGroup& group : groups_) {
        grouped.warn_at(group.rows(), group.first().code,
                        {.file = book_->name, .field = group.first().field}, group.words());
    }
    return std::move(grouped.warnings);
}

}  // namespace optmc::io
