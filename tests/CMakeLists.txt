find_package(doctest REQUIRED)

add_library(optmc_test_main OBJECT support/main.cpp)
target_link_libraries(optmc_test_main PUBLIC doctest::doctest optmc_options)
target_compile_definitions(optmc_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# A test program runs in this folder, so that it finds data/ on whichever machine it is taken to.
function(optmc_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE optmc_test_main ${test_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
endfunction()

if(OPTMC_PROGRAM)
  add_subdirectory(io)
endif()
