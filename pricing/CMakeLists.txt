add_library(optmc_pricing STATIC analytic/black.cpp forward.cpp prepare.cpp validate.cpp)
target_link_libraries(optmc_pricing PUBLIC optmc_rng fmt::fmt)
