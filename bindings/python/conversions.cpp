// Converts between Python's objects and the commands' requests and results.
#include "bindings/python/conversions.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <memory>
#include <utility>

#include "bindings/formulas.hpp"
#include "io/fields/trade_terms.hpp"
#include "io/text/in_order.hpp"

namespace optmc::python {
namespace {

namespace nb = nanobind;
using io::ResultColumn;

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

void add_cell(io::InputColumn& column, nb::handle cell) {
    if (nb::isinstance<nb::float_>(cell)) {
        column.add_number(PyFloat_AsDouble(cell.ptr()));
    } else if (nb::isinstance<nb::str>(cell)) {
        std::string_view text;  // this borrows the str's own UTF-8, unless it has surrogates
        nb::try_cast(cell, text) ? column.add_text(text) : column.add_text(utf8_of(cell));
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

io::InputColumn column_of(nb::handle header, nb::handle cells) {
    io::InputColumn column{utf8_of(header)};
    if (nb::isinstance<nb::list>(cells)) {
        column.reserve_text(nb::len(cells));
        for (const nb::handle cell : cells) add_cell(column, cell);
    } else {
        const auto array = nb::cast<nb::ndarray<const double, nb::ndim<1>, nb::c_contig>>(cells);
        column.add_numbers({array.data(), array.size()});
    }
    return column;
}

// Builds the dicts, lists and scalars of a result.
class ObjectBuilder final : public io::TreeWriter {
public:
    nb::object built;

    TreeWriter& key(std::string_view name) override {
        auto known = keys_.find(name);
        if (known == keys_.end()) known = keys_.emplace(name, to_str(name)).first;
        key_ = known->second;
        return *this;
    }

    void write_scalar(Scalar scalar) override {
        const auto to_object = []<class Type>(Type content) -> nb::object {
            if constexpr (std::is_same_v<Type, std::monostate>) {
                return nb::none();
            } else if constexpr (std::is_same_v<Type, std::string_view>) {
                return to_str(content);
            } else {
                return nb::cast(content);
            }
        };
        add(std::visit(to_object, scalar));
    }

    void write_object(Layout /*layout*/, const WriteMembers& members) override {
        fill(nb::dict{}, members);
    }

    void write_list(Layout /*layout*/, std::size_t count, const WriteItem& item) override {
        fill(nb::list{}, [&] {
            for (std::size_t i = 0; i < count; ++i) item(*this, i);
        });
    }

private:
    void add(const nb::object& object) {
        if (!container_.is_valid()) {
            built = object;
        } else if (nb::isinstance<nb::list>(container_)) {
            nb::borrow<nb::list>(container_).append(object);
        } else {
            container_[key_] = object;
        }
    }

    void fill(const nb::object& container, const WriteMembers& contents) {
        add(container);
        const nb::handle outer = std::exchange(container_, container);
        contents();
        container_ = outer;
    }

    std::map<std::string, nb::str, std::less<>> keys_;  // so that all the records share their keys
    nb::handle container_;
    nb::handle key_;
};

// The text cells of some rows, column by column and with no separator.
struct TextPage {
    std::size_t first_row = 0;
    std::size_t end_row = 0;
    std::string text{};
    std::vector<std::size_t> ends{};  // of each cell in `text`
};

// Writes some rows' numbers into their columns' buffers, and returns their text. It calls no
// Python.
TextPage fill_page(const io::ResultTable& table, std::span<char* const> buffers, std::size_t first,
                   std::size_t end) {
    TextPage page{.first_row = first, .end_row = end};
    for (std::size_t i = 0; i < buffers.size(); ++i) {
        if (table.columns[i].type == ResultColumn::Type::numbers) continue;
        for (std::size_t row = first; row < end; ++row) {
            const io::Cell cell = table.columns[i].cell(row);
            if (buffers[i] != nullptr) {
                const double number = io::number_in(cell);
                std::memcpy(buffers[i] + row * sizeof number, &number, sizeof number);
                continue;
            }
            if (const auto* const text = std::get_if<std::string>(&cell)) page.text += *text;
            page.ends.push_back(page.text.size());
        }
    }
    return page;
}

void add_texts(const TextPage& page, std::span<const nb::handle> lists) {
    auto end = page.ends.begin();
    std::size_t start = 0;
    for (const nb::handle list : lists) {
        for (std::size_t row = page.first_row; row < page.end_row; ++row, start = *end++) {
            nb::object text = str_or_none(std::string_view{page.text}.substr(start, *end - start));
            PyList_SetItem(list.ptr(), static_cast<Py_ssize_t>(row), text.release().ptr());
        }
    }
}

// A list of floats for each row, or None.
nb::list lists_of_numbers(const ResultColumn& column, std::size_t rows) {
    nb::list lists;
    for (std::size_t row = 0; row < rows; ++row) {
        const io::Cell cell = column.cell(row);
        const auto* const numbers = std::get_if<std::vector<double>>(&cell);
        lists.append(numbers == nullptr ? nb::none() : nb::cast(*numbers));
    }
    return lists;
}

const char* kind_of(const io::FieldInfo& row) {
    if (commands::is_table(row.field)) return "table";
    if (row.field == io::Field::column) return "headers";
    if (row.field == io::Field::term) return "terms";
    if (row.field == io::Field::sensitivities || row.field == io::Field::scenarios)
        return "file or toggle";
    switch (row.domain.kind) {
        case io::Kind::number:
        case io::Kind::annual:
        case io::Kind::count: return "number";
        case io::Kind::date: return "date";
        case io::Kind::choice: return "choice";
        case io::Kind::toggle: return "toggle";
        case io::Kind::list: return row.group == io::Group::trade ? "sequence" : "list";
        default: return commands::names_file(row.field) ? "file" : "text";
    }
}

std::vector<io::Field> fields_of_call(std::string_view call) {
    if (call == "paths") return bindings::path_fields();
    if (call == "closed_form") return bindings::closed_form_fields();
    if (call == "implied_vol") return bindings::implied_vol_fields();
    return bindings::command_named(call).fields();
}

const char* numpy_type_of(ResultColumn::Type type) {
    switch (type) {
        case ResultColumn::Type::count: return "int64";
        case ResultColumn::Type::flag: return "bool";
        case ResultColumn::Type::text:
        case ResultColumn::Type::numbers: return "object";
        default: return "float64";
    }
}

}  // namespace

nb::str to_str(std::string_view text) {
    return nb::borrow<nb::str>(checked(
        PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace")));
}

nb::object str_or_none(std::string_view text) {
    return text.empty() ? nb::none() : nb::object{to_str(text)};
}

commands::Request to_request(const nb::dict& fields) {
    commands::Request request;
    for (const auto [name, value] : fields) {
        const io::Field field = bindings::field_named(utf8_of(name));
        if (nb::isinstance<nb::float_>(value)) {
            request.set_number(field, nb::cast<double>(value));
        } else if (nb::isinstance<nb::dict>(value)) {
            for (const auto [header, cells] : nb::borrow<nb::dict>(value)) {
                request.set_column(field, column_of(header, cells));
            }
        } else {
            request.set_text(field, utf8_of(value));
        }
    }
    return request;
}

bindings::Arrays to_arrays(const nb::dict& cells, std::vector<std::size_t> shape) {
    bindings::Arrays arrays{.shape = std::move(shape)};
    for (const auto [name, column] : cells) {
        arrays.fields.push_back({bindings::field_named(utf8_of(name)), column_of(name, column)});
    }
    return arrays;
}

nb::object value_at(const commands::Job& job, std::string_view path) {
    ObjectBuilder builder;
    if (!bindings::find_in_result(job, path, builder))
        throw nb::key_error(std::string{path}.c_str());
    return builder.built;
}

nb::list to_columns(const io::ResultTable& table, unsigned threads) {
    const auto rows = static_cast<Py_ssize_t>(table.rows);
    std::vector<nb::object> cells;  // bytes that hold doubles for a numeric column, or else a list
    std::vector<char*> buffers;     // null unless the column is numeric
    std::vector<nb::handle> lists;
    for (const ResultColumn& column : table.columns) {
        if (column.type == ResultColumn::Type::text) {
            lists.push_back(cells.emplace_back(checked(PyList_New(rows))));
            buffers.push_back(nullptr);
        } else if (column.type == ResultColumn::Type::numbers) {
            cells.push_back(lists_of_numbers(column, table.rows));
            buffers.push_back(nullptr);
        } else {
            cells.push_back(
                checked(PyBytes_FromStringAndSize(nullptr, rows * Py_ssize_t{sizeof(double)})));
            buffers.push_back(PyBytes_AsString(cells.back().ptr()));
        }
    }
    io::render_pages<TextPage>(
        table.rows, threads,
        [&](std::size_t first, std::size_t end) { return fill_page(table, buffers, first, end); },
        [&](const TextPage& page) { add_texts(page, lists); });
    nb::list list;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const ResultColumn& column = table.columns[i];
        list.append(nb::make_tuple(to_str(column.header), numpy_type_of(column.type), cells[i]));
    }
    return list;
}

nb::object to_array(std::vector<double> figures, std::span<const std::size_t> shape) {
    auto held = std::make_unique<std::vector<double>>(std::move(figures));
    const nb::capsule owner(
        held.get(), [](void* kept) noexcept { delete static_cast<std::vector<double>*>(kept); });
    double* const cells = held.release()->data();
    return nb::cast(nb::ndarray<nb::numpy, double>(cells, shape.size(), shape.data(), owner));
}

nb::object to_array(bindings::WalkedPaths walked) {
    const auto& [times, underlyings, prices] = walked.paths;
    const std::array shape{prices.size() / (times.size() * underlyings), times.size(), underlyings};
    return to_array(std::move(walked.paths.prices),
                    std::span{shape}.first(walked.by_underlying ? 3 : 2));
}

nb::list describe_fields(std::string_view call) {
    nb::list list;
    for (const io::Field field : fields_of_call(call)) {
        const io::FieldInfo& row =
            call == "risk" && field == io::Field::method ? io::risk_method_info() : io::info(field);
        nb::list choices;
        for (const std::string_view choice : row.domain.choices) choices.append(to_str(choice));
        list.append(nb::make_tuple(to_str(row.name), kind_of(row), choices, to_str(row.fallback),
                                   to_str(row.help)));
        if (field != io::Field::term) continue;
        for (const std::string& term : io::built_in_terms()) {
            list.append(nb::make_tuple(to_str(term), "term", nb::list{}, "",
                                       "a term of a built-in contract"));
        }
    }
    return list;
}

}  // namespace optmc::python
