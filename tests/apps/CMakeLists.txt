# What the end-to-end tests in this folder cannot make the real program do on demand.
optmc_add_test(apps_unit_tests SOURCES bench_report_test.cpp figures_test.cpp LIBRARIES optmc_apps)
