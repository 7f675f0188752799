// Detects a file's encoding, and converts it to UTF-8 with iconv.
#include "io/text/encoding.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "io/text/text.hpp"
#include "optmc/errors.hpp"

namespace optmc::io {
namespace {

// Converts to UTF-8. A code unit, of `unit_bytes`, that is not part of a character becomes U+FFFD.
std::string decode(std::string bytes, const char* encoding, std::size_t unit_bytes) {
    iconv_t opened = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(opened) == -1) {
        throw RunError(
            fmt::format("a file is in {}, for which this system's iconv has no converter: save the "
                        "file as UTF-8, or install glibc's gconv modules",
                        encoding));
    }
    const auto close = [](iconv_t open) { iconv_close(open); };
    const std::unique_ptr<void, decltype(close)> converter{opened};

    std::string text;
    std::array<char, 4096> block{};
    char* in = bytes.data();
    for (std::size_t left = bytes.size(); left > 0;) {
        char* out = block.data();
        std::size_t room = block.size();
        const bool stopped = iconv(converter.get(), &in, &left, &out, &room) == SIZE_MAX;
        const bool invalid = stopped && errno != E2BIG;
        text.append(block.data(), out);
        if (invalid) {
            const std::size_t skipped = std::min(unit_bytes, left);
            text += "\ufffd";
            in += skipped;
            left -= skipped;
        }
    }
    return text;
}

}  // namespace

std::string to_utf8(std::string bytes) {
    // UTF-16 with no byte-order mark has a zero byte in its first character, if that is ASCII.
    const bool little = bytes.starts_with("\xff\xfe") || (bytes.size() > 1 && bytes[1] == '\0');
    const bool big = bytes.starts_with("\xfe\xff") || (bytes.size() > 1 && bytes[0] == '\0');
    constexpr std::string_view mark = "\ufeff";
    if (little || big) {
        bytes = decode(std::move(bytes), big ? "UTF-16BE" : "UTF-16LE", 2);
    } else if (!bytes.starts_with(mark) && !is_utf8(bytes)) {
        bytes = decode(std::move(bytes), "WINDOWS-1252", 1);
    }
    if (bytes.starts_with(mark)) bytes.erase(0, mark.size());
    return bytes;
}

}  // namespace optmc::io
