# What the end-to-end tests in this folder cannot make the real program do on demand.
optmc_add_test(apps_unit_tests . LIBRARIES optmc_apps)
