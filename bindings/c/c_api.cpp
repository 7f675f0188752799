// The C API. Every exception ends here, as a status and a message.
#include <cxxabi.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <map>
#include <new>
#include <set>
#include <utility>

#include "bindings/call.hpp"
#include "engine/run/out_of_memory.hpp"
#include "io/fields/trade_terms.hpp"
#include "io/output/json_writer.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"
#include "optmc/optmc.h"
#include "pricing/float_mode.hpp"

struct optmc_engine {
    optmc::bindings::Session session;
};

struct optmc_job {
    optmc::commands::Request request;
    optmc::commands::OnProgress on_progress;
    std::unique_ptr<optmc::commands::Job> finished;
    std::string message;
    // What the getters have returned pointers to since the last run.
    std::set<std::string> texts;
    std::map<std::string, std::vector<double>> columns;
};

namespace optmc::bindings {
namespace {

optmc_status fail(optmc_job& job, optmc_status status, const char* message) noexcept {
    try {
        job.message = message;
    } catch (const std::bad_alloc&) {
        job.message = "out of memory";  // short enough to need no allocation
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
    } catch (const OutOfMemory& error) {
        return fail(*job, OPTMC_FAILED, error.what());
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
    if (pointer == nullptr)
        throw io::input_error(io::codes::missing, {}, fmt::format("`{}` is NULL", parameter));
    return pointer;
}

template <class Cell, class Fill>
optmc_status set_column_of(optmc_job* job, const char* table, const char* header, const Cell* cells,
                           std::size_t rows, Fill fill) {
    return guarded(job, [&] {
        const io::Field field = field_named(given(table, "table"));
        if (rows > max_positions) {
            io::refuse(field, fmt::format("{} rows are over the limit of {}", io::with_commas(rows),
                                          io::with_commas(max_positions)));
        }
        io::InputColumn column{given(header, "header")};
        if (rows > 0) fill(column, std::span{given(cells, "cells"), rows});
        job->request.set_column(field, std::move(column));
    });
}

// Each number is its shortest decimal, which reads back to the same bits.
std::optional<std::string> list_text(const double* values, std::size_t count) {
    if (count == 0) return std::nullopt;
    return fmt::to_string(fmt::join(std::span{given(values, "values"), count}, ";"));
}

optmc_status run_command(std::string_view name, optmc_engine* engine, optmc_job* job) {
    const optmc_status status = guarded(job, [&] {
        job->finished.reset();
        Session& session = given(engine, "engine")->session;
        auto running = read_job(command_named(name), job->request, session.ranks());
        run_job(*running, session, job->on_progress);
        job->finished = std::move(running);
        job->texts.clear();
        job->columns.clear();
    });
    if (status != OPTMC_OK || job->finished->why_partial().empty()) return status;
    return fail(*job, OPTMC_PARTIAL, job->finished->why_partial().c_str());
}

const commands::Job& result_of(const optmc_job& job) {
    if (!job.finished) throw InputError("", "the job has no result: its last run, if any, failed");
    return *job.finished;
}

// The value at a key of the result. An object or a list is not entered.
class ValueAt final : public io::TreeWriter {
public:
    ValueAt(const optmc_job& job, const char* key) {
        if (!find_in_result(result_of(job), given(key, "key"), *this)) {
            throw InputError("", fmt::format("the result has no {}", io::in_quotes(key)));
        }
    }

    std::optional<double> number;  // null is NaN, and a flag is 0 or 1
    std::optional<std::string> text;
    std::optional<std::size_t> length;  // of a list

private:
    TreeWriter& key(std::string_view /*name*/) override { return *this; }
    void write_object(Layout /*layout*/, const WriteMembers& /*members*/) override {}
    void write_list(Layout /*layout*/, std::size_t count, const WriteItem& /*item*/) override {
        length = count;
    }
    void write_scalar(Scalar scalar) override {
        const auto keep = [this]<class Type>(Type content) {
            if constexpr (std::is_same_v<Type, std::string_view>) {
                text = io::is_utf8(content) ? std::string{content} : io::printable(content);
            } else if constexpr (std::is_same_v<Type, std::monostate>) {
                number = std::numeric_limits<double>::quiet_NaN();
            } else {
                number = static_cast<double>(content);
            }
        };
        std::visit(keep, scalar);
    }
};

std::string text_at(const optmc_job& job, const char* key) {
    if (ValueAt found{job, key}; found.text) return std::move(*found.text);
    std::string json =
        io::to_json([&](io::TreeWriter& out) { find_in_result(result_of(job), key, out); });
    if (*key != '\0' && json.ends_with('\n')) json.pop_back();  // only a whole document has one
    return json;
}

const std::vector<double>& column_at(optmc_job& job, const std::string& header) {
    const commands::Job& result = result_of(job);
    if (const auto known = job.columns.find(header); known != job.columns.end())
        return known->second;
    const io::ResultTable table = result.positions();
    const auto column = std::ranges::find(table.columns, header, &io::ResultColumn::header);
    if (column == table.columns.end() || !column->is_numeric()) {
        throw InputError("", "the result has no column of numbers " + io::in_quotes(header));
    }
    std::vector<double> numbers(table.rows);
    for (std::size_t row = 0; row < table.rows; ++row)
        numbers[row] = io::number_in(column->cell(row));
    return job.columns[header] = std::move(numbers);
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
        set_named(job->request, given(field, "field"),
                  value == nullptr ? std::nullopt : std::optional<std::string>{value});
    });
}

optmc_status optmc_set_number(optmc_job* job, const char* field, double value) {
    return guarded(job, [&] {
        if (std::ranges::count(io::built_in_terms(), given(field, "field")) > 0) {
            return set_term(job->request, field, list_text(&value, 1));
        }
        job->request.set_number(field_named(field), value);
    });
}

optmc_status optmc_set_list(optmc_job* job, const char* field, const double* values, size_t count) {
    return guarded(job, [&] {
        const io::Field named = field_named(given(field, "field"));
        if (named != io::Field::weights && named != io::Field::initial &&
            named != io::Field::extreme && named != io::Field::dates) {
            io::refuse(
                named,
                "it is not a trade's list of numbers: use weights, initial, extreme or dates");
        }
        job->request.set_text(named, list_text(values, count));
    });
}

optmc_status optmc_set_term(optmc_job* job, const char* name, const double* values, size_t count) {
    return guarded(job,
                   [&] { set_term(job->request, given(name, "name"), list_text(values, count)); });
}

optmc_status optmc_set_text_column(optmc_job* job, const char* table, const char* header,
                                   const char* const* cells, size_t rows) {
    return set_column_of(job, table, header, cells, rows, [](io::InputColumn& column, auto texts) {
        for (const char* const text : texts) column.add_text(text == nullptr ? "" : text);
    });
}

optmc_status optmc_set_number_column(optmc_job* job, const char* table, const char* header,
                                     const double* cells, size_t rows) {
    return set_column_of(
        job, table, header, cells, rows,
        [](io::InputColumn& column, auto numbers) { column.add_numbers(numbers); });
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
    return run_command("price", engine, job);
}

optmc_status optmc_batch(optmc_engine* engine, optmc_job* job) {
    return run_command("batch", engine, job);
}

optmc_status optmc_risk(optmc_engine* engine, optmc_job* job) {
    return run_command("risk", engine, job);
}

optmc_status optmc_stress(optmc_engine* engine, optmc_job* job) {
    return run_command("stress", engine, job);
}

optmc_status optmc_implied(optmc_engine* engine, optmc_job* job) {
    return run_command("implied", engine, job);
}

optmc_status optmc_calibrate(optmc_engine* engine, optmc_job* job) {
    return run_command("calibrate", engine, job);
}

optmc_status optmc_get_number(optmc_job* job, const char* key, double* value) {
    return guarded(job, [&] {
        const ValueAt found{*job, key};
        if (!found.number)
            throw InputError("", io::in_quotes(key) + " is not a number: use optmc_get_text");
        *given(value, "value") = *found.number;
    });
}

optmc_status optmc_get_text(optmc_job* job, const char* key, const char** value) {
    return guarded(job, [&] {
        *given(value, "value") = job->texts.insert(text_at(*job, key)).first->c_str();
    });
}

optmc_status optmc_get_length(optmc_job* job, const char* key, size_t* length) {
    return guarded(job, [&] {
        const ValueAt found{*job, key};
        if (!found.length) throw InputError("", io::in_quotes(key) + " is not a list");
        *given(length, "length") = *found.length;
    });
}

optmc_status optmc_get_column(optmc_job* job, const char* header, const double** cells,
                              size_t* rows) {
    return guarded(job, [&] {
        const std::vector<double>& numbers = column_at(*job, given(header, "header"));
        *given(cells, "cells") = numbers.data();
        *given(rows, "rows") = numbers.size();
    });
}
