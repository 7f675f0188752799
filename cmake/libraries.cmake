# The public libraries optmc::optmc, optmc::c and optmc::mpi. Each is linked from the project's own
# archives, holds its own fmt and CUDA runtime, and exports only its API, even when it is static.

# Hidden visibility is not enough: the standard library's templates and the CUDA runtime have theirs.
function(optmc_export_only target)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${ARGN}; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# One object file with all of WHOLE and what it needs of PARTS, in which only EXPORTS are global.
function(optmc_seal object whole parts exports)
  set(archives ${whole} ${parts})
  list(TRANSFORM whole REPLACE "(.+)" "$<TARGET_FILE:\\1>")
  list(TRANSFORM parts REPLACE "(.+)" "$<TARGET_FILE:\\1>")
  set(script ${PROJECT_SOURCE_DIR}/cmake/seal_object.cmake)
  add_custom_command(OUTPUT ${object}
    COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${object}
            --whole-archive ${whole} --no-whole-archive --start-group ${parts} --end-group
    COMMAND ${CMAKE_COMMAND} -Dnm=${CMAKE_NM} -Dobjcopy=${CMAKE_OBJCOPY} -Dobject=${object}
            "-Dexports=${exports}" -P ${script}
    DEPENDS ${archives} ${script} VERBATIM)
endfunction()

# What a static library leaves to its user's linker, which may be a C compiler.
set(optmc_system_libraries stdc++ m pthread dl rt)

function(optmc_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILE;SOVERSION" "WHOLE;PARTS;EXPORTS")
  set(target optmc_public_${name})
  get_target_property(fmt_type optmc_fmt TYPE)
  if(fmt_type STREQUAL "STATIC_LIBRARY")
    list(APPEND arg_PARTS optmc_fmt)
  endif()

  if(BUILD_SHARED_LIBS)
    add_library(${target} SHARED ${nothing})
    list(TRANSFORM arg_WHOLE REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE archives)
    target_link_libraries(${target} PRIVATE -Wl,--whole-archive ${archives} -Wl,--no-whole-archive
                                            ${arg_WHOLE})
    add_dependencies(${target} ${arg_WHOLE})
    optmc_export_only(${target} ${arg_EXPORTS})
    set_target_properties(${target} PROPERTIES SOVERSION ${arg_SOVERSION} VERSION ${PROJECT_VERSION}
                                               INSTALL_RPATH_USE_LINK_PATH ON)
  else()
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${arg_FILE}.o)
    optmc_seal(${object} "${arg_WHOLE}" "${arg_PARTS}" "${arg_EXPORTS}")
    add_library(${target} STATIC ${object})
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
    target_link_libraries(${target} INTERFACE ${optmc_system_libraries})
  endif()

  add_library(optmc::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME ${arg_FILE}
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  if(NOT OPTMC_INSTALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()

# The C++ API is plain aggregates, which grow with each minor release. The C API only gains functions.
set(cxx_soversion ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(cxx_exports _ZN5optmc* _ZNK5optmc* _ZTIN5optmc* _ZTSN5optmc* _ZTVN5optmc*)
set(cuda_runtime "")
if(OPTMC_HAS_CUDA)
  set(cuda_runtime CUDA::cudart_static)
endif()

optmc_add_library(optmc FILE optmc SOVERSION ${cxx_soversion} EXPORTS ${cxx_exports}
                  WHOLE optmc_engine optmc_pricing PARTS optmc_rng ${cuda_runtime})
target_compile_features(optmc_public_optmc INTERFACE cxx_std_20)

optmc_add_library(c FILE optmc_c SOVERSION 0 EXPORTS optmc_* WHOLE optmc_c_api
                  PARTS optmc_bindings optmc_commands optmc_io optmc_engine optmc_pricing optmc_rng
                        ${workbook_libraries} ${cuda_runtime})

if(OPTMC_HAS_MPI)
  optmc_add_library(mpi FILE optmc_mpi SOVERSION ${cxx_soversion} EXPORTS ${cxx_exports}
                    WHOLE optmc_mpi)
  target_link_libraries(optmc_public_mpi INTERFACE optmc_public_optmc MPI::MPI_CXX)
endif()
