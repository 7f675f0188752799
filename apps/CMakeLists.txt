# The optmc program. Boost is linked statically, as its shared libraries change name with each release.

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

add_library(optmc_apps STATIC
  book_files.cpp
  commands/batch.cpp
  commands/batch_table.cpp
  commands/bench.cpp
  commands/bench_report.cpp
  commands/bench_sweep.cpp
  commands/check.cpp
  commands/check_cases.cpp
  commands/devices.cpp
  commands/price.cpp
  commands/price_table.cpp
  commands/risk.cpp
  commands/risk_table.cpp
  console.cpp
  descriptors.cpp
  flags.cpp
  help.cpp
  histogram.cpp
  launcher.cpp
  layout.cpp
  output.cpp
  program.cpp
  progress.cpp
  run_notes.cpp
  signals.cpp)
target_link_libraries(optmc_apps PUBLIC optmc_io PRIVATE Boost::program_options)

if(OPTMC_HAS_MPI)
  target_sources(optmc_apps PRIVATE mpi_runtime.cpp)
  target_link_libraries(optmc_apps PRIVATE optmc_mpi MPI::MPI_CXX)
else()
  target_sources(optmc_apps PRIVATE mpi_absent.cpp)
endif()

optmc_precompile(optmc_apps)

add_executable(optmc main.cpp)
target_link_libraries(optmc PRIVATE optmc_apps)
