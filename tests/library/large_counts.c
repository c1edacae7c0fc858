/* Counts and indices that do not fit 32 bits. */
#include "layout.h"
#include "random.h"
#include "reference.h"
#include "samples.h"
#include "testing.h"

#include <sys/mman.h>

/* Pages that are never written all share one page of zeros, so this takes little memory. */
static void an_array_past_two_to_the_32(void **state)
{
#ifdef __SANITIZE_ADDRESS__
    print_message("Skipped: under a sanitizer, 4 GiB take minutes\n");
    skip();
#endif
    const uint64_t past = 1ULL << 32;
    const uint64_t count = past + 100000;
    uint8_t *x = mmap(NULL, count, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(x != MAP_FAILED);
    madvise(x, count, MADV_HUGEPAGE);     /* only to save page faults */
    x[past + 7] = x[past + 70000] = 0x7f; /* as f8_e4m3, a NaN */
    x[count - 1] = 0xc0;                  /* -64, or as f8_e4m3, -2 */

    anyn_result result;
    assert_ok(anyn_reduce(x, count, ANYN_I8, ANYN_STATS & ~ANYN_VARIANCE, &result, NULL));
    assert_int_equal(result.count, count);
    assert_int_equal(result.argmax, past + 7);
    assert_int_equal(result.argmin, count - 1);
    assert_true(result.mean == 190.0 / (double)count);

    anyn_options one_thread = {.threads = 1};
    assert_ok(anyn_reduce(x, count, ANYN_F8_E4M3, ANYN_ARGMIN, &result, &one_thread));
    assert_int_equal(result.argmin, past + 7);
    munmap(x, count);
}

static void double_truth(struct truth *truth)
{
    truth->count *= 2;
    truth->nan_count *= 2;
    truth->negative_infinities *= 2;
    truth->positive_infinities *= 2;
    mpfr_mul_2ui(truth->sum, truth->sum, 1, MPFR_RNDN);
    mpfr_mul_2ui(truth->squares, truth->squares, 1, MPFR_RNDN);
}

/* A partial merged with itself stands for its array twice over. */
static void check_doublings(const struct sample *sample, const anyn_options *options)
{
    uint64_t data[64];
    struct truth truth;
    anyn_partial partial;
    fill_sample(data, sample);
    find_truth(&truth, data, sample->length, sample->dtype);
    assert_ok(anyn_partial_start(&partial, sample->dtype, ANYN_STATS, options));
    assert_ok(anyn_partial_add(&partial, data, sample->length, 0, NULL));
    while (truth.count <= INT64_MAX / 2) {
        assert_ok(anyn_partial_merge(&partial, &partial));
        double_truth(&truth);
        anyn_result got;
        anyn_result want = expected_result(&truth, ANYN_STATS, options);
        assert_status(anyn_partial_finish(&partial, &got), expected_status(&want));
        assert_result(&got, &want);
    }
    assert_status(anyn_partial_merge(&partial, &partial), ANYN_OVERFLOW);
    release_truth(&truth);
}

static void partials_up_to_two_to_the_63(void **state)
{
    uint64_t random = 1;
    for (anyn_dtype dtype = FIRST_DTYPE; dtype <= LAST_DTYPE; dtype++) {
        for (int round = 0; round < 6 * KINDS; round++) {
            struct sample sample = random_sample(dtype, 1 + random_below(&random, 63), &random);
            sample.kind = round % KINDS;
            check_doublings(&sample, &(anyn_options){.skip_nan = 1, .ddof = round % 2});
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_array_past_two_to_the_32),
                                       cmocka_unit_test(partials_up_to_two_to_the_63)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
