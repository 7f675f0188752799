# price, batch and risk, from named inputs to a result and its files, for the program, C and Python.
add_library(optmc_commands STATIC)
optmc_add_unit(optmc_commands .)
target_compile_options(optmc_commands PRIVATE $<$<CONFIG:Release>:-O1>)  # nothing here is hot
target_link_libraries(optmc_commands PUBLIC optmc_io)
