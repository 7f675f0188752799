#include "io/books/packed_positions.hpp"

#include <bit>
#include <optional>

#include "engine/cpu/huge_pages.hpp"
#include "rng/lanes/lanes.hpp"

namespace optmc::io {
namespace {

static_assert(position_fields.size() <= 32);

constexpr Position blank_position{};

// Calls visit(member, bit) for each stored field. The loop is unrolled, so that they are inlined.
template <std::size_t Row = 0, class Visit>
[[gnu::always_inline]] inline void for_each_member(const Visit& visit) {
    if constexpr (Row < position_fields.size()) {
        constexpr Member member = position_fields[Row].member;
        if (member.get != nullptr) visit(member, std::uint32_t{1} << Row);
        for_each_member<Row + 1>(visit);
    }
}

}  // namespace

PackedPositions::PackedPositions(std::span<const Position> positions) {
    reserve(positions.size());
    for (const Position& position : positions) push_back(position);
}

// Room that is never written takes no memory.
void PackedPositions::reserve(std::size_t count) {
    cpu::reserve_huge(items_, count);
    cpu::reserve_huge(numbers_, count * position_fields.size());
}

void PackedPositions::push_back(const Position& position) {
    Item item{.first_number = static_cast<std::uint32_t>(numbers_.size()), .fields = 0};
    for_each_member([&](Member member, std::uint32_t bit) OPTMC_LAMBDA {
        const std::optional<double> own = member.get(position);
        const std::optional<double> unset = member.get(blank_position);
        if (!own ||
            (unset && std::bit_cast<std::uint64_t>(*own) == std::bit_cast<std::uint64_t>(*unset)))
            return;
        item.fields |= bit;
        numbers_.push_back(*own);
    });
    items_.push_back(item);
}

void PackedPositions::append(const PackedPositions& later) {
    const auto earlier = static_cast<std::uint32_t>(numbers_.size());
    for (const Item& item : later.items_)
        items_.push_back({earlier + item.first_number, item.fields});
    numbers_.insert(numbers_.end(), later.numbers_.begin(), later.numbers_.end());
}

Position PackedPositions::operator[](std::size_t index) const {
    const Item item = items_[index];
    std::size_t next = item.first_number;
    Position position;
    for_each_member([&](Member member, std::uint32_t bit) OPTMC_LAMBDA {
        if ((item.fields & bit) != 0) member.set(position, numbers_[next++]);
    });
    return position;
}

double PackedPositions::given(std::size_t index, Field field) const {
    const Item item = items_[index];
    const std::uint32_t bit = std::uint32_t{1} << index_of(field);
    if ((item.fields & bit) == 0) return 0;
    return numbers_[item.first_number + std::popcount(item.fields & (bit - 1))];
}

bool PackedPositions::any(const std::function<bool(const Position&)>& test) const {
    for (std::size_t index = 0; index < size(); ++index) {
        if (test((*this)[index])) return true;
    }
    return false;
}

std::vector<Position> PackedPositions::unpacked(std::size_t first, std::size_t count) const {
    std::vector<Position> positions;
    cpu::reserve_huge(positions, count);
    for (std::size_t index = first; index < first + count; ++index)
        positions.push_back((*this)[index]);
    return positions;
}

}  // namespace optmc::io
