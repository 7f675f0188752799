# Each command, from named inputs to a result and its files, for the program, C and Python.
add_library(optmc_commands STATIC)
optmc_add_unit(optmc_commands .)
target_link_libraries(optmc_commands PUBLIC optmc_io)
