// Finds values by path in JSON that io::JsonWriter wrote. A tree of it would take gigabytes.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace optmc::bindings {

class JsonDocument {
public:
    explicit JsonDocument(std::string text) : text_(std::move(text)) {}
    JsonDocument(const JsonDocument&) = delete;
    JsonDocument& operator=(const JsonDocument&) = delete;

    // The JSON at "price" or "tails.0.var"; "" is the whole.
    std::optional<std::string_view> find(std::string_view path);

    // A list's items, or an object's keys and values in turn. `container` came from find.
    const std::vector<std::string_view>& items_of(std::string_view container);

private:
    std::optional<std::string_view> child_of(std::string_view parent, std::string_view name);

    std::string text_;
    std::map<const char*, std::vector<std::string_view>> items_;  // by the container's start
};

// The text of a JSON string, given with its quotes.
std::string unquoted(std::string_view json);

}  // namespace optmc::bindings
