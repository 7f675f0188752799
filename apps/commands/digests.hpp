// How `optmc check` and `optmc bench` compare results.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/output/results.hpp"

namespace optmc::apps {

// Only the full digest covers the price and the Greeks. The plain one is compared too, because it
// is the one that users have on record.
struct Digests {
    std::uint64_t plain = 0;
    std::uint64_t full = 0;

    bool operator==(const Digests&) const = default;
};

inline Digests digests_of(const Valuation& valuation) {
    return {valuation.digest, valuation.full_digest};
}

struct DigestDifference {
    std::string_view kind;  // "digest" or "full digest"
    std::string first;
    std::string second;
};

inline DigestDifference first_difference(Digests a, Digests b) {
    if (a.plain != b.plain)
        return {"digest", io::format_digest(a.plain), io::format_digest(b.plain)};
    return {"full digest", io::format_digest(a.full), io::format_digest(b.full)};
}

}  // namespace optmc::apps
