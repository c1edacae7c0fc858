/* Counting and listing the primes of a range, and testing numbers that are typed or in a file. */
#ifndef ANYN_JOBS_PRIMES_PRIMES_H
#define ANYN_JOBS_PRIMES_PRIMES_H

#include "formats/file.h"
#include "jobs/shared/progress.h"
#include "jobs/shared/settings.h"
#include "jobs/shared/team.h"

#include <stdatomic.h>
#include <stdio.h>

/* What every job here takes. */
struct primes_request {
    int device;
    uint32_t count_method; /* as in anyn_options */
    struct listener listener;
    struct team *team; /* for a count; may be NULL */
};

/* Its count_method, as `method`. */
extern const struct setting count_settings[];

/* ---- Ranges -------------------------------------------------------------------------------- */

struct prime_range {
    uint64_t lo, hi;
};

/* From the numbers as they were typed. `lo` may be NULL, for 0. */
anyn_status prime_range_parse(struct prime_range *range, const char *lo, const char *hi);

anyn_status primes_count(const struct primes_request *request, struct prime_range range,
                         anyn_primes *found);
void primes_write_count(FILE *out, bool as_json, anyn_primes found);

/* `n` is as it was typed. `found` gets it as its count. */
anyn_status primes_nth(const struct primes_request *request, const char *n, uint64_t *prime,
                       anyn_primes *found);
void primes_write_nth(FILE *out, bool as_json, uint64_t prime, anyn_primes found);

/* A list may be endless in effect, so its report is written as it is found: one prime a line, or
 * JSON. After a failure, what was written ends with a whole prime. `out_name` is for messages. */
anyn_status primes_list(const struct primes_request *request, struct prime_range range,
                        bool as_json, FILE *out, const char *out_name);

/* ---- Typed numbers ------------------------------------------------------------------------- */

struct verdicts {
    anyn_primes found;
    uint64_t *numbers;
    uint8_t *flags;
    size_t count;
};

/* A failure leaves no report. */
anyn_status primes_test_typed(const struct primes_request *request, char *const *texts,
                              size_t count, struct verdicts *verdicts);
void verdicts_free(struct verdicts *verdicts);

void verdicts_write_text(FILE *out, const struct verdicts *verdicts);
void verdicts_write_json(FILE *out, const struct verdicts *verdicts);

/* ---- Files --------------------------------------------------------------------------------- */

struct file_primes {
    int device;
    const char *path; /* it must outlive the report */
    struct array_file file;
    _Atomic uint64_t *counts; /* one for each of its arrays */
};

/* Floats are refused, and what is not numbers is skipped. A failure leaves no report. */
anyn_status primes_test_file(const struct primes_request *request, const char *path,
                             const struct reading *reading, struct file_primes *report);
void file_primes_free(struct file_primes *report);

void file_primes_write_text(FILE *out, const struct file_primes *report);
void file_primes_write_json(FILE *out, const struct file_primes *report);

#endif
