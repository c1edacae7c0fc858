#include "harness_check.h"

#include "cpu/shares.h"
#include "reduce/rule.h"
#include "reference.h"
#include "testing.h"

#include <inttypes.h>

enum { MAX_REPORTS = 30 };

/* One fault tends to spoil thousands of answers, and must not hide the next. */
static bool is_news(const struct backend *backend, anyn_dtype dtype, const char *field)
{
    static struct {
        int device;
        anyn_dtype dtype;
        const char *field;
    } seen[MAX_REPORTS];
    static int count;
    for (int i = 0; i < count; i++)
        if (seen[i].device == backend->working_device && seen[i].dtype == dtype &&
            strcmp(seen[i].field, field) == 0)
            return false;
    if (count == MAX_REPORTS)
        return false;
    seen[count].device = backend->working_device;
    seen[count].dtype = dtype;
    seen[count++].field = field;
    return true;
}

static void report(const struct trial *trial, const struct backend *backend,
                   const struct query *query, struct difference difference)
{
    const struct sample *sample = &trial->sample;
    if (!is_news(backend, sample->dtype, difference.field))
        return;
    print_error("MISMATCH %s %s figures=0x%02x skip_nan=%u ddof=%u %s binades=%d length=%" PRIu64
                " offset=%zu: %s want %#" PRIx64 " got %#" PRIx64 " (ANYN_SEED=%" PRIu64
                " ANYN_TRIAL=%" PRIu64 ") %s\n",
                backend->name, anyn_dtype_name(sample->dtype), query->figures,
                query->options.skip_nan, query->options.ddof, kind_name(sample->kind),
                sample->binades, sample->length, trial->offset, difference.field, difference.want,
                difference.got, trial->run_seed, trial->number,
                strcmp(difference.field, "status") == 0 ? anyn_message() : "");
}

/* The lowest 32-bit digit in which an accumulator differs from the truth. */
static struct difference compare_limbs(const char *field, int64_t *limbs, int count, int origin,
                                       const mpfr_t truth)
{
    struct difference difference = {0};
    mpz_t digits;
    mpz_init(digits);
    long shift = mpfr_zero_p(truth) ? 0 : mpfr_get_z_2exp(digits, truth) + origin;
    (shift < 0 ? mpz_fdiv_q_2exp : mpz_mul_2exp)(digits, digits, shift < 0 ? -shift : shift);
    bool negative = exact_take_sign(limbs, count);
    if (negative != (mpz_sgn(digits) < 0))
        difference = (struct difference){field, negative, !negative};
    for (int i = 0; i < count && !difference.field; i++) {
        uint32_t want = (uint32_t)(mpz_getlimbn(digits, i / 2) >> 32 * (i % 2));
        if (limbs[i] != want)
            difference = (struct difference){field, limbs[i], want};
    }
    mpz_clear(digits);
    return difference;
}

/* Rounding hides nearly every bit that a sum of squares could lose, so look inside a partial. */
static struct difference check_exactness(const struct truth *truth, const void *data,
                                         unsigned figures, const anyn_options *options)
{
    anyn_dtype dtype = truth->dtype;
    anyn_partial stored;
    anyn_status status = anyn_partial_start(&stored, dtype, figures, options);
    if (status == ANYN_OK)
        status = anyn_partial_add(&stored, data, truth->count, 0, options);
    if (status != ANYN_OK)
        return (struct difference){"status", status, ANYN_OK};
    struct partial partial;
    memcpy(&partial, stored.opaque + 1, sizeof partial); /* it follows a tag */
    struct difference difference = compare_limbs("a digit of the exact sum", partial.sum,
                                                 sum_limbs(dtype), sum_origin(dtype), truth->sum);
    if (difference.field || !(figures & ANYN_VARIANCE))
        return difference;
    return compare_limbs("a digit of the exact squares", partial.squares, 2 * sum_limbs(dtype),
                         2 * sum_origin(dtype), truth->squares);
}

static bool has_rounded_sums(const struct truth *truth, const struct query *query)
{
    return (query->figures & (ANYN_SUM | ANYN_VARIANCE)) &&
           (is_float(truth->dtype) || (query->figures & ANYN_VARIANCE)) &&
           truth->negative_infinities + truth->positive_infinities == 0 &&
           (truth->nan_count == 0 || query->options.skip_nan);
}

static struct difference check_answer(const struct backend *backend, const void *delivered,
                                      const struct sample *sample, const struct query *query,
                                      const struct truth *truth, anyn_result want)
{
    anyn_options options = options_for(backend, query->options);
    anyn_result got;
    anyn_status status = ask(backend, delivered, sample, query->figures, &options, &got);
    if (status != expected_status(&want))
        return (struct difference){"status", status, expected_status(&want)};
    want.device = backend->working_device;
    struct difference difference = first_difference(&got, &want);
    if (!difference.field && !backend->asynchronous && has_rounded_sums(truth, query))
        return check_exactness(truth, delivered, query->figures, &options);
    return difference;
}

void check_trial(const struct trial *trial, const struct backend *backends, int backend_count,
                 uint64_t *wrong)
{
    static char data[LARGEST_SAMPLE_BYTES];
    const struct sample *sample = &trial->sample;
    struct truth truth;
    anyn_result wanted[MAX_QUERIES];
    fill_sample(data, sample);
    find_truth(&truth, data, sample->length, sample->dtype);
    for (int q = 0; q < trial->query_count; q++)
        wanted[q] = expected_result(&truth, trial->queries[q].figures, &trial->queries[q].options);
    for (int b = 0; b < backend_count; b++) {
        bool small = sample->length * size_of(sample->dtype) < BYTES_WORTH_A_THREAD;
        if (small && b > 0 && backends[b].threads > 1)
            continue; /* it would only repeat the one before */
        const void *delivered = deliver(&backends[b], data, sample, trial->offset);
        for (int q = 0; q < trial->query_count; q++) {
            struct difference difference = check_answer(&backends[b], delivered, sample,
                                                        &trial->queries[q], &truth, wanted[q]);
            if (difference.field) {
                wrong[b]++;
                report(trial, &backends[b], &trial->queries[q], difference);
            }
        }
    }
    release_truth(&truth);
}
