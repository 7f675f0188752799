// The entry point for libFuzzer; docs/books.md has the commands.
#include <cstddef>
#include <cstdint>

#include "tests/io/books/invariants.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes{reinterpret_cast<const char*>(data), size};
    optmc::io::test::check_cell(bytes);
    optmc::io::test::check_file(bytes);
    return 0;
}
