optmc_add_test(io_tests
  SOURCES
    config_test.cpp
    dates_test.cpp
    inputs_test.cpp
    numbers_test.cpp
    risk_files_test.cpp
    text_test.cpp
    writers_test.cpp
  LIBRARIES optmc_io)

add_subdirectory(books)
