optmc_add_test(io_tests . LIBRARIES optmc_io)

add_subdirectory(books)
