find_package(doctest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

# Tests spend their time in the engine, so their own code is only lightly optimised, to build sooner.
# g++ 13 then cannot use the precompiled header, and reads the headers themselves.
set(CMAKE_PCH_WARN_INVALID OFF)
add_library(optmc_test_support STATIC support/main.cpp)
optmc_add_unit(optmc_test_support support EXCEPT support/main.cpp)
target_link_libraries(optmc_test_support PUBLIC doctest::doctest optmc_engine)
target_compile_definitions(optmc_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(optmc_test_support PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-Og>)

# optmc_add_test(NAME FOLDER... [EXCEPT SOURCE...] [LIBRARIES TARGET...])
# A test program runs in this folder, so that it finds data/ on whichever machine it is taken to.
function(optmc_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" LIBRARIES)
  add_executable(${name})
  optmc_add_unit(${name} ${test_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE optmc_test_support ${test_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
endfunction()

# The same program with the cuda backend under test. Without a GPU it reports a skip.
function(optmc_add_gpu_run name program)
  add_test(NAME ${name} COMMAND ${program} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT OPTMC_TEST_BACKEND=cuda SKIP_RETURN_CODE 77)
endfunction()

function(optmc_add_pytest name folder)
  add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider tests/${folder})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ARGN}")
endfunction()

if(NOT OPTMC_SANITIZE STREQUAL "thread")  # they start no thread
  optmc_add_test(formula_tests pricing rng)
  target_include_directories(formula_tests SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
  optmc_add_test(contract_tests contracts)
endif()

optmc_add_test(engine_tests engine)
if(OPTMC_HAS_CUDA)
  add_library(device_test OBJECT gpu/device_test.cu)
  target_link_libraries(device_test PRIVATE optmc_test_support)
  target_link_libraries(engine_tests PRIVATE device_test CUDA::cudart_static)
  optmc_add_test(ptx_tests gpu)
  find_program(OPTMC_PTXAS ptxas HINTS ${CUDAToolkit_BIN_DIR} REQUIRED)
  set_property(SOURCE gpu/ptx_test.cpp PROPERTY COMPILE_DEFINITIONS OPTMC_PTXAS="${OPTMC_PTXAS}")
endif()
optmc_add_gpu_run(engine_tests_on_gpu engine_tests)

add_subdirectory(bindings)
add_subdirectory(package)

if(NOT OPTMC_SANITIZE)
  # These need many paths, and reach no code that engine_tests does not.
  optmc_add_test(statistics_tests statistics)
  optmc_add_gpu_run(statistics_tests_on_gpu statistics_tests)

  add_executable(portability_probe portability/probe.cpp)
  target_link_libraries(portability_probe PRIVATE optmc_engine)
  get_target_property(stages optmc_engine SOURCES)
  list(FILTER stages INCLUDE REGEX _stages>)
  list(JOIN stages : stages)
  optmc_add_pytest(portability_tests portability
                   OPTMC_PROBE=$<TARGET_FILE:portability_probe> OPTMC_STAGES=${stages})
endif()

if(OPTMC_PROGRAM)
  add_subdirectory(io)
  add_subdirectory(apps)
  set(program_environment OPTMC=$<TARGET_FILE:optmc>)
  if(OPTMC_HAS_MPI)
    list(APPEND program_environment OPTMC_MPIRUN=${MPIEXEC_EXECUTABLE})
  endif()
  if(NOT OPTMC_SANITIZE)
    optmc_add_pytest(profile_tests profiles ${program_environment})
    optmc_add_pytest(host_tests hosts ${program_environment})
    optmc_add_pytest(layering_tests layering)
    optmc_add_pytest(release_tests release ${program_environment})
    optmc_add_pytest(sweep_tests sweep ${program_environment})
    add_test(NAME more_paths_than_32_bits_count
             COMMAND optmc price --config ${PROJECT_SOURCE_DIR}/profiles/headline.ini --paths 5e9
                     --precision single --format json)
    set_tests_properties(more_paths_than_32_bits_count PROPERTIES PASS_REGULAR_EXPRESSION
                         "\"std_error\": 0\\.000208.*\"paths\": 5000000000,")
  endif()
  if(OPTMC_SANITIZE)
    # A search for leaks would double each launch's time. The C++ tests still make one.
    list(APPEND program_environment "PYTEST_ADDOPTS=-m 'not many_paths'" ASAN_OPTIONS=detect_leaks=0)
  endif()
  optmc_add_pytest(program_tests apps ${program_environment})
  set_tests_properties(program_tests PROPERTIES COST 100)  # the longest, so it starts first
endif()
