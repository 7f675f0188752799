# Run at every build, to write optmc_build.hpp. The file changes only when the commit does.

set(commit unknown)
if(EXISTS ${source}/.git)
  execute_process(COMMAND git describe --always --abbrev=12 --dirty WORKING_DIRECTORY ${source}
                  OUTPUT_VARIABLE described OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(described)
    set(commit ${described})
  endif()
endif()
file(CONFIGURE OUTPUT ${header} CONTENT [[
#pragma once

namespace optmc::build {

inline constexpr const char* version = "@version@";
inline constexpr const char* commit = "@commit@";
inline constexpr const char* compiler = "@compiler@";

}  // namespace optmc::build
]] @ONLY)
