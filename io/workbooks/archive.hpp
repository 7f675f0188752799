// The zip archive of a workbook, and the XML of its parts. Only this calls minizip and Expat.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace optmc::io {

inline constexpr std::size_t max_unpacked_bytes = std::size_t{1} << 30;  // of each part

inline bool is_zip(std::string_view bytes) {
    return bytes.starts_with("PK\x03\x04");
}

// The start of an element. Names have no prefix of a namespace.
struct XmlTag {
    std::string_view name;
    const char* const* attributes;  // names and values in turn, and then a null

    // An attribute's value, which is empty if the attribute is absent.
    [[nodiscard]] std::string_view operator[](std::string_view attribute) const;
};

struct XmlEvents {
    std::function<void(const XmlTag&)> start;
    // Takes an element's name and its text since the last tag. Returns false to stop reading.
    std::function<bool(std::string_view, std::string_view)> end{};
};

// Its functions throw InputError for an archive that is damaged or over a limit.
class Archive {
public:
    // The bytes must outlive the archive. Messages call it `name`.
    Archive(std::string name, std::string_view bytes);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool has(const std::string& part) const;

    // Unpacks the part block by block, so that it is never in memory as a whole.
    void read_xml(const std::string& part, const XmlEvents& events) const;

    [[noreturn]] void refuse_damaged(std::string_view problem) const;

private:
    void open(const std::string& part) const;

    std::string name_;
    std::unique_ptr<void, int (*)(void*)> zip_;
};

}  // namespace optmc::io
