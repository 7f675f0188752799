optmc_add_test(io_tests
  SOURCES dates_test.cpp inputs_test.cpp numbers_test.cpp text_test.cpp
  LIBRARIES optmc_io)
