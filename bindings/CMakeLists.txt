# What the C API and the Python module share, and then each of them.

add_library(optmc_bindings STATIC
  batch_job.cpp book_input.cpp job.cpp json_document.cpp output_file.cpp price_job.cpp request.cpp
  risk_job.cpp session.cpp)
target_link_libraries(optmc_bindings PUBLIC optmc_io)
optmc_precompile(optmc_bindings)

add_library(optmc_c_api STATIC c/c_api.cpp)
target_link_libraries(optmc_c_api PUBLIC optmc_bindings)
target_compile_definitions(optmc_c_api PRIVATE OPTMC_VERSION="${PROJECT_VERSION}")
