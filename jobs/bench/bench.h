/* This machine's read ceiling, and each operation as a share of it. */
#ifndef ANYN_JOBS_BENCH_BENCH_H
#define ANYN_JOBS_BENCH_BENCH_H

#include "jobs/shared/settings.h"

#include <stdbool.h>
#include <stdio.h>

enum { MAX_BENCH_ROWS = 12, BENCH_TYPES = 4 };

struct bench_request {
    int device;     /* ANYN_CPU or ANYN_GPU(n) */
    uint64_t bytes; /* of each array; 0 for enough to dwarf the caches */
};

extern const struct setting bench_settings[];

struct bench_report {
    int device;
    char description[160];
    uint64_t bytes;
    bool is_cached; /* the arrays are so small that a cache serves much of them */
    double ceiling; /* bytes a second */
    anyn_dtype dtypes[BENCH_TYPES];
    struct bench_row {
        const char *operation;
        double speeds[BENCH_TYPES]; /* bytes read and written a second; 0 if it lacks the type */
    } rows[MAX_BENCH_ROWS];
    int row_count;
    double prime_count_seconds; /* to 1e12. It is arithmetic, so the ceiling is no measure of it */
};

anyn_status bench_run(struct bench_request request, struct bench_report *report);

void bench_write_text(FILE *out, const struct bench_report *report);
void bench_write_json(FILE *out, const struct bench_report *reports, int count);

#endif
