# Chooses the GPU architectures to compile for, from OPTMC_GPUS. CMAKE_CUDA_ARCHITECTURES and the
# environment's CUDAARCHS override it.

# Machine code for each GPU that nvidia-smi lists and this nvcc knows, with its PTX for later ones.
function(optmc_present_architectures result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE listed ERROR_QUIET)
  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${listed}")
  set(architectures "")
  foreach(capability IN LISTS capabilities)
    string(REPLACE "." "" number ${capability})
    if(number GREATER_EQUAL 75 AND known MATCHES "sm_${number}\n")
      list(APPEND architectures ${number})
    else()
      list(APPEND architectures ${oldest_ptx})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES architectures)
  set(${result} ${architectures} PARENT_SCOPE)
endfunction()

set(oldest_ptx 75-virtual)  # which the driver can compile for any GPU from Turing on
if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  return()
elseif(OPTMC_GPUS STREQUAL "all")
  set(CMAKE_CUDA_ARCHITECTURES ${oldest_ptx} 80-real 90-real)
elseif(OPTMC_GPUS STREQUAL "present")
  optmc_present_architectures(CMAKE_CUDA_ARCHITECTURES)
  if(NOT CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES ${oldest_ptx})
  endif()
  set(optmc_for_this_machine ON)
else()
  message(FATAL_ERROR "OPTMC_GPUS: '${OPTMC_GPUS}' is not allowed: use all or present")
endif()
message(STATUS "optmc: GPU architectures ${CMAKE_CUDA_ARCHITECTURES}")
