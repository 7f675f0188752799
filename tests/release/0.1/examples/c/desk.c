/* Prices a position and a book in memory, and measures the book's risk. */
#include <optmc/optmc.h>
#include <stdio.h>
#include <stdlib.h>

static void check(const optmc_job* job, optmc_status status) {
    if (status == OPTMC_OK) return;
    fprintf(stderr, "%s\n", optmc_message(job));
    exit(status);
}

static int within_a_minute(const optmc_progress* progress, void* context) {
    (void)context;
    return progress->seconds > 60;
}

static optmc_job* new_job(void) {
    optmc_job* job = optmc_job_new();
    check(job, optmc_set_number(job, "spot", 100));
    check(job, optmc_set_number(job, "maturity", 1));
    check(job, optmc_set_text(job, "rate", "5%"));
    check(job, optmc_set_text(job, "vol", "20%"));
    check(job, optmc_set_progress(job, within_a_minute, NULL));
    return job;
}

static void price_a_call(optmc_engine* engine) {
    optmc_job* job = new_job();
    check(job, optmc_set_text(job, "type", "call"));
    check(job, optmc_set_number(job, "strike", 100));
    check(job, optmc_set_number(job, "quantity", -1));
    check(job, optmc_set_number(job, "paths", 2e8));
    check(job, optmc_price(engine, job));

    double price, var;
    const char* digest;
    check(job, optmc_get_number(job, "price", &price));
    check(job, optmc_get_number(job, "tails.0.var", &var));
    check(job, optmc_get_text(job, "digest", &digest));
    printf("price %.4f, 95%% loss quantile %.4f, digest %s\n", price, var, digest);
    optmc_job_free(job);
}

static void measure_a_book(optmc_engine* engine) {
    const char* types[] = {"put", "call"};
    const double strikes[] = {90, 110};
    optmc_job* job = new_job();
    check(job, optmc_set_text_column(job, "book", "type", types, 2));
    check(job, optmc_set_number_column(job, "book", "strike", strikes, 2));
    check(job, optmc_batch(engine, job));

    const double* prices;
    size_t rows;
    check(job, optmc_get_column(job, "price", &prices, &rows));
    for (size_t row = 0; row < rows; ++row) printf("%s %.4f\n", types[row], prices[row]);

    double shortfall;
    check(job, optmc_set_text(job, "factor_vol", "20%"));
    check(job, optmc_set_number(job, "horizon_days", 10));
    check(job, optmc_risk(engine, job));
    check(job, optmc_get_number(job, "tails.0.es", &shortfall));
    printf("ten-day expected shortfall %.4f\n", shortfall);
    optmc_job_free(job);
}

int main(void) {
    optmc_engine* engine = optmc_engine_new(); /* keep it: it holds the threads and the GPU */
    price_a_call(engine);
    measure_a_book(engine);
    optmc_engine_free(engine);
    return 0;
}
