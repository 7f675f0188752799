// Serialises values to bytes and back, for messages between ranks and for checkpoints.
//
// A type is described once, by a function `fields(archive, value)` that serves both directions.
// Numbers are little-endian; a string or a vector is a 64-bit count and then its elements; an
// optional is a byte and then its value, if any.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "optmc/errors.hpp"

namespace optmc {

static_assert(std::endian::native == std::endian::little);

// Whether a type is stored as it lies in memory: it must have no padding and no invalid values.
template <class T>
inline constexpr bool stored_as_is = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;
template <class T>
requires std::is_enum_v<T>
inline constexpr bool stored_as_is<T> = true;

class MalformedBytes : public RunError {
public:
    using RunError::RunError;
};

template <class Archive, class... Values>
void transfer(Archive& archive, Values&... values);

class ByteWriter {
public:
    std::string bytes;

    template <class... Values>
    void write(const Values&... values) {
        transfer(*this, const_cast<Values&>(values)...);  // NOLINT(*-const-cast): it only reads
    }

    void raw(const void* data, std::size_t size) {
        if (size > 0) bytes.append(static_cast<const char*>(data), size);
    }
    template <class Container>
    void size_to(Container& /*values*/, std::uint64_t /*count*/, std::size_t /*least_bytes*/) {}
};

class ByteReader {
public:
    explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

    void raw(void* data, std::size_t size) {
        if (size > rest_.size()) throw MalformedBytes("it ends too soon");
        if (size > 0) std::memcpy(data, rest_.data(), size);
        rest_.remove_prefix(size);
    }

    template <class Container>
    void size_to(Container& values, std::uint64_t count, std::size_t least_bytes) {
        if (count > rest_.size() / least_bytes) throw MalformedBytes("a count exceeds its size");
        values.resize(count);
    }

    [[nodiscard]] bool at_end() const { return rest_.empty(); }

private:
    std::string_view rest_;
};

template <class Archive, class T>
requires stored_as_is<T>
void fields(Archive& archive, T& value) {
    archive.raw(&value, sizeof value);
}

template <class Archive>
void fields(Archive& archive, bool& value) {
    std::uint8_t byte = value ? 1 : 0;
    transfer(archive, byte);
    if (value != (byte != 0)) value = byte != 0;
}

template <class Archive, class T>
void fields(Archive& archive, std::optional<T>& value) {
    bool present = value.has_value();
    transfer(archive, present);
    if (!present && value) value.reset();
    if (present && !value) value.emplace();
    if (value) transfer(archive, *value);
}

template <class Archive, class Container, class T = typename Container::value_type>
requires std::is_same_v<Container, std::vector<T>> || std::is_same_v<Container, std::string>
void fields(Archive& archive, Container& values) {
    std::uint64_t count = values.size();
    transfer(archive, count);
    archive.size_to(values, count, stored_as_is<T> ? sizeof(T) : sizeof count);
    if constexpr (stored_as_is<T>) {
        archive.raw(values.data(), count * sizeof(T));
    } else {
        for (T& value : values) transfer(archive, value);
    }
}

template <class Archive, class... Values>
void transfer(Archive& archive, Values&... values) {
    (fields(archive, values), ...);
}

// For a list whose items the caller then transfers.
template <class Archive, class Item>
void transfer_count(Archive& archive, std::vector<Item>& items) {
    std::uint64_t count = items.size();
    transfer(archive, count);
    items.resize(count);
}

template <class... Values>
std::string to_bytes(const Values&... values) {
    ByteWriter writer;
    writer.write(values...);
    return std::move(writer.bytes);
}

template <class... Values>
void from_bytes(std::string_view bytes, Values&... values) {
    ByteReader reader(bytes);
    transfer(reader, values...);
    if (!reader.at_end()) throw MalformedBytes("it goes on past its end");
}

}  // namespace optmc
