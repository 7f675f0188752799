add_library(optmc_engine STATIC devices/machine.cpp)
set(folders . checkpoint cpu devices exercise problems results risk run sensitivities serial stats)
if(OPTMC_HAS_CUDA)
  list(APPEND folders cuda cuda/ptx)
endif()
optmc_add_unit(optmc_engine ${folders} EXCEPT cpu/stages.cpp cuda/absent.cpp devices/machine.cpp)
target_link_libraries(optmc_engine PUBLIC optmc_pricing Threads::Threads PRIVATE Boost::headers)

# Only machine.cpp reads this header, which changes with each commit; so that file is compiled alone.
set(build_header ${CMAKE_CURRENT_BINARY_DIR}/optmc_build.hpp)
add_custom_target(optmc_build_header
  COMMAND ${CMAKE_COMMAND} -Dsource=${PROJECT_SOURCE_DIR} -Dheader=${build_header}
          -Dversion=${PROJECT_VERSION}
          "-Dcompiler=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
          -P ${PROJECT_SOURCE_DIR}/cmake/write_build_header.cmake
  BYPRODUCTS ${build_header} VERBATIM)
add_dependencies(optmc_engine optmc_build_header)
target_include_directories(optmc_engine PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Whether the stages of an instruction set are worth a sanitizer's instruments, which take long to
# compile. They are not where this CPU never runs them. Nor are they under ThreadSanitizer, as a
# stage writes only to its own thread's tiles.
function(optmc_sanitizes_stages name result)
  include(CheckCXXSourceRuns)
  set(probe "int main() { return 0; }")
  if(name STREQUAL "portable" AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(probe "int main() { return __builtin_cpu_supports(\"fma\") ? 1 : 0; }")
  elseif(name STREQUAL "avx512")
    set(probe "int main() { return __builtin_cpu_supports(\"avx512dq\") ? 0 : 1; }")
  endif()
  if(NOT OPTMC_SANITIZE STREQUAL "thread")
    check_cxx_source_runs("${probe}" OPTMC_RUNS_${name}_STAGES)
  endif()
  set(${result} ${OPTMC_RUNS_${name}_STAGES} PARENT_SCOPE)
endfunction()

# One copy of the CPU's stages per instruction set. They are optimised in every kind of build, as
# only inlining keeps their code from being shared with the others.
function(optmc_add_stages name)
  set(target optmc_${name}_stages)
  add_library(${target} OBJECT cpu/stages.cpp)
  target_link_libraries(${target} PRIVATE optmc_rng)
  target_compile_definitions(${target} PRIVATE OPTMC_STAGES=${name}_stages)
  target_compile_options(${target} PRIVATE -O3 ${ARGN})
  target_sources(optmc_engine PRIVATE $<TARGET_OBJECTS:${target}>)
  if(OPTMC_SANITIZE)
    # Tracking the scopes of thousands of inlined temporaries would double the time to compile.
    add_library(${target}_options INTERFACE)  # linked last, so that its options win
    target_compile_options(${target}_options INTERFACE -O1 -DOPTMC_NARROW_FORMULAS
                                                       -fno-sanitize-address-use-after-scope)
    optmc_sanitizes_stages(${name} sanitized)
    if(NOT sanitized)
      target_compile_options(${target}_options INTERFACE -fno-sanitize=all)
    endif()
    target_link_libraries(${target} PRIVATE optmc_options ${target}_options)
  endif()
endfunction()

optmc_add_stages(portable -fno-tree-vectorize)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  optmc_add_stages(fma -fno-tree-vectorize -mfma)
  optmc_add_stages(avx2 -DOPTMC_SIMD -mavx2 -mfma)
  optmc_add_stages(avx512 -DOPTMC_SIMD -mavx512f -mavx512dq -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  optmc_add_stages(neon -DOPTMC_SIMD)
endif()

if(OPTMC_HAS_CUDA)
  # A unity build by hand, as CMake has one for CUDA only from 3.31.
  file(GLOB kernels CONFIGURE_DEPENDS cuda/*.cu)
  list(TRANSFORM kernels REPLACE "(.+)" "#include \"\\1\"\n")
  list(JOIN kernels "" kernels)
  file(CONFIGURE OUTPUT kernels.cu CONTENT "${kernels}")
  add_library(optmc_kernels OBJECT ${CMAKE_CURRENT_BINARY_DIR}/kernels.cu)
  target_compile_options(optmc_kernels PRIVATE --threads=0)  # the architectures side by side
  target_link_libraries(optmc_kernels PRIVATE optmc_rng)
  target_sources(optmc_engine PRIVATE $<TARGET_OBJECTS:optmc_kernels>)

  # The library that generated kernels call, as PTX for the oldest GPU, in a C++ string.
  set(ptx ${CMAKE_CURRENT_BINARY_DIR}/ptx_library)
  set(host_compiler $<$<BOOL:${CMAKE_CUDA_HOST_COMPILER}>:-ccbin=${CMAKE_CUDA_HOST_COMPILER}>)
  add_custom_command(OUTPUT ${ptx}.cpp
    COMMAND ${CMAKE_CUDA_COMPILER} ${host_compiler} ${optmc_ptx_options} -std=c++20 -O3 -DNDEBUG -ptx
            -rdc=true -arch=compute_75 -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
            -MD -MF ${ptx}.d -MT ${ptx}.cpp -o ${ptx}.ptx ${CMAKE_CURRENT_SOURCE_DIR}/cuda/ptx/library.cu
    COMMAND ${CMAKE_COMMAND} -Dptx=${ptx} -P ${PROJECT_SOURCE_DIR}/cmake/embed_ptx.cmake
    DEPENDS cuda/ptx/library.cu ${PROJECT_SOURCE_DIR}/cmake/embed_ptx.cmake
    DEPFILE ${ptx}.d COMMAND_EXPAND_LISTS VERBATIM)
  # In a target of its own, it is not made to wait for the kernels, nor the engine for both.
  add_library(optmc_ptx_library OBJECT ${ptx}.cpp)
  target_link_libraries(optmc_ptx_library PRIVATE optmc_options)
  target_sources(optmc_engine PRIVATE $<TARGET_OBJECTS:optmc_ptx_library>)
  target_link_libraries(optmc_engine PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  target_compile_definitions(optmc_engine PRIVATE
                             OPTMC_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
else()
  target_sources(optmc_engine PRIVATE cuda/absent.cpp)
endif()

if(OPTMC_HAS_MPI)
  add_library(optmc_mpi STATIC mpi/mpi_ranks.cpp)
  target_link_libraries(optmc_mpi PUBLIC optmc_engine MPI::MPI_CXX)
endif()
