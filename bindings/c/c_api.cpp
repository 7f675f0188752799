// The C API. Every exception ends here, as a status and a message.
#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <new>
#include <set>
#include <utility>

#include "bindings/job.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"
#include "optmc/optmc.h"
#include "pricing/float_mode.hpp"

struct optmc_engine {
    optmc::bindings::Session session;
};

struct optmc_job {
    optmc::bindings::Request request;
    optmc::bindings::OnProgress on_progress;
    std::unique_ptr<optmc::bindings::Job> finished;
    std::string message;
    std::set<std::string> texts;  // those that optmc_get_text has given since the last run
};

namespace optmc::bindings {
namespace {

optmc_status fail(optmc_job& job, optmc_status status, const char* message) noexcept {
    try {
        job.message = without_flags(message);
    } catch (const std::bad_alloc&) {
        job.message = "out of memory";  // short enough to need none
    }
    return status;
}

template <class Step>
optmc_status guarded(optmc_job* job, Step step) {
    if (job == nullptr) return OPTMC_BAD_INPUT;
    const DefaultFloatMode mode;
    try {
        step();
        job->message.clear();
        return OPTMC_OK;
    } catch (const InputError& error) {
        return fail(*job, OPTMC_BAD_INPUT, error.what());
    } catch (const std::bad_alloc&) {
        return fail(*job, OPTMC_FAILED, "out of memory");
    } catch (const std::exception& error) {
        return fail(*job, OPTMC_FAILED, error.what());
    } catch (const abi::__forced_unwind&) {
        throw;  // the thread is being cancelled, and to stop that would abort the process
    } catch (...) {
        return fail(*job, OPTMC_FAILED, "the progress callback threw an exception");
    }
}

template <class Type>
Type* given(Type* pointer, const char* parameter) {
    if (pointer == nullptr) throw InputError("", fmt::format("`{}` is NULL", parameter));
    return pointer;
}

template <class Cell, class Add>
optmc_status set_column_of(optmc_job* job, const char* table, const char* header, const Cell* cells,
                           std::size_t rows, Add add) {
    return guarded(job, [&] {
        const io::Field field = field_named(given(table, "table"));
        if (rows > max_positions) {
            io::refuse(field, fmt::format("{} rows are over the limit of {}", io::with_commas(rows),
                                          io::with_commas(max_positions)));
        }
        InputColumn column{given(header, "header")};
        for (std::size_t row = 0; row < rows; ++row) add(column, given(cells, "cells")[row]);
        job->request.set_column(field, std::move(column));
    });
}

optmc_status run_command(Command command, optmc_engine* engine, optmc_job* job) {
    const optmc_status status = guarded(job, [&] {
        job->finished.reset();
        Session& session = given(engine, "engine")->session;
        std::unique_ptr<Job> running = read_job(command, job->request, session.ranks());
        running->run(session, job->on_progress);
        job->finished = std::move(running);
        job->texts.clear();
    });
    if (status != OPTMC_OK || job->finished->shortfall().empty()) return status;
    return fail(*job, OPTMC_PARTIAL, job->finished->shortfall().c_str());
}

Job& result_of(const optmc_job& job) {
    if (!job.finished) throw InputError("", "the job has no result: its last run, if any, failed");
    return *job.finished;
}

std::string_view json_at(const optmc_job& job, const char* key) {
    const auto json = result_of(job).document().find(given(key, "key"));
    if (!json) throw InputError("", fmt::format("the result has no {}", io::in_quotes(key)));
    return *json;
}

double number_at(const optmc_job& job, const char* key) {
    const std::string_view json = json_at(job, key);
    if (json == "null") return std::numeric_limits<double>::quiet_NaN();
    if (json == "true" || json == "false") return json == "true" ? 1 : 0;
    const auto number = io::parse_number(json);
    if (!number) {
        throw InputError("",
                         fmt::format("{} is not a number: use optmc_get_text", io::in_quotes(key)));
    }
    return *number;
}

template <class Handle>
Handle* new_or_null() noexcept {
    try {
        return new Handle;
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

}  // namespace
}  // namespace optmc::bindings

using namespace optmc;
using namespace optmc::bindings;

const char* optmc_version() {
    return OPTMC_VERSION;
}

optmc_engine* optmc_engine_new() {
    return new_or_null<optmc_engine>();
}

void optmc_engine_free(optmc_engine* engine) {
    delete engine;
}

optmc_job* optmc_job_new() {
    return new_or_null<optmc_job>();
}

void optmc_job_free(optmc_job* job) {
    delete job;
}

const char* optmc_message(const optmc_job* job) {
    return job == nullptr ? "`job` is NULL" : job->message.c_str();
}

optmc_status optmc_set_text(optmc_job* job, const char* field, const char* value) {
    return guarded(job, [&] {
        job->request.set(field_named(given(field, "field")),
                         value == nullptr ? std::nullopt : std::optional<std::string>{value});
    });
}

optmc_status optmc_set_number(optmc_job* job, const char* field, double value) {
    return guarded(
        job, [&] { job->request.set(field_named(given(field, "field")), fmt::to_string(value)); });
}

optmc_status optmc_set_text_column(optmc_job* job, const char* table, const char* header,
                                   const char* const* cells, size_t rows) {
    return set_column_of(job, table, header, cells, rows,
                         [](InputColumn& column, const char* cell) {
                             column.add_text(cell == nullptr ? "" : cell);
                         });
}

optmc_status optmc_set_number_column(optmc_job* job, const char* table, const char* header,
                                     const double* cells, size_t rows) {
    return set_column_of(job, table, header, cells, rows,
                         [](InputColumn& column, double cell) { column.add_number(cell); });
}

optmc_status optmc_set_progress(optmc_job* job, optmc_progress_callback callback, void* context) {
    return guarded(job, [&] {
        job->on_progress = [callback, context](const Progress& now) {
            const optmc_progress progress{now.share_done, now.paths, now.seconds, now.seconds_left};
            return callback == nullptr || callback(&progress, context) == 0;
        };
    });
}

optmc_status optmc_price(optmc_engine* engine, optmc_job* job) {
    return run_command(Command::price, engine, job);
}

optmc_status optmc_batch(optmc_engine* engine, optmc_job* job) {
    return run_command(Command::batch, engine, job);
}

optmc_status optmc_risk(optmc_engine* engine, optmc_job* job) {
    return run_command(Command::risk, engine, job);
}

optmc_status optmc_get_number(optmc_job* job, const char* key, double* value) {
    return guarded(job, [&] { *given(value, "value") = number_at(*job, key); });
}

optmc_status optmc_get_text(optmc_job* job, const char* key, const char** value) {
    return guarded(job, [&] {
        const std::string_view json = json_at(*job, key);
        std::string text = json.front() == '"' ? unquoted(json) : std::string{json};
        *given(value, "value") = job->texts.insert(std::move(text)).first->c_str();
    });
}

optmc_status optmc_get_length(optmc_job* job, const char* key, size_t* length) {
    return guarded(job, [&] {
        const std::string_view json = json_at(*job, key);
        if (json.front() != '[') {
            throw InputError("", fmt::format("{} is not a list", io::in_quotes(key)));
        }
        *given(length, "length") = result_of(*job).document().items_of(json).size();
    });
}

optmc_status optmc_get_column(optmc_job* job, const char* header, const double** cells,
                              size_t* rows) {
    return guarded(job, [&] {
        const std::vector<ResultColumn>& columns = result_of(*job).columns();
        const std::string_view wanted = given(header, "header");
        const auto column = std::ranges::find(columns, wanted, &ResultColumn::header);
        if (column == columns.end() || column->type == ResultColumn::Type::text) {
            throw InputError(
                "", fmt::format("the result has no column of numbers {}", io::in_quotes(wanted)));
        }
        *given(cells, "cells") = column->numbers.data();
        *given(rows, "rows") = column->numbers.size();
    });
}
