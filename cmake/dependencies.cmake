# Finds what the library needs, and sets OPTMC_HAS_CUDA and OPTMC_HAS_MPI.

find_package(Threads REQUIRED)

# All that is missing is named at once, as pip shows its user little more than this message.
set(missing "")
macro(optmc_find target debian_package)
  if(NOT TARGET ${target})
    find_package(${ARGN} QUIET CONFIG)
  endif()
  if(NOT TARGET ${target})
    string(APPEND missing " ${debian_package}")
  endif()
endmacro()
optmc_find(fmt::fmt-header-only libfmt-dev fmt 9)
optmc_find(Boost::headers libboost-dev Boost 1.74)
optmc_find(nlohmann_json::nlohmann_json nlohmann-json3-dev nlohmann_json 3.10)
optmc_find(Eigen3::Eigen libeigen3-dev Eigen3)
if(OPTMC_PROGRAM)
  set(Boost_USE_STATIC_LIBS ON)
  optmc_find(Boost::program_options libboost-program-options-dev
             Boost 1.74 COMPONENTS program_options)
endif()

# The readers of workbooks are linked from archives where there are any, so that nothing installed
# needs them. A project that takes only the C++ library builds without them.
set(workbook_libraries "")
macro(optmc_find_for_workbooks name header debian_package)
  find_path(OPTMC_${name}_INCLUDE_DIR ${header})
  find_library(OPTMC_${name}_LIBRARY NAMES lib${name}.a ${name})
  if(OPTMC_${name}_INCLUDE_DIR AND OPTMC_${name}_LIBRARY)
    add_library(optmc_lib${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(optmc_lib${name} PROPERTIES IMPORTED_LOCATION ${OPTMC_${name}_LIBRARY}
                          INTERFACE_INCLUDE_DIRECTORIES ${OPTMC_${name}_INCLUDE_DIR})
    list(APPEND workbook_libraries optmc_lib${name})
  elseif(OPTMC_PROGRAM OR OPTMC_PYTHON OR OPTMC_INSTALL OR OPTMC_TESTS)
    string(APPEND missing " ${debian_package}")
  endif()
endmacro()
optmc_find_for_workbooks(minizip minizip/unzip.h libminizip-dev)
optmc_find_for_workbooks(z zlib.h zlib1g-dev)
optmc_find_for_workbooks(expat expat.h libexpat1-dev)

if(missing)
  message(FATAL_ERROR "optmc cannot be built without some libraries. On Debian or Ubuntu, run\n"
                      "  sudo apt-get install${missing}\n"
                      "Elsewhere install their equivalents, and name their folder in "
                      "CMAKE_PREFIX_PATH.")
endif()

# fmt is compiled in, so that nothing installed needs it. Used as headers alone it would slow the
# build of every file, but what has to be compiled apart differs between its versions.
if(fmt_VERSION_MAJOR EQUAL 9)
  add_library(optmc_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt9.cpp)
  target_include_directories(optmc_fmt SYSTEM PUBLIC
                             $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(optmc_fmt PRIVATE optmc_options)
else()
  add_library(optmc_fmt INTERFACE)
  target_link_libraries(optmc_fmt INTERFACE fmt::fmt-header-only)
  if(CMAKE_DISABLE_PRECOMPILE_HEADERS)  # from fmt 11 on, format.h no longer declares fmt::join
    target_compile_options(optmc_fmt INTERFACE
                           "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include fmt/ranges.h>")
  endif()
endif()

set(OPTMC_HAS_CUDA OFF)
if(OPTMC_CUDA STREQUAL "AUTO")
  find_package(CUDAToolkit 12 QUIET)  # older ones lack C++20
  if(CUDAToolkit_FOUND)
    include(CheckLanguage)
    set(ENV{PATH} "$ENV{PATH}:${CUDAToolkit_BIN_DIR}")
    check_language(CUDA)
  endif()
endif()
if(OPTMC_CUDA AND (CMAKE_CUDA_COMPILER OR NOT OPTMC_CUDA STREQUAL "AUTO"))
  find_package(CUDAToolkit 12 REQUIRED)
  include(${CMAKE_CURRENT_LIST_DIR}/cuda_headers.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/gpu_architectures.cmake)
  enable_language(CUDA)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)  # Debian 12's does not know that nvcc has C++20
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_STANDARD_REQUIRED ON)
  set(CMAKE_CUDA_RUNTIME_LIBRARY None)
  set(OPTMC_HAS_CUDA ON)
endif()

set(OPTMC_HAS_MPI OFF)
if(OPTMC_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  if(OPTMC_MPI STREQUAL "AUTO")
    find_package(MPI COMPONENTS CXX)
  else()
    find_package(MPI REQUIRED COMPONENTS CXX)
  endif()
  set(OPTMC_HAS_MPI ${MPI_CXX_FOUND})
endif()
message(STATUS "optmc: CUDA ${OPTMC_HAS_CUDA}, MPI ${OPTMC_HAS_MPI}")
