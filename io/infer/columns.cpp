// Chooses at most one column for each field.
#include "io/infer/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "io/infer/column_values.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

using Roles = std::map<Role, std::size_t>;

struct Candidate {
    std::size_t column;
    Strength strength;
};

std::string header_of(const Table& table, std::size_t column) {
    return in_quotes(table.headers[column]);
}

// A repeated header is refused if it names a field, or if calls and puts stand side by side. Other
// columns, such as notes, may share a header.
void refuse_repeats(const Table& table, const ColumnContext& context) {
    std::map<std::pair<std::string, HeaderUnit>, int> times;
    std::vector<std::string> repeated;
    bool matters = false;
    for (const std::string& header : table.headers) {
        if (!header.empty() && ++times[{key_of(header), unit_of_header(header)}] == 2) {
            repeated.push_back(header);
            matters = matters || is_known_header(header, context.named);
        }
    }
    const bool two_sided =
        find_header(table.headers, "calls") && find_header(table.headers, "puts");
    if (matters || (two_sided && !repeated.empty())) {
        table.refuse(codes::repeated,
                     fmt::format("repeated header{} {}: give each column its own, and if calls and "
                                 "puts stand side by "
                                 "side, give each its own row",
                                 repeated.size() == 1 ? "" : "s", quoted_list(repeated)));
    }
}

bool same_cells(const Table& table, std::size_t a, std::size_t b) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (!table.is_faulty(row) && table.cell(row, a).text != table.cell(row, b).text) {
            return false;
        }
    }
    return unit_of_header(table.headers[a]) == unit_of_header(table.headers[b]);
}

// Keeps only the candidates that pass the test. If none passes, it keeps them all.
template <class Test>
void prefer(std::vector<Candidate>& candidates, const Test& passes) {
    if (candidates.size() > 1 && std::ranges::any_of(candidates, passes)) {
        std::erase_if(candidates, [&](Candidate candidate) { return !passes(candidate); });
    }
}

std::optional<std::size_t> settle(const Table& table, Role role,
                                  std::vector<Candidate> candidates) {
    const auto values = [&](Candidate candidate) {
        return values_fit(role, table, candidate.column);
    };
    const auto unit = [&](Candidate candidate) {
        return unit_fits(role, unit_of_header(table.headers[candidate.column]));
    };
    const auto sure = [](Candidate candidate) { return candidate.strength == Strength::sure; };
    std::erase_if(candidates,
                  [&](Candidate candidate) { return !sure(candidate) && !values(candidate); });
    prefer(candidates, values);
    prefer(candidates, unit);
    prefer(candidates, sure);
    if (candidates.empty()) return std::nullopt;
    const Candidate best = candidates.front();
    const std::string header = header_of(table, best.column);
    const bool is_mere_label = role == role_of(Field::id) && !sure(best);
    for (const Candidate other : std::span{candidates}.subspan(1)) {
        if (!is_mere_label && !same_cells(table, best.column, other.column)) {
            const std::string rival = header_of(table, other.column);
            table.refuse(codes::ambiguous,
                         message("columns {} and {} could each be {}: give {} or {}", header, rival,
                                 role, column_setting(role, header), column_setting(role, rival)),
                         role);
        }
    }
    if (!unit(best)) {
        table.refuse(codes::doubtful_unit,
                     message("column {} looks like {}, but in a unit that it cannot have: convert "
                             "and rename it, "
                             "give {} to read it as it is, or {} to ignore it",
                             header, role, column_setting(role, header), column_setting(role, "")),
                     role);
    }
    return best.column;
}

class Settlement {
public:
    Settlement(const Table& table, const ColumnContext& context)
        : table_(&table), context_(&context) {}

    Roles settle_all() {
        take_named();
        std::map<Role, std::vector<Candidate>> candidates;
        for (std::size_t column = 0; column < table_->headers.size(); ++column) {
            if (!is_taken(column)) add_candidates(column, candidates);
        }
        for (auto& [role, rivals] : candidates) {
            if (const auto column =
                    is_open(role) ? settle(*table_, role, std::move(rivals)) : std::nullopt) {
                roles_[role] = *column;
            }
        }
        fill_gaps();
        return std::move(roles_);
    }

private:
    [[nodiscard]] bool is_taken(std::size_t column) const {
        return std::ranges::any_of(roles_, [&](const auto& role) { return role.second == column; });
    }

