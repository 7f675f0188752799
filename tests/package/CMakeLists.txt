# The examples are projects of their own, which scripts/test_package.sh builds. These targets are
# never built: they give the linter their compile commands.
set(examples ${PROJECT_SOURCE_DIR}/examples)
add_executable(example_cpp EXCLUDE_FROM_ALL ${examples}/cpp/desk.cpp)
target_link_libraries(example_cpp PRIVATE optmc_engine)
if(OPTMC_HAS_MPI)
  add_executable(example_mpi EXCLUDE_FROM_ALL ${examples}/mpi/cluster.cpp)
  target_link_libraries(example_mpi PRIVATE optmc_mpi)
endif()
