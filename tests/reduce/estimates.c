/* The CPU's estimates of wide sums are within their slack, on which the proof of a result rests. */
#include "cpu/isa.h"
#include "random.h"
#include "reduce/backends.h"
#include "samples.h"
#include "testing.h"

static void assert_within(const int64_t *estimate, const int64_t *exact, const int64_t *slack,
                          int limbs)
{
    for (int64_t sign = -1; sign <= 1; sign += 2) {
        int64_t room[SQUARE_LIMBS];
        for (int i = 0; i < limbs; i++)
            room[i] = slack[i] + sign * (estimate[i] - exact[i]);
        assert_false(exact_take_sign(room, limbs));
    }
}

/* Returns whether the estimate was off. */
static bool check_sample(const struct sample *sample, const void *data, unsigned threads)
{
    struct question question = {sample->dtype, ANYN_VARIANCE, true, 0};
    struct partial exact;
    struct partial estimate;
    struct partial slack;
    int limbs = sum_limbs(sample->dtype);
    partial_start(&exact, question);
    partial_start(&estimate, question);
    partial_start(&slack, question);
    reduce_on_cpu(&exact, data, sample->length, 0, threads);
    estimate_on_cpu(&estimate, &slack, data, sample->length, 0, threads);
    assert_within(estimate.sum, exact.sum, slack.sum, limbs);
    assert_within(estimate.squares, exact.squares, slack.squares, 2 * limbs);
    return memcmp(estimate.sum, exact.sum, limbs * sizeof *exact.sum) != 0;
}

/* In the last kinds one value is repeated, so that what is rounded off piles up. */
static void estimates_are_within_their_slack(void **state)
{
    enum { ROUNDS = 900, LONGEST = 600000 };
    static const anyn_dtype dtypes[] = {ANYN_BF16, ANYN_F32, ANYN_F64};
    static const enum kind kinds[] = {UNIFORM_BITS, SPREAD, FULL_MIDDLE, REPEATED, REPEATED};
    static uint64_t data[LONGEST];
    uint64_t random = 1;
    int inexact = 0;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t length = 1 + random_below(&random, round % 101 == 0 ? LONGEST : 9000);
        struct sample sample = random_sample(dtypes[round % 3], length, &random);
        sample.kind = kinds[round % COUNT_OF(kinds)];
        sample.binades = 60 + (int)random_below(&random, 190);
        fill_sample(data, &sample);
        sample.length = divide_up(length, 2); /* the half that does not cancel */
        for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT && use_isa(isa); isa++)
            inexact += check_sample(&sample, data, 1 + isa);
    }
    assert_true(inexact > ROUNDS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(estimates_are_within_their_slack)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
