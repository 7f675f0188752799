# What the program and the bindings share: fields by name, numbers, dates, and the writers.

add_library(optmc_io STATIC dates.cpp fields.cpp inputs.cpp numbers.cpp terms.cpp text.cpp values.cpp)
target_link_libraries(optmc_io PUBLIC optmc_options fmt::fmt-header-only)
