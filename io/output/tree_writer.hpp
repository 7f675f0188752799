// Receives a result as a tree of objects, lists and scalars.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace optmc::io {

// Each result is described once, by a function that calls a TreeWriter. One kind of writer prints
// JSON, and others give the values to C and Python. A writer may skip any object or list item, so
// the callbacks must only write.
class TreeWriter {
public:
    enum class Layout { lines, one_line };  // in JSON, one_line also applies to everything inside

    using Scalar = std::variant<std::monostate, bool, std::uint64_t, double, std::string_view>;
    using WriteMembers = std::function<void()>;
    // Writes one item to the writer that it is given. It may be called on several threads at once.
    using WriteItem = std::function<void(TreeWriter&, std::size_t)>;

    TreeWriter() = default;
    TreeWriter(const TreeWriter&) = delete;
    TreeWriter& operator=(const TreeWriter&) = delete;
    virtual ~TreeWriter() = default;

    // Names the next value, object or list.
    virtual TreeWriter& key(std::string_view name) = 0;
    virtual void write_scalar(Scalar scalar) = 0;
    virtual void write_object(Layout layout, const WriteMembers& members) = 0;
    virtual void write_list(Layout layout, std::size_t count, const WriteItem& item) = 0;

    // Descriptions use the functions below. std::cref keeps std::function from allocating.

    template <class Members>
    void object(Layout layout, const Members& members) {
        write_object(layout, std::cref(members));
    }

    template <class Item>
    void list(Layout layout, std::size_t count, const Item& item) {
        write_list(layout, count, std::cref(item));
    }

    // A list with an object on each line. members(writer, i) writes the members of object i.
    template <class Members>
    void objects(std::size_t count, const Members& members) {
        list(Layout::lines, count, [&](TreeWriter& item, std::size_t i) {
            item.object(Layout::one_line, [&] { members(item, i); });
        });
    }

    template <class Type>
    void field(std::string_view name, const Type& content) {
        key(name).value(content);
    }

    void value(std::monostate none) { write_scalar(none); }
    void value(std::same_as<bool> auto flag) { write_scalar(flag); }
    void value(std::string_view text) { write_scalar(text); }
    void value(double number) { write_scalar(std::isfinite(number) ? Scalar{number} : Scalar{}); }
    void value(unsigned count) { value(std::uint64_t{count}); }
    void value(int number) {
        number < 0 ? value(static_cast<double>(number)) : value(static_cast<unsigned>(number));
    }

    // A count above 2^53 becomes a string, since many readers of JSON would round it.
    void value(std::uint64_t count) {
        count > std::uint64_t{1} << 53 ? value(std::to_string(count)) : write_scalar(count);
    }

    template <class Type>
    void value(const std::optional<Type>& content) {
        content ? value(*content) : value(std::monostate{});
    }

    template <class Type>
    void value(const std::vector<Type>& values, Layout layout = Layout::one_line) {
        list(layout, values.size(),
             [&](TreeWriter& item, std::size_t i) { item.value(values[i]); });
    }
};

// For a field that is null when its text is empty.
inline std::optional<std::string_view> unless_empty(std::string_view text) {
    return text.empty() ? std::nullopt : std::optional{text};
}

}  // namespace optmc::io
