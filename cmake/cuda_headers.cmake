# Stops the build now, and names what to install, if the CUDA toolkit lacks headers that optmc uses.

set(absent_parts "")
macro(optmc_need_cuda_header header part packages)
  unset(header_folder)
  find_path(header_folder ${header} HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl NO_CACHE)
  if(NOT header_folder)
    string(APPEND absent_parts "  ${header}, of ${part}: install ${packages}\n")
  endif()
endmacro()
set(release ${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
optmc_need_cuda_header(curand.h cuRAND "libcurand-dev-${release}, or conda's libcurand-dev")
optmc_need_cuda_header(nvtx3/nvToolsExt.h NVTX "cuda-nvtx-${release}, or conda's cuda-nvtx-dev")
optmc_need_cuda_header(cub/block/block_scan.cuh CUB "cuda-cccl-${release}, or conda's cuda-cccl")
if(absent_parts)
  message(FATAL_ERROR "The CUDA toolkit in ${CUDAToolkit_BIN_DIR} lacks headers that optmc needs:\n"
                      "${absent_parts}"
                      "To build without the GPU backend, configure with -DOPTMC_CUDA=OFF.")
endif()
