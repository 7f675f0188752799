// Groups the warnings of a book's positions by their code and field.
#include "io/output/position_warnings.hpp"

#include <algorithm>
#include <cstddef>

#include "io/text/fault_group.hpp"

namespace optmc::io {

std::vector<Diagnostic> warnings_by_kind(const Book& book, std::span<const Valuation> valuations) {
    std::vector<FaultGroup> groups;  // there are few kinds, so a search is quickest
    for (std::size_t entry = 0; entry < book.entries.size(); ++entry) {
        const Entry& at = book.entries[entry];
        if (at.kind != Entry::Kind::option) continue;
        const std::vector<Diagnostic>& own = valuations[at.index].diagnostics;
        for (auto warning = own.begin(); warning != own.end(); ++warning) {
            const auto is_alike = [&](const Diagnostic& other) {
                return other.code == warning->code && other.field == warning->field;
            };
            if (std::any_of(own.begin(), warning, is_alike)) continue;  // a row counts once
            auto group = std::ranges::find_if(groups, is_alike, &FaultGroup::first);
            if (group == groups.end()) group = groups.emplace(group, *warning);
            group->add(*warning, at.line, book.id(entry));
        }
    }
    Diagnostics grouped;
    for (const FaultGroup& group : groups) {
        grouped.warn_at(group.rows(), group.first().code,
                        {.file = book.name, .field = group.first().field}, group.words());
    }
    return std::move(grouped.warnings);
}

}  // namespace optmc::io
