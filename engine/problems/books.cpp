#include "engine/problems/books.hpp"

#include <fmt/format.h>

#include "engine/cpu/chunk.hpp"
#include "engine/serial/checksum.hpp"
#include "pricing/position/fields.hpp"
#include "pricing/require.hpp"

namespace optmc {

void check_each(std::size_t items, cpu::Threads threads,
                const std::function<void(std::size_t)>& check) {
    try {
        threads.for_each(items, check);
    } catch (const InputError&) {
        // Any thread may have met a bad item, so look again for the first one.
        for (std::size_t i = 0; i < items && items > 1; ++i) {
            try {
                check(i);
            } catch (const InputError& error) {
                Diagnostic placed = error.diagnostic();
                placed.message.text += fmt::format(" (at index {})", i);
                throw InputError(std::move(placed));
            }
        }
        throw;
    }
}

void require_sobol_dimensions(const Shape& shape) {
    if (shape.draws() <= sobol_max_dimensions) return;
    refuse("generator",
           fmt::format("sobol for {} steps of {} normal(s)", shape.steps, shape.normals),
           fmt::format("at most {} normals a path, or another generator", sobol_max_dimensions));
}

double book_path_cost(const Shape& shape, std::uint64_t count, double drawing) {
    const double a_walk = shape.work > 0 ? 0.1 * shape.work : 0.5 * shape.draws() * shape.normals;
    const double own = shape.programmed ? 0.5 + shape.walks * a_walk : 0.37 + 0.03 * shape.steps;
    const std::uint64_t passes = (count + cpu::positions_per_pass - 1) / cpu::positions_per_pass;
    return drawing * static_cast<double>(passes) + own * static_cast<double>(count);
}

void add_trait(Identity& identity, std::string_view name, std::size_t items,
               const std::string& usual, const std::function<std::string(std::size_t)>& text_of) {
    constexpr std::size_t longest_shown = 60;
    std::string column;
    bool all_usual = true;
    for (std::size_t item = 0; item < items; ++item) {
        const std::string text = text_of(item);
        all_usual = all_usual && text == usual;
        column += item == 0 ? text : "," + text;
    }
    if (all_usual) return;
    if (items > 1 || column.size() > longest_shown) {
        column = fmt::format("{} with checksum {:016x}", items > 1 ? "a column" : "one",
                             checksum(column));
    }
    identity.push_back({std::string{name}, column});
}

// Choices come first, so that a refusal names a changed model before the fields that follow from
// it.
Identity identity_of(std::size_t items,
                     const std::function<const Position&(std::size_t)>& position) {
    Identity identity{{"positions", fmt::to_string(items)}};
    for (const bool choices : {true, false}) {
        for (const PositionField& field : position_fields) {
            if (!field.is_stored() || (field.domain.kind == FieldKind::choice) != choices) continue;
            add_trait(identity, field.name, items, field.text_in({}),
                      [&](std::size_t item) { return field.text_in(position(item)); });
        }
    }
    return identity;
}

}  // namespace optmc
