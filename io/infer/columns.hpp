// Decides which column of a table is which field, from the headers and the values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/infer/headers.hpp"
#include "io/tables/table.hpp"
#include "io/text/diagnostics.hpp"

namespace optmc::io {

// One --column FIELD=HEADER. An empty header says that the book has no column for the field.
struct NamedColumn {
    Role role;
    std::string header;
};

// What the flags and the market file say that helps to identify the columns.
struct ColumnContext {
    std::vector<NamedColumn> named{};  // a header that the table lacks is ignored
    bool is_market = false;
    bool spot_elsewhere = false;  // the market file or a flag gives a spot
    bool has_trades = false;      // other columns were read already, as a trade's
    bool reads_currency = false;  // curves or a report currency give it a use
    std::function<bool(std::string_view)> in_market = [](std::string_view) { return false; };
    std::vector<std::string> kept{};  // the headers that --by and --keep-columns name

    // Whether --column says that the book has no column for the role.
    [[nodiscard]] bool rules_out(Role role) const {
        return !is_market && std::ranges::any_of(named, [&](const NamedColumn& column) {
            return column.role == role && column.header.empty();
        });
    }
};

class Columns {
public:
    // Throws InputError if headers repeat, or if two columns could equally be one field.
    Columns(const Table& table, const ColumnContext& context);

    void assign(Role role, std::size_t column) { columns_[role] = column; }
    void erase(Role role) { columns_.erase(role); }

    [[nodiscard]] bool empty() const { return columns_.empty(); }
    [[nodiscard]] std::vector<Role> roles_of(std::size_t column) const;
    [[nodiscard]] std::optional<std::size_t> find(Role role) const;
    [[nodiscard]] std::optional<std::size_t> find(Field field) const {
        return find(role_of(field));
    }

private:
    std::map<Role, std::size_t> columns_;
};

// Finds the column with exactly this header, or else with the same one in another case or spacing.
std::optional<std::size_t> find_header(const std::vector<std::string>& headers,
                                       std::string_view header);

// True if the header is an alias of a field, or was named by --column.
bool is_known_header(std::string_view header, const std::vector<NamedColumn>& named);

}  // namespace optmc::io
