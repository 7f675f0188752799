add_library(optmc_pricing STATIC)
optmc_add_unit(optmc_pricing analytic market paths position risk)
optmc_add_unit(optmc_pricing program)
target_link_libraries(optmc_pricing PUBLIC optmc_rng optmc_fmt PRIVATE Boost::headers Eigen3::Eigen)
