# Makes a sanitized build compile sooner. The sanitizer presets include it.

function(optmc_targets_below folder result)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    optmc_targets_below(${child} more)
    list(APPEND targets ${more})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

# Sources compiled together share one instrumented copy of each template.
function(optmc_compile_in_batches target)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^[^/$].*\\.cpp$")
  list(LENGTH sources count)
  if(count LESS 2)
    return()
  endif()
  list(TRANSFORM sources PREPEND ${folder}/)
  execute_process(COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/batches.py ${sources}
                  OUTPUT_VARIABLE batches COMMAND_ERROR_IS_FATAL ANY)
  foreach(source batch IN ZIP_LISTS sources batches)
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP b${batch})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# Instrumented stages compile in half the time at -O1. They stay inlined, or they would run 90 times
# slower than in a release. A copy that this CPU never runs needs no instruments at all.
# Tracking the scopes of their thousands of inlined temporaries would double the time again.
function(optmc_lighten_stages)
  include(CheckCXXSourceRuns)
  set(idle "")
  if(TARGET optmc_avx512_stages AND NOT CMAKE_CROSSCOMPILING)
    foreach(feature fma avx512dq)
      check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"${feature}\"); }"
                            OPTMC_HOST_HAS_${feature})
    endforeach()
    if(OPTMC_HOST_HAS_fma)
      list(APPEND idle optmc_portable_stages)
    endif()
    if(NOT OPTMC_HOST_HAS_avx512dq)
      list(APPEND idle optmc_avx512_stages)
    endif()
  endif()
  if(OPTMC_SANITIZE STREQUAL "thread")  # a stage writes only to its own thread's tiles
    set(idle optmc_portable_stages optmc_fma_stages optmc_avx2_stages optmc_avx512_stages optmc_neon_stages)
  endif()
  set(is_idle "$<IN_LIST:$<TARGET_PROPERTY:NAME>,${idle}>")
  string(REPLACE ";" "$<SEMICOLON>" is_idle "${is_idle}")
  # A source's options come after its target's, and so win.
  set_property(SOURCE engine/cpu/stages.cpp DIRECTORY engine APPEND PROPERTY COMPILE_OPTIONS
               "$<IF:${is_idle},-fno-sanitize=all,-O1>" -DOPTMC_NARROW_FORMULAS
               -fno-sanitize-address-use-after-scope)
endfunction()

function(optmc_lighten_build)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  optmc_targets_below(${PROJECT_SOURCE_DIR} targets)
  foreach(target IN LISTS targets)
    optmc_compile_in_batches(${target})
  endforeach()
  # In a batch, a name would seem to shadow those of other sources.
  target_compile_options(optmc_options INTERFACE -Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  optmc_lighten_stages()
  if(TARGET book_speed)
    set_target_properties(book_speed PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  if(OPTMC_SANITIZE STREQUAL "thread" AND TARGET formula_tests)  # they start no thread
    set_target_properties(formula_tests PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

cmake_language(DEFER CALL optmc_lighten_build)
