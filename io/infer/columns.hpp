// Which column of a table is which field, by its header and its values.
#pragma once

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

// --column FIELD=HEADER. With an empty header, the book has no such column.
struct NamedColumn {
    Role role;
    std::string header;
};

// What is known from outside the table.
struct ColumnContext {
    std::vector<NamedColumn> named{};  // those that the table lacks are passed over
    bool is_market = false;
    bool spot_elsewhere = false;  // in the market file or a flag
    std::function<bool(std::string_view)> in_market = [](std::string_view) { return false; };
};

class Columns {
public:
    // Throws InputError where headers repeat, or the values do not settle between two columns.
    // Notes which column became which field, and which are ignored.
    Columns(const Table& table, const ColumnContext& context, Diagnostics& diagnostics);

    [[nodiscard]] std::optional<std::size_t> find(Role role) const;
    [[nodiscard]] std::optional<std::size_t> find(Field field) const {
        return find(role_of(field));
    }

private:
    std::map<Role, std::size_t> columns_;
};

// The column with this header: as typed, or else in any case and spacing.
std::optional<std::size_t> find_header(const std::vector<std::string>& headers,
                                       std::string_view header);

// For read_table.
bool is_known_header(std::string_view header, const std::vector<NamedColumn>& named);

}  // namespace optmc::io
