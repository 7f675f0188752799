#include "engine/serial/checksum.hpp"

#include <boost/crc.hpp>

namespace optmc {

std::uint64_t checksum(std::string_view bytes) {
    constexpr std::uint64_t ones = ~std::uint64_t{0};
    // Making one takes as long as a digest's bytes do.
    static const boost::crc_optimal<64, 0x42f0e1eba9ea3693, ones, ones, true, true> fresh;
    auto crc = fresh;
    crc.process_bytes(bytes.data(), bytes.size());
    return crc.checksum();
}

}  // namespace optmc
