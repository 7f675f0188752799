add_library(optmc_rng STATIC sobol.cpp)
target_link_libraries(optmc_rng PUBLIC optmc_options PRIVATE Boost::headers)
