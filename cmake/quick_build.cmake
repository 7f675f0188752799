# What keeps the build short: unity builds, one precompiled header, and ccache.

find_program(OPTMC_CCACHE ccache)
if(OPTMC_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache needs the first setting to serve a precompiled header. The second spares it a run of the
  # preprocessor.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros
                                  CCACHE_DEPEND=1 ${OPTMC_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${OPTMC_CCACHE})
endif()

set(nothing ${PROJECT_BINARY_DIR}/nothing.cpp)  # for a target that has no source of its own
file(CONFIGURE OUTPUT ${nothing} CONTENT "")
add_library(optmc_precompiled OBJECT ${nothing})
target_link_libraries(optmc_precompiled PRIVATE optmc_fmt optmc_options)
target_precompile_headers(optmc_precompiled PRIVATE
  <fmt/format.h> <fmt/ranges.h> <algorithm> <array> <atomic> <chrono> <cmath> <filesystem>
  <functional> <map> <memory> <mutex> <numeric> <optional> <span> <string> <variant> <vector>)
if(fmt_VERSION_MAJOR EQUAL 9)
  target_precompile_headers(optmc_precompiled PRIVATE ${CMAKE_CURRENT_LIST_DIR}/fmt9.hpp)
endif()

# Adds every .cpp file of the named folders to the target, to be compiled as one unit. Each template
# is then compiled once for them all, but their file-local names must differ. To find a missing
# #include, configure with -DCMAKE_UNITY_BUILD=OFF -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON.
function(optmc_add_unit target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" EXCEPT)
  list(TRANSFORM arg_UNPARSED_ARGUMENTS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
  list(TRANSFORM sources REPLACE "^\\./" "")
  list(REMOVE_ITEM sources ${arg_EXCEPT})
  target_sources(${target} PRIVATE ${sources})
  string(MAKE_C_IDENTIFIER ${ARGV1} unit)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unit})
  if(CMAKE_UNITY_BUILD OR NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  endif()
  target_link_libraries(${target} PRIVATE optmc_fmt)
  target_precompile_headers(${target} REUSE_FROM optmc_precompiled)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fPIC>)  # as the header was
endfunction()
