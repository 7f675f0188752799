// Between Python's objects and the bindings' requests and columns. All of it needs the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include <span>
#include <string>
#include <string_view>

#include "bindings/job.hpp"

namespace optmc::python {

// Bytes that are not UTF-8 are replaced.
nanobind::str to_str(std::string_view text);
nanobind::list to_list(std::span<const std::string> texts);

// Each value is a str, or for a table a dict of lists by header.
bindings::Request to_request(const nanobind::dict& fields);

// (header, NumPy's name for the type, the doubles as bytes or a list of str and None) for each.
nanobind::list to_columns(std::span<const bindings::ResultColumn> columns);

// (name, kind, choices, default, help) for each of the command's fields.
nanobind::list describe_fields(bindings::Command command);

}  // namespace optmc::python
