/* The C API. Fields, units and results have the names that the program's flags and JSON have, so
 * a new payoff or setting needs no new function. Link optmc::c, or ask pkg-config for optmc.
 *
 * Text is UTF-8, with a decimal point in every locale. What is passed in is copied. */
#pragma once

/* NOLINTBEGIN(modernize-*): this is C */
#include <stddef.h>
#include <stdint.h>

#include "optmc/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The program's exit codes. Treat one that is not listed here as a failure. */
typedef int optmc_status;
enum {
    OPTMC_OK = 0,
    OPTMC_FAILED = 1,    /* a device, the disk, memory or a self-check */
    OPTMC_BAD_INPUT = 2, /* a null pointer too */
    OPTMC_PARTIAL = 3    /* there is a result, but the run was stopped or rows were skipped */
};

/* Keeps threads, GPU contexts and buffers. Calls on it from several threads take turns. */
typedef struct optmc_engine optmc_engine;

/* Fields, tables, the last result and the last message. For one thread at a time. */
typedef struct optmc_job optmc_job;

/* Made only by the library, and later releases may add members at its end. */
typedef struct optmc_progress {
    double share_done; /* 0 to 1 */
    uint64_t paths;
    double seconds;
    double seconds_left;
} optmc_progress;

/* Returns 0 to go on, and anything else to stop. */
typedef int (*optmc_progress_callback)(const optmc_progress* progress, void* context);

/* Of the library that is loaded, such as "0.1.0". */
OPTMC_API const char* optmc_version(void);

/* NULL when memory has run out. Freeing NULL does nothing. */
OPTMC_API optmc_engine* optmc_engine_new(void);
OPTMC_API void optmc_engine_free(optmc_engine* engine);
OPTMC_API optmc_job* optmc_job_new(void);
OPTMC_API void optmc_job_free(optmc_job* job);

/* Why the last call on the job did not return OPTMC_OK, or "". Valid until the next call on it. */
OPTMC_API const char* optmc_message(const optmc_job* job);

/* Replaces a field: ("vol", "20%"), ("book", "book.csv"). NULL removes it, or a table's columns.
 * The name is checked now, and the value when the job is run. */
OPTMC_API optmc_status optmc_set_text(optmc_job* job, const char* field, const char* value);
OPTMC_API optmc_status optmc_set_number(optmc_job* job, const char* field, double value);

/* Replaces "weights", "initial", "extreme" or "dates" (in years). With no values it removes them.
 * As text a list is "ACME;BOLT", and "contract" is a path or, if it has a newline, the text. */
OPTMC_API optmc_status optmc_set_list(optmc_job* job, const char* field, const double* values,
                                      size_t count);

/* Replaces one of the contract's terms with a number or a list. With no values it removes it.
 * The field "term" holds them all as text, one to a line: "coupon=2%\nknock_in=60%". */
OPTMC_API optmc_status optmc_set_term(optmc_job* job, const char* name, const double* values,
                                      size_t count);

/* Adds or replaces a column of a table, such as "book", "market", "curves", "vols" or "history",
 * which then stands in for the file. NULL and NaN are missing cells. */
OPTMC_API optmc_status optmc_set_text_column(optmc_job* job, const char* table, const char* header,
                                             const char* const* cells, size_t rows);
OPTMC_API optmc_status optmc_set_number_column(optmc_job* job, const char* table,
                                               const char* header, const double* cells,
                                               size_t rows);

/* It is called on the thread that runs the job, about every 0.2 s. A stopped run is OPTMC_PARTIAL.
 * While the job waits for its turn `paths` is 0, and stopping is OPTMC_FAILED. NULL removes it. */
OPTMC_API optmc_status optmc_set_progress(optmc_job* job, optmc_progress_callback callback,
                                          void* context);

/* The program's commands. Each discards the job's last result, and keeps its fields. */
OPTMC_API optmc_status optmc_price(optmc_engine* engine, optmc_job* job);
OPTMC_API optmc_status optmc_batch(optmc_engine* engine, optmc_job* job);
OPTMC_API optmc_status optmc_risk(optmc_engine* engine, optmc_job* job);
OPTMC_API optmc_status optmc_stress(optmc_engine* engine, optmc_job* job);
OPTMC_API optmc_status optmc_implied(optmc_engine* engine, optmc_job* job);
OPTMC_API optmc_status optmc_calibrate(optmc_engine* engine, optmc_job* job);

/* A key is a path into the result's JSON: "price", "tails.0.var", or "" for the whole. */

/* null is NaN, and false and true are 0 and 1. */
OPTMC_API optmc_status optmc_get_number(optmc_job* job, const char* key, double* value);

/* A string's own text, or else the JSON. Valid until the job's next run, or its free. */
OPTMC_API optmc_status optmc_get_text(optmc_job* job, const char* key, const char** value);

/* The length of a list. */
OPTMC_API optmc_status optmc_get_length(optmc_job* job, const char* key, size_t* length);

/* A column of numbers, such as "price" or "es_95": a cell for each row of the book, and NaN where
 * there is none. Valid until the next run or free. */
OPTMC_API optmc_status optmc_get_column(optmc_job* job, const char* header, const double** cells,
                                        size_t* rows);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */
