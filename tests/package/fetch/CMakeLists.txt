# A user's project that fetches optmc from the git URL in REPOSITORY.
cmake_minimum_required(VERSION 3.25)
project(fetching LANGUAGES C CXX)

# The folders are named only so that the compiler cache serves this build and the wheel's alike.
include(FetchContent)
FetchContent_Declare(optmc GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT}
                     SOURCE_DIR ${PROJECT_BINARY_DIR}/optmc
                     BINARY_DIR ${PROJECT_BINARY_DIR}/optmc/build/wheel
                     PATCH_COMMAND ${CMAKE_COMMAND} -E make_directory build/wheel)
FetchContent_MakeAvailable(optmc)

foreach(unwanted optmc optmc_apps engine_tests optmc_python)
  if(TARGET ${unwanted})
    message(FATAL_ERROR "A fetched optmc has the target ${unwanted}")
  endif()
endforeach()

add_executable(desk ${optmc_SOURCE_DIR}/examples/cpp/desk.cpp)
target_link_libraries(desk PRIVATE optmc::optmc)
