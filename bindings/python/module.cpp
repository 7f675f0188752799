// optmc._core: the bindings' jobs, for the Python files beside it. _core.pyi declares it.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>

#include <exception>

#include "bindings/job.hpp"
#include "bindings/python/conversions.hpp"
#include "bindings/python/gil.hpp"
#include "bindings/python/mpi4py_ranks.hpp"
#include "optmc/machine.hpp"

namespace optmc::python {
namespace {

namespace nb = nanobind;
using bindings::Command;
using bindings::Job;
using bindings::Session;

void set_python_error(const char* type_name, const Error& error, std::string_view field) {
    const nb::object type = nb::module_::import_("optmc._errors").attr(type_name);
    const nb::object raised = type(to_str(bindings::without_flags(error.what())));
    if (!field.empty()) raised.attr("field") = to_str(field);
    PyErr_SetObject(type.ptr(), raised.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const InputError& error) {
        set_python_error("InputError", error, error.field());
    } catch (const Error& error) {
        set_python_error("RunError", error, {});
    }
}

std::unique_ptr<Job> read_fields(const Session& session, Command command, const nb::dict& fields) {
    const bindings::Request request = to_request(fields);
    const WithoutGil released;
    return bindings::read_job(command, request, session.ranks());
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
        job.run(session, on_progress);
    } catch (const Error&) {
        if (!raised) throw;
    }
    if (raised) std::rethrow_exception(raised);
}

nb::bytes payoffs_of(const nb::dict& fields, std::size_t paths) {
    const bindings::Request request = to_request(fields);
    const std::vector<double> payoffs = [&] {
        const WithoutGil released;
        return bindings::first_payoffs(request, paths);
    }();
    return nb::bytes(payoffs.data(), payoffs.size() * sizeof(double));
}

void define(nb::module_& module) {
    nb::set_leak_warnings(false);  // a daemon thread or MPI may hold a Session to the very end
    nb::register_exception_translator(translate);
    module.attr("version") = to_str(build_info().version);

    nb::enum_<Command>(module, "Command")
        .value("price", Command::price)
        .value("batch", Command::batch)
        .value("risk", Command::risk);
    nb::class_<Session>(module, "Session")
        .def("__init__", [](Session* self) { new (self) Session; })
        .def("__init__", [](Session* self, nb::object communicator) {
            new (self) Session(mpi4py_ranks(std::move(communicator)));
        });
    nb::class_<Job>(module, "Job")
        .def("run", run_interruptibly, nb::arg(), nb::arg().none())
        .def("take_warnings", [](Job& job) { return to_list(job.take_warnings()); })
        .def("shortfall", [](const Job& job) { return to_str(job.shortfall()); })
        .def("find", [](Job& job, std::string_view path) { return job.document().find(path); })
        .def("columns", [](Job& job) { return to_columns(job.columns()); });
    module.def("read_job", read_fields);
    module.def("first_payoffs", payoffs_of);
    module.def("describe_fields", describe_fields);
}

}  // namespace
}  // namespace optmc::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
    optmc::python::define(module);
}
