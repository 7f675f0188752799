// Text files as editors and spreadsheets save them.
#include "io/text/encoding.hpp"

#include <cstddef>
#include <string_view>

#include "io/text/text.hpp"

namespace optmc::io {
namespace {

void append_utf8(std::string& text, char32_t code) {
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    const int followers = 1 + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
    text += static_cast<char>(0xff80U >> followers | code >> 6 * followers);
    for (int i = followers - 1; i >= 0; --i) {
        text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
    }
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
    const auto unit = [&](std::size_t at) -> char32_t {
        if (at + 1 >= bytes.size()) {
            return U'\ufffd';
        }
        const auto first = static_cast<unsigned char>(bytes[at]);
        const auto second = static_cast<unsigned char>(bytes[at + 1]);
        return big_endian ? first << 8 | second : second << 8 | first;
    };
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 2) {
        char32_t code = unit(at);
        if ((code & 0xfc00) == 0xd800 && (unit(at + 2) & 0xfc00) == 0xdc00) {
            at += 2;
            code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
        } else if ((code & 0xf800) == 0xd800) {  // half of a pair
            code = U'\ufffd';
        }
        append_utf8(text, code);
    }
    return text;
}

std::string from_windows_1252(std::string_view bytes) {
    // The bytes 0x80 to 0x9f; every other is its own code point.
    constexpr std::u32string_view extras =
        U"\u20ac\ufffd\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\ufffd"
        U"\u017d\ufffd\ufffd\u2018\u2019\u201c\u201d\u2022\u2013\u2014\u02dc\u2122\u0161\u203a"
        U"\u0153\ufffd\u017e\u0178";
    std::string text;
    for (const char c : bytes) {
        const auto byte = static_cast<unsigned char>(c);
        append_utf8(text, byte >= 0x80 && byte < 0xa0 ? extras[byte - 0x80] : byte);
    }
    return text;
}

}  // namespace

std::string to_utf8(std::string bytes) {
    // With no mark, UTF-16 shows itself by the zero byte in a first character that is ASCII.
    const bool little = bytes.starts_with("\xff\xfe") || (bytes.size() > 1 && bytes[1] == '\0');
    const bool big = bytes.starts_with("\xfe\xff") || (bytes.size() > 1 && bytes[0] == '\0');
    constexpr std::string_view mark = "\ufeff";
    if (little || big) {
        bytes = from_utf16(bytes, big);
    } else if (!bytes.starts_with(mark) && !is_utf8(bytes)) {
        bytes = from_windows_1252(bytes);
    }
    if (bytes.starts_with(mark)) {
        bytes.erase(0, mark.size());
    }
    return bytes;
}

}  // namespace optmc::io
