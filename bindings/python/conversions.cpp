// Between Python's objects and the bindings' requests and columns.
#include "bindings/python/conversions.hpp"

#include <utility>

namespace optmc::python {
namespace {

namespace nb = nanobind;
using bindings::ResultColumn;

nb::object checked(PyObject* made) {
    if (made == nullptr) throw nb::python_error();
    return nb::steal(made);
}

// A file's name may hold any bytes, which Python keeps as surrogates.
std::string utf8_of(nb::handle text) {
    const auto bytes = nb::borrow<nb::bytes>(
        checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape")));
    return {bytes.c_str(), bytes.size()};
}

void add_cell(bindings::InputColumn& column, nb::handle cell) {
    if (nb::isinstance<nb::float_>(cell)) {
        column.add_number(PyFloat_AsDouble(cell.ptr()));
    } else if (nb::isinstance<nb::str>(cell)) {
        column.add_text(utf8_of(cell));
    } else if (nb::isinstance<nb::bytes>(cell)) {
        const auto bytes = nb::borrow<nb::bytes>(cell);
        column.add_text({bytes.c_str(), bytes.size()});
    } else {
        const std::string text = utf8_of(nb::str(cell));
        if (text == "None" || text == "<NA>" || text == "NaT" || text == "nan" || text == "NaN") {
            column.add_text("");
        } else if (PyNumber_Check(cell.ptr()) != 0) {
            column.add_decimal(text);  // whole numbers beyond 2^53 and float32 keep their digits
        } else {
            column.add_text(text);
        }
    }
}

const char* kind_of(const io::FieldInfo& row) {
    if (bindings::is_table(row.field)) return "table";
    if (row.field == io::Field::column) return "headers";
    switch (row.domain.kind) {
        case io::Kind::number:
        case io::Kind::annual:
        case io::Kind::count: return "number";
        case io::Kind::date: return "date";
        case io::Kind::choice: return "choice";
        case io::Kind::toggle: return "toggle";
        case io::Kind::list: return "list";
        default: return row.domain.unit == "FILE" ? "file" : "text";
    }
}

const char* numpy_type_of(ResultColumn::Type type) {
    switch (type) {
        case ResultColumn::Type::count: return "int64";
        case ResultColumn::Type::flag: return "bool";
        case ResultColumn::Type::text: return "object";
        default: return "float64";
    }
}

}  // namespace

nb::str to_str(std::string_view text) {
    return nb::borrow<nb::str>(checked(
        PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace")));
}

nb::list to_list(std::span<const std::string> texts) {
    nb::list list;
    for (const std::string& text : texts) {
        text.empty() ? list.append(nb::none()) : list.append(to_str(text));
    }
    return list;
}

bindings::Request to_request(const nb::dict& fields) {
    bindings::Request request;
    for (const auto [name, value] : fields) {
        const io::Field field = bindings::field_named(utf8_of(name));
        if (!nb::isinstance<nb::dict>(value)) {
            request.set(field, utf8_of(value));
            continue;
        }
        for (const auto [header, cells] : nb::borrow<nb::dict>(value)) {
            bindings::InputColumn column{utf8_of(header)};
            for (const nb::handle cell : cells) add_cell(column, cell);
            request.set_column(field, std::move(column));
        }
    }
    return request;
}

nb::list to_columns(std::span<const ResultColumn> columns) {
    nb::list list;
    for (const ResultColumn& column : columns) {
        const nb::object cells =
            column.type == ResultColumn::Type::text
                ? nb::object{to_list(column.texts)}
                : nb::bytes(column.numbers.data(), column.numbers.size() * sizeof(double));
        list.append(nb::make_tuple(to_str(column.header), numpy_type_of(column.type), cells));
    }
    return list;
}

nb::list describe_fields(bindings::Command command) {
    nb::list list;
    for (const io::Field field : bindings::fields_of(command)) {
        const io::FieldInfo& row = io::info(field);
        nb::list choices;
        for (const std::string_view choice : row.domain.choices) choices.append(to_str(choice));
        list.append(nb::make_tuple(to_str(row.name), kind_of(row), choices, to_str(row.fallback),
                                   to_str(bindings::without_flags(row.help))));
    }
    return list;
}

}  // namespace optmc::python
