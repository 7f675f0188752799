// The figures for people to read, under the short names that the program's tables use.
#pragma once

#include "io/text/figures.hpp"

namespace optmc::apps {

using io::abbreviated;
using io::counted;
using io::duration;
using io::error_of;
using io::from_to;
using io::hardware_of;
using io::isa_list;
using io::money;
using io::rounded;
using io::significant;
using io::with_error;

}  // namespace optmc::apps
