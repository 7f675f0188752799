add_library(optmc_pricing STATIC
  analytic/bachelier.cpp analytic/barrier.cpp analytic/black.cpp analytic/closed_form.cpp
  analytic/differences.cpp analytic/digital.cpp analytic/geometric_asian.cpp analytic/heston.cpp
  analytic/lookback.cpp analytic/merton.cpp analytic/quadrature.cpp
  uses.cpp validate.cpp
  book/correlation.cpp book/eigenvalue.cpp book/factors.cpp book/history.cpp book/legs.cpp book/plan.cpp
  bumps.cpp controls.cpp forward.cpp prepare.cpp prepare_walks.cpp steps.cpp)
target_link_libraries(optmc_pricing PUBLIC optmc_rng optmc_fmt PRIVATE Eigen3::Eigen)
optmc_precompile(optmc_pricing)
