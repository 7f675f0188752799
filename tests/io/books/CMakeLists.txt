optmc_add_test(book_tests
  SOURCES
    columns_test.cpp
    dialects_test.cpp
    exotics_test.cpp
    invariants.cpp
    misreads_test.cpp
    mutation_test.cpp
    positions_test.cpp
    spellings_test.cpp
    table_test.cpp
  LIBRARIES optmc_io)

if(OPTMC_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(book_fuzzer fuzz_target.cpp invariants.cpp)
  target_link_libraries(book_fuzzer PRIVATE optmc_io)
  target_link_options(book_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
