# What the program and the bindings share: fields by name, numbers, dates, readers and writers.

find_package(nlohmann_json 3.10 REQUIRED)

add_library(optmc_io STATIC
  books/audit.cpp
  books/book.cpp
  books/cells.cpp
  books/claims.cpp
  books/columns.cpp
  books/conventions.cpp
  books/csv_lines.cpp
  books/csv_scanner.cpp
  books/headers.cpp
  books/in_order.cpp
  books/market.cpp
  books/occ.cpp
  books/options.cpp
  books/priced_book.cpp
  books/read_book.cpp
  books/read_csv.cpp
  books/read_json.cpp
  books/read_table.cpp
  books/remarks.cpp
  books/row_terms.cpp
  books/sheet.cpp
  books/spelt_date.cpp
  books/spelt_number.cpp
  books/table.cpp
  books/term_column.cpp
  books/vols.cpp
  books/words.cpp
  books/write_batch.cpp
  config.cpp
  dates.cpp
  encoding.cpp
  fields.cpp
  figures.cpp
  inputs.cpp
  json_writer.cpp
  numbers.cpp
  records.cpp
  report/batch_report.cpp
  report/charts.cpp
  report/page.cpp
  report/price_report.cpp
  report/risk_report.cpp
  report/sections.cpp
  results_csv.cpp
  results_json.cpp
  risk/factors.cpp
  risk/grid.cpp
  risk/history.cpp
  risk/job.cpp
  risk/outcome.cpp
  risk/write_risk.cpp
  terms.cpp
  text.cpp
  values.cpp)
target_link_libraries(optmc_io PUBLIC optmc_options optmc_engine optmc_fmt
                               PRIVATE nlohmann_json::nlohmann_json)
optmc_precompile(optmc_io)
