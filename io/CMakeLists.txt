# Fields by name, the readers of users' files, and the writers of results.

add_library(optmc_io STATIC)
optmc_add_unit(optmc_io text tables infer fields risk)
optmc_add_unit(optmc_io books)
optmc_add_unit(optmc_io market)
optmc_add_unit(optmc_io trades)
optmc_add_unit(optmc_io series)
optmc_add_unit(optmc_io workbooks)
optmc_add_unit(optmc_io output report)
target_link_libraries(optmc_io PUBLIC optmc_engine
                      PRIVATE Boost::headers nlohmann_json::nlohmann_json ${workbook_libraries})
