optmc_add_test(book_tests . EXCEPT fuzz_target.cpp LIBRARIES optmc_io)

if(OPTMC_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(book_fuzzer fuzz_target.cpp invariants.cpp)
  target_link_libraries(book_fuzzer PRIVATE optmc_io)
  target_link_options(book_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
