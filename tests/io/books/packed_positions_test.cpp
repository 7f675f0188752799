// A packed position comes back as it went in.
#include "io/books/packed_positions.hpp"

#include <bit>
#include <random>

#include "tests/io/books/reading.hpp"

namespace optmc::io::test {
namespace {

std::optional<std::uint64_t> bits_of_field(const PositionField& field, const Position& position) {
    const std::optional<double> value = field.member.get(position);
    return value ? std::optional{std::bit_cast<std::uint64_t>(*value)} : std::nullopt;
}

TEST_CASE("any choice of fields is unpacked to the bit, from lists that were joined") {
    std::mt19937 random(1);
    std::vector<Position> positions(200);
    for (Position& position : positions) {
        for (const PositionField& field : position_fields) {
            const std::array values{-0.0, 0.0, 1.0, 1.5};
            if (field.is_stored() && random() % 2 == 0)
                field.member.set(position, values.at(random() % values.size()));
        }
    }
    PackedPositions packed{std::span{positions}.first(70)};
    packed.append(PackedPositions{std::span{positions}.subspan(70)});

    const std::vector<Position> unpacked = packed.unpacked();
    REQUIRE(unpacked.size() == positions.size());
    for (std::size_t i = 0; i < positions.size(); ++i) {
        for (const PositionField& field : position_fields) {
            if (field.is_stored())
                CHECK(bits_of_field(field, unpacked[i]) == bits_of_field(field, positions[i]));
        }
        CHECK(packed.given(i, Field::barrier) ==
              (std::isnan(positions[i].barrier) ? 0 : positions[i].barrier));
    }
}

}  // namespace
}  // namespace optmc::io::test
