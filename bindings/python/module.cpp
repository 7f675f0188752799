// optmc._core: the commands' jobs, for the Python files beside it. _core.pyi declares it.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <exception>

#include "bindings/call.hpp"
#include "bindings/formulas.hpp"
#include "bindings/python/conversions.hpp"
#include "bindings/python/gil.hpp"
#include "bindings/python/mpi4py_ranks.hpp"
#include "commands/holding.hpp"
#include "commands/price.hpp"
#include "optmc/machine.hpp"

namespace optmc::python {
namespace {

namespace nb = nanobind;
using bindings::Session;
using commands::Job;

nb::object new_exception(const char* type_name, std::string_view text) {
    return nb::module_::import_("optmc._errors").attr(type_name)(to_str(text));
}

nb::object diagnosed(const char* type_name, std::string_view text, const Diagnostic& about) {
    nb::object made = new_exception(type_name, text);
    made.attr("code") = to_str(about.code);
    made.attr("field") = str_or_none(about.field);
    made.attr("file") = str_or_none(about.file);
    made.attr("line") = about.line == 0 ? nb::none() : nb::cast(about.line);
    made.attr("id") = str_or_none(about.id);
    return made;
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    nb::object raised;
    try {
        std::rethrow_exception(thrown);
    } catch (const InputError& error) {
        raised = diagnosed("InputError", error.what(), error.diagnostic());
    } catch (const Error& error) {
        raised = new_exception("RunError", error.what());
    }
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

nb::list to_warnings(std::span<const Diagnostic> diagnostics) {
    nb::list warnings;
    for (const Diagnostic& warning : diagnostics) {
        warnings.append(
            diagnosed("OptmcWarning", io::worded(warning, io::Spelling::names), warning));
    }
    return warnings;
}

std::unique_ptr<Job> read_fields(const Session& session, std::string_view command,
                                 const nb::dict& fields) {
    const commands::Request request = to_request(fields);
    const WithoutGil released;
    return bindings::read_job(bindings::command_named(command), request, session.ranks());
}

std::unique_ptr<Job> read_arrays(const Session& session, const nb::dict& fields,
                                 const nb::dict& cells, std::vector<std::size_t> shape) {
    const commands::Request request = to_request(fields);
    bindings::Arrays arrays = to_arrays(cells, std::move(shape));
    const WithoutGil released;
    return bindings::read_array_job(request, std::move(arrays), session.ranks());
}

// An exception from a signal handler or the callback stops the run gracefully, so that its
// checkpoint is saved and no other rank is left waiting. It is raised afterwards.
void run_interruptibly(Job& job, Session& session, nb::handle callback) {
    std::exception_ptr raised;
    const auto on_progress = [&](const Progress& now) {
        const WithGil gil;
        try {
            if (raised) return false;
            if (PyErr_CheckSignals() != 0) throw nb::python_error();
            return callback.is_none() ||
                   nb::cast<bool>(callback(now.share_done, now.paths, now.seconds,
                                           now.paths_per_second, now.seconds_left, now.price,
                                           now.std_error));
        } catch (const nb::python_error&) {
            raised = std::current_exception();
            return false;
        }
    };
    try {
        const WithoutGil released;
        bindings::run_job(job, session, on_progress);
    } catch (const Error&) {
        if (!raised) throw;
    }
    if (raised) std::rethrow_exception(raised);
}

nb::bytes payoffs_of(const io::Holding& holding, const Settings& settings, std::size_t paths) {
    const std::vector<double> payoffs = [&] {
        const WithoutGil released;
        return commands::first_payoffs(holding, settings, paths);
    }();
    return nb::bytes(payoffs.data(), payoffs.size() * sizeof(double));
}

nb::bytes payoffs_of_job(const Job& job) {
    const io::PricedPosition priced = dynamic_cast<const commands::PriceJob&>(job).priced();
    return payoffs_of(priced.holding, priced.settings, priced.result.paths);
}

nb::bytes payoffs_of_fields(const nb::dict& fields, std::size_t paths) {
    const commands::Request request = to_request(fields);
    io::Diagnostics already_reported;
    return payoffs_of(commands::read_holding(request, already_reported),
                      io::read_settings(request.inputs()), paths);
}

nb::tuple paths_of(const nb::dict& fields) {
    const commands::Request request = to_request(fields);
    io::Diagnostics diagnostics;
    bindings::WalkedPaths walked = [&] {
        const WithoutGil released;
        return bindings::walk_paths(request, diagnostics);
    }();
    return nb::make_tuple(to_array(std::move(walked)), to_warnings(diagnostics.warnings));
}

// Gives the figures and the warnings. With no axis the figure is a float, which needs no NumPy.
template <auto formula>
nb::tuple figures_of(const nb::dict& fields, const nb::dict& cells,
                     const std::vector<std::size_t>& shape) {
    const commands::Request request = to_request(fields);
    bindings::Arrays arrays = to_arrays(cells, shape);
    io::Diagnostics diagnostics;
    std::vector<double> figures = [&] {
        const WithoutGil released;
        return formula(request, std::move(arrays), diagnostics, [] {
            const WithGil gil;
            if (PyErr_CheckSignals() != 0) throw nb::python_error();
        });
    }();
    return nb::make_tuple(
        shape.empty() ? nb::cast(figures.front()) : to_array(std::move(figures), shape),
        to_warnings(diagnostics.warnings));
}

void define(nb::module_& module) {
    nb::set_leak_warnings(false);  // a daemon thread or MPI may hold a Session to the very end
    nb::register_exception_translator(translate);
    module.attr("version") = to_str(build_info().version);

    nb::list names;
    for (const bindings::Command& command : bindings::all_commands())
        names.append(to_str(command.name));
    module.attr("commands") = names;

    nb::list array_fields;
    for (const io::Field field : commands::all_fields()) {
        if (bindings::may_be_array(field)) array_fields.append(to_str(io::info(field).name));
    }
    module.attr("array_fields") = array_fields;

    nb::class_<Session>(module, "Session")
        .def("__init__", [](Session* self) { new (self) Session; })
        .def("__init__", [](Session* self, nb::object communicator) {
            new (self) Session(mpi4py_ranks(std::move(communicator)));
        });
    nb::class_<Job>(module, "Job")
        .def("run", run_interruptibly, nb::arg(), nb::arg().none())
        .def("take_warnings", [](Job& job) { return to_warnings(job.take_warnings()); })
        .def("first_payoffs", payoffs_of_job)
        .def("why_partial", [](const Job& job) { return to_str(job.why_partial()); })
        .def("find", value_at)
        .def("sensitivity_columns",
             [](const Job& job) {
                 return job.settings().sensitivities
                            ? to_columns(job.sensitivities(), job.run_info().threads)
                            : nb::list{};
             })
        .def("columns",
             [](const Job& job) { return to_columns(job.positions(), job.run_info().threads); });

    module.def("read_job", read_fields);
    module.def("read_array_job", read_arrays);
    module.def("closed_form", figures_of<bindings::closed_forms>);
    module.def("implied_vol", figures_of<bindings::implied_vols>);
    module.def("first_payoffs", payoffs_of_fields);
    module.def("paths", paths_of);
    module.def("describe_fields", describe_fields);
}

}  // namespace
}  // namespace optmc::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
    optmc::python::define(module);
}