    [[nodiscard]] bool is_open(Role role) const {
        return !roles_.contains(role) && !closed_.contains(role);
    }

    void take_named() {
        for (const auto& [role, header] : context_->named) {
            if (header.empty() && !context_->is_market) {
                closed_.insert(role);
            } else if (const auto column = find_header(table_->headers, header)) {
                roles_[by_kind_of_time(role, *table_, *column)] = *column;
                closed_.insert(role);
            }
        }
        for (const Field label : {Field::id, Field::underlying}) {
            const auto named = roles_.find(role_of(label));
            if (named != roles_.end() && is_open(symbol_role) &&
                holds_occ_symbols(*table_, named->second)) {
                roles_[symbol_role] = named->second;
            }
        }
    }

    // A column of OCC symbols may be headed as an id, an underlying or a symbol.
    void add_candidates(std::size_t column, std::map<Role, std::vector<Candidate>>& candidates) {
        const auto meaning = meaning_of_column(*table_, column, *context_);
        if (!meaning) return;
        const auto [role, strength] = *meaning;
        const Role id = role_of(Field::id);
        const Role underlying = role_of(Field::underlying);
        const bool is_name = role == id || role == underlying || role == symbol_role;
        if (is_name && !context_->is_market && holds_occ_symbols(*table_, column)) {
            candidates[symbol_role].push_back({column, Strength::sure});
            candidates[id].push_back({column, role == id ? strength : Strength::weak});
        } else if (role == symbol_role) {
            candidates[underlying].push_back({column, Strength::weak});
            plain_symbols_ = column;
        } else {
            candidates[role].push_back({column, strength});
        }
    }

    void fill_gaps() {
        if (plain_symbols_ && !is_taken(*plain_symbols_) && is_open(role_of(Field::id))) {
            roles_[role_of(Field::id)] = *plain_symbols_;
        }
        // These columns are recognised by their values, under any header. Otherwise an unknown
        // header could make an American option pass as European.
        const Role exercise = role_of(Field::exercise);
        for (std::size_t column = 0; column < table_->headers.size(); ++column) {
            if (is_open(exercise) && !is_taken(column) && holds_early_exercise(*table_, column)) {
                roles_[exercise] = column;
            } else if (is_open(symbol_role) && !is_taken(column) && !context_->is_market &&
                       holds_occ_symbols(*table_, column)) {
                roles_[symbol_role] = column;
            }
        }
        const Role type = role_of(Field::type);
        for (const auto& [one, other] : {std::pair{type, exercise}, std::pair{exercise, type}}) {
            if (roles_.contains(one) && is_open(other) &&
                holds_styles_and_types(*table_, roles_[one]))
                roles_[other] = roles_[one];
        }
    }

    const Table* table_;
    const ColumnContext* context_;
    Roles roles_;
    std::set<Role> closed_;  // the roles that --column has decided
    std::optional<std::size_t> plain_symbols_;
};

}  // namespace

Columns::Columns(const Table& table, const ColumnContext& context) {
    refuse_repeats(table, context);
    columns_ = Settlement{table, context}.settle_all();
}

std::vector<Role> Columns::roles_of(std::size_t column) const {
    std::vector<Role> roles;
    for (const auto& [role, taken] : columns_) {
        if (taken == column) roles.push_back(role);
    }
    return roles;
}

std::optional<std::size_t> Columns::find(Role role) const {
    const auto found = columns_.find(role);
    return found == columns_.end() ? std::nullopt : std::optional{found->second};
}

std::optional<std::size_t> find_header(const std::vector<std::string>& headers,
                                       std::string_view header) {
    auto found = std::ranges::find(headers, header);
    if (const std::string key = key_of(header); found == headers.end() && !key.empty()) {
        found = std::ranges::find(headers, key, key_of);
    }
    if (header.empty() || found == headers.end()) return std::nullopt;
    return found - headers.begin();
}

bool is_known_header(std::string_view header, const std::vector<NamedColumn>& named) {
    const std::string key = key_of(header);
    const auto is_named = [&](const NamedColumn& column) { return key_of(column.header) == key; };
    return !key.empty() && (meaning_of_header(header) || std::ranges::any_of(named, is_named));
}

}  // namespace optmc::io
