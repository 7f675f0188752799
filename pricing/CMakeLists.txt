add_library(optmc_pricing STATIC
  analytic/black.cpp analytic/closed_form.cpp
  uses.cpp validate.cpp

  forward.cpp prepare.cpp steps.cpp)
target_link_libraries(optmc_pricing PUBLIC optmc_rng optmc_fmt)
