// Reads a short file, and refuses a long one.
#include "io/text/small_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "io/text/diagnostics.hpp"
#include "io/text/text.hpp"

namespace optmc::io {

std::string read_small_file(const std::string& name, std::string_view field,
                            std::string_view allowed) {
    constexpr std::streamsize most_bytes = 1 << 20;
    std::string bytes(most_bytes + 1, '\0');
    std::ifstream file{name == "-" ? "/dev/stdin" : name, std::ios::binary};
    file.read(bytes.data(), std::ssize(bytes));
    if (!file.is_open() || file.bad()) {
        throw input_error(codes::unreadable, {.field = field},
                          fmt::format("cannot read {} ({}): use {}", in_quotes(name),
                                      std::generic_category().message(errno), allowed));
    }
    if (file.gcount() > most_bytes) {
        throw input_error(codes::over_limit, {.field = field},
                          fmt::format("{} is over 1 MiB: use {}", in_quotes(name), allowed));
    }
    return bytes.substr(0, file.gcount());
}

}  // namespace optmc::io
