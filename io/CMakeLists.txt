# What the program and the bindings share: fields by name, numbers, dates, readers and writers.

add_library(optmc_io STATIC
  config.cpp
  dates.cpp
  encoding.cpp
  fields.cpp
  inputs.cpp
  json_writer.cpp
  numbers.cpp
  records.cpp
  results_csv.cpp
  results_json.cpp
  terms.cpp
  text.cpp
  values.cpp)
target_link_libraries(optmc_io PUBLIC optmc_options optmc_engine fmt::fmt)
