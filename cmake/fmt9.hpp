// Spares each unit the seconds that it would take to compile this for itself. fmt9.cpp has it.
#pragma once

#include <fmt/format.h>

namespace fmt::detail {

extern template void vformat_to<char>(buffer<char>&, string_view, format_args, locale_ref);

}  // namespace fmt::detail
