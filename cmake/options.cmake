# The compiler options that every target of the project shares, as the target optmc_options.

# The hot code asks for -O3 itself; the rest builds sooner without it.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(optmc_options INTERFACE)
target_compile_features(optmc_options INTERFACE cxx_std_20)
target_include_directories(optmc_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

# The same bits everywhere: a multiply and an add are fused only where the source says fma. The
# first two undo what a parent project or a packager may ask for.
set(cxx_options -fno-fast-math -fno-lto -ffp-contract=off -fno-math-errno -Wall -Wextra -Wpedantic
                -Wshadow -Wconversion -Wno-sign-conversion)
set(cuda_options --fmad=false -lineinfo --expt-relaxed-constexpr
                 -Werror=cross-execution-space-call -Xcompiler=-ffp-contract=off,-Wall,-Wextra)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND cxx_options -Wno-restrict)  # g++ 12 raises it falsely inside std::string
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND cxx_options -Wno-array-bounds -Wno-stringop-overflow)  # and g++ 13 these, inside fmt 9
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND cxx_options -Wno-subobject-linkage)  # a unity build makes every source look like a header
endif()
if(OPTMC_WERROR)
  list(APPEND cxx_options -Werror)
  list(APPEND cuda_options -Werror=all-warnings)
endif()
if(OPTMC_SANITIZE)
  list(APPEND cxx_options -fsanitize=${OPTMC_SANITIZE} -fno-sanitize-recover=all
                          -fno-omit-frame-pointer)
  if(OPTMC_SANITIZE MATCHES "address")
    # A null pointer and a short object stop AddressSanitizer anyway, and a misaligned vector the CPU.
    # Checking each access for them too would take a quarter longer to compile.
    list(APPEND cxx_options -fno-sanitize=null,alignment,object-size)
  endif()
  target_link_options(optmc_options INTERFACE -fsanitize=${OPTMC_SANITIZE})
endif()
set(optmc_ptx_options ${cuda_options})
list(REMOVE_ITEM optmc_ptx_options -lineinfo)  # which would put this folder's path into the library
target_compile_options(optmc_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>"
                                               "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
