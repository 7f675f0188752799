# The optmc program. Boost is linked statically, as its shared libraries change name with each release.

add_library(optmc_apps STATIC)
target_link_libraries(optmc_apps PUBLIC optmc_commands PRIVATE Boost::program_options)
# Flags and screens take no time to run, and compile a quarter sooner so.
target_compile_options(optmc_apps PRIVATE $<$<CONFIG:Release>:-O1>)

if(OPTMC_HAS_MPI)
  optmc_add_unit(optmc_apps . commands EXCEPT main.cpp mpi_absent.cpp)
  target_link_libraries(optmc_apps PRIVATE optmc_mpi MPI::MPI_CXX)
else()
  optmc_add_unit(optmc_apps . commands EXCEPT main.cpp mpi_runtime.cpp host_watch.cpp)
endif()

add_executable(optmc main.cpp)
target_link_libraries(optmc PRIVATE optmc_apps)
