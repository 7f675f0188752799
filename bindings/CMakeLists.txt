# What the C API and the Python module share, and then each of them.

add_library(optmc_bindings STATIC)
optmc_add_unit(optmc_bindings .)
target_link_libraries(optmc_bindings PUBLIC optmc_commands)

add_library(optmc_c_api STATIC)
optmc_add_unit(optmc_c_api c)
target_link_libraries(optmc_c_api PUBLIC optmc_bindings)
target_compile_definitions(optmc_c_api PRIVATE OPTMC_VERSION="${PROJECT_VERSION}")
