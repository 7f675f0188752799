add_library(optmc_engine STATIC
  checkpoint/checkpoint.cpp checkpoint/files.cpp checkpoint/format.cpp checkpoint/identity.cpp
  cpu/chunk.cpp cpu/cpu_simulator.cpp cpu/dispatch.cpp cpu/host.cpp cpu/scenarios.cpp
  cpu/thread_pool.cpp
  stats/exact_sum.cpp stats/level.cpp stats/tail.cpp stats/tallies.cpp
  ceilings.cpp checksum.cpp driver.cpp engine.cpp estimates.cpp exchange.cpp hardware.cpp job.cpp machine.cpp
  node.cpp replay.cpp risk_result.cpp roster.cpp schedule.cpp second_pass.cpp self_check.cpp
  settings.cpp team.cpp valuation.cpp warnings.cpp wave.cpp)
target_link_libraries(optmc_engine PUBLIC optmc_pricing Threads::Threads PRIVATE Boost::headers)
optmc_precompile(optmc_engine)

set(build_header ${CMAKE_CURRENT_BINARY_DIR}/optmc_build.hpp)
add_custom_target(optmc_build_header
  COMMAND ${CMAKE_COMMAND} -Dsource=${PROJECT_SOURCE_DIR} -Dheader=${build_header}
          -Dversion=${PROJECT_VERSION}
          "-Dcompiler=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
          -P ${PROJECT_SOURCE_DIR}/cmake/write_build_header.cmake
  BYPRODUCTS ${build_header} VERBATIM)
add_dependencies(optmc_engine optmc_build_header)
target_include_directories(optmc_engine PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# One copy of the CPU's stages per instruction set. They are optimised in every kind of build, as
# only inlining keeps their code from being shared with the others.
function(optmc_add_stages name)
  add_library(optmc_${name}_stages OBJECT cpu/stages.cpp)
  target_link_libraries(optmc_${name}_stages PRIVATE optmc_rng)
  target_compile_definitions(optmc_${name}_stages PRIVATE OPTMC_STAGES=${name}_stages)
  target_compile_options(optmc_${name}_stages PRIVATE -O3 ${ARGN})
  target_sources(optmc_engine PRIVATE $<TARGET_OBJECTS:optmc_${name}_stages>)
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
  target_sources(optmc_engine PRIVATE cuda/curand_twister.cpp cuda/devices.cpp cuda/gpu_simulator.cpp
                                      cuda/book.cu cuda/gpu_book.cpp cuda/normals.cu cuda/select.cu
                                      cuda/simulate.cu cuda/walks.cu)
  target_link_libraries(optmc_engine PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  set_source_files_properties(cuda/curand_twister.cpp PROPERTIES COMPILE_DEFINITIONS
                              OPTMC_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
else()
  target_sources(optmc_engine PRIVATE cuda/absent.cpp)
endif()

if(OPTMC_HAS_MPI)
  add_library(optmc_mpi STATIC mpi/mpi_ranks.cpp)
  target_link_libraries(optmc_mpi PUBLIC optmc_engine MPI::MPI_CXX)
endif()
