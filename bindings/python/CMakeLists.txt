# The package optmc. It is assembled in python/ of the build folder, and can be imported from there.

if(Python3_EXECUTABLE AND NOT Python_EXECUTABLE)  # the one that runs the tests
  set(Python_EXECUTABLE ${Python3_EXECUTABLE})
endif()
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET HINTS ${nanobind_hint})
  if(nanobind_FOUND AND nanobind_VERSION VERSION_LESS 2.4)
    set(nanobind_FOUND FALSE)
  endif()
endif()
if(NOT nanobind_FOUND AND NOT OPTMC_PYTHON)
  message(STATUS "optmc: the Python module is not built or tested without nanobind 2.4 or later")
  return()
elseif(NOT Python_FOUND)
  message(FATAL_ERROR "optmc's Python module needs Python 3.11 or later with its headers. On "
                      "Debian or Ubuntu, run\n  sudo apt-get install python3-dev")
elseif(NOT nanobind_FOUND)
  message(FATAL_ERROR "optmc's Python module needs nanobind 2.4 or later. Run\n"
                      "  ${Python_EXECUTABLE} -m pip install --upgrade nanobind")
endif()

set(package ${PROJECT_BINARY_DIR}/python/optmc)
nanobind_add_module(optmc_python NOMINSIZE PROTECT_STACK
                    conversions.cpp gil.cpp module.cpp mpi4py_ranks.cpp)
get_target_property(nanobind_library optmc_python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX ^nanobind)
set_target_properties(${nanobind_library} PROPERTIES SYSTEM ON)  # its headers' warnings are not ours
set_target_properties(optmc_python PROPERTIES UNITY_BUILD ON)
target_link_libraries(optmc_python PRIVATE optmc_bindings)
set_target_properties(optmc_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                              OPTMC_INTERPRETER ${Python_EXECUTABLE})
# PyTorch and others bring a CUDA runtime and an fmt of their own into the process.
optmc_export_only(optmc_python PyInit__core)

set(files __init__.py _arrays.py _calls.py _core.pyi _errors.py _fields.py _lists.py _plots.py
          _ranks.py _records.py _results.py _tables.py py.typed)
foreach(file IN LISTS files)
  configure_file(optmc/${file} ${package}/${file} COPYONLY)
endforeach()
list(TRANSFORM files PREPEND ${package}/)

add_custom_command(OUTPUT ${package}/_calls.pyi
  COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/write_stub.py ${package}
  DEPENDS optmc_python write_stub.py ${files} VERBATIM)
add_custom_target(optmc_python_package ALL DEPENDS ${package}/_calls.pyi)

if(SKBUILD)
  install(TARGETS optmc_python LIBRARY DESTINATION optmc)
  install(FILES ${files} ${package}/_calls.pyi DESTINATION optmc)
endif()
