// Converts between Python's objects and the commands' requests and results. It needs the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

#include "bindings/call.hpp"
#include "bindings/paths.hpp"

namespace optmc::python {

// Bytes that are not UTF-8 are replaced.
nanobind::str to_str(std::string_view text);

// Gives None for an empty text.
nanobind::object str_or_none(std::string_view text);

// Each value is a str or a float. A table is a dict by header of lists and arrays of float64.
commands::Request to_request(const nanobind::dict& fields);

// `cells` has a flat list or an array of float64 for each field, with a cell for each element.
bindings::Arrays to_arrays(const nanobind::dict& cells, std::vector<std::size_t> shape);

// The value at `path` in the result, as dicts, lists and scalars. Raises KeyError if there is none.
nanobind::object value_at(const commands::Job& job, std::string_view path);

// A tuple for each column: its header, NumPy's name for its type, and its cells. The cells are
// doubles as bytes, or a list in which each is a str, a list of floats or None.
nanobind::list to_columns(const io::ResultTable& table, unsigned threads);

// A NumPy array that takes over the prices, by path, date and perhaps underlying.
nanobind::object to_array(bindings::WalkedPaths walked);

// A NumPy array that takes over the figures.
nanobind::object to_array(std::vector<double> figures, std::span<const std::size_t> shape);

// A tuple for each field of one of the package's calls: its name, kind, choices, default and help.
nanobind::list describe_fields(std::string_view call);

}  // namespace optmc::python
