#include "pricing/position/domain.hpp"

#include <fmt/format.h>

namespace optmc {

std::string allowed(const Domain& domain) {
    return domain.kind == FieldKind::choice ? one_of(domain.choices) : std::string{domain.allowed};
}

std::string one_of(std::span<const std::string_view> words) {
    if (words.size() < 2) return fmt::to_string(fmt::join(words, ""));
    return fmt::format("{} or {}", fmt::join(words.first(words.size() - 1), ", "), words.back());
}

}  // namespace optmc
