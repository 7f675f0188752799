// A list of positions that stores only the fields that each has set, in about a third of the room.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "io/fields/fields.hpp"
#include "optmc/position.hpp"

namespace optmc::io {

class PackedPositions {
public:
    PackedPositions() = default;
    explicit PackedPositions(std::span<const Position> positions);

    void reserve(std::size_t count);
    void push_back(const Position& position);
    void append(const PackedPositions& later);

    [[nodiscard]] std::size_t size() const { return items_.size(); }
    [[nodiscard]] bool empty() const { return items_.empty(); }
    [[nodiscard]] Position operator[](std::size_t index) const;

    // One field alone, which is quicker. It is 0 if the position leaves it as it is by default.
    [[nodiscard]] double given(std::size_t index, Field field) const;

    [[nodiscard]] bool any(const std::function<bool(const Position&)>& test) const;
    [[nodiscard]] std::vector<Position> unpacked() const { return unpacked(0, size()); }
    [[nodiscard]] std::vector<Position> unpacked(std::size_t first, std::size_t count) const;

private:
    struct Item {
        std::uint32_t first_number;
        std::uint32_t fields;  // a bit for each row of position_fields that it has a number for
    };

    std::vector<Item> items_;
    std::vector<double> numbers_;
};

}  // namespace optmc::io
