/* The CPU's plain sums trust a flag to tell of any rounding, wherever it happens. These also run
 * under Valgrind, which raises no flags. */
#include "cpu/isa.h"
#include "random.h"
#include "testing.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

struct matrix {
    anyn_dtype dtype;
    uint64_t lines, length;
    bool are_columns;
    void *data;
};

static void put(const struct matrix *x, uint64_t line, uint64_t position, double value)
{
    const uint64_t at = x->are_columns ? position * x->lines + line : line * x->length + position;
    if (x->dtype == ANYN_F32)
        ((float *)x->data)[at] = (float)value;
    else
        ((double *)x->data)[at] = value;
}

static void sum_lines(const struct matrix *x, double *sums)
{
    const uint64_t shape[] = {x->lines, x->length, x->lines};
    const anyn_view view = {x->data, x->dtype, 2, shape + x->are_columns, NULL};
    assert_ok(anyn_reduce_axes(&view, x->are_columns ? 1 : 2, ANYN_SUM, sums, ANYN_F64,
                               &(anyn_options){.device = ANYN_CPU}));
}

/* Each element is the last bit of 2^60. One line has that, half a bit, and a nudge off the tie. */
static void check_one_tie(const struct matrix *x, double *sums, uint64_t seed)
{
    const double bit = 0x1p8;
    uint64_t random = seed;
    const uint64_t hard = random_below(&random, x->lines);
    const uint64_t start = random_below(&random, x->length);
    const uint64_t apart = 1 + random_below(&random, x->length / 3);
    const bool goes_up = one_in(&random, 2);
    const double terms[] = {0x1p60, bit / 2, goes_up ? 0x1p-40 : -0x1p-40};
    for (uint64_t i = 0; i < COUNT_OF(terms); i++)
        put(x, hard, (start + i * apart) % x->length, terms[i]);
    sum_lines(x, sums);
    for (uint64_t line = 0; line < x->lines; line++)
        if (sums[line] != (line == hard ? 0x1p60 + bit * (double)(x->length - 3 + goes_up)
                                        : bit * (double)x->length))
            fail_msg("seed %" PRIu64 ": line %" PRIu64 " of %" PRIu64 " by %" PRIu64 " has %a",
                     seed, line, x->lines, x->length, sums[line]);
    for (uint64_t i = 0; i < COUNT_OF(terms); i++)
        put(x, hard, (start + i * apart) % x->length, bit);
}

static void one_rounding_among_exact_sums(void **state)
{
    static const uint64_t shapes[][2] = {{2051, 3}, {1100, 11}, {300, 37}, {260, 128},
                                         {70, 259}, {5, 3001},  {2, 10007}};
    const enum isa usual = current_isa();
    for (size_t i = 0; i < 4 * COUNT_OF(shapes); i++) {
        struct matrix x = {i & 1 ? ANYN_F32 : ANYN_F64, shapes[i / 4][0], shapes[i / 4][1], i & 2,
                           NULL};
        double *sums = allocate(x.lines * sizeof *sums);
        x.data = allocate(x.lines * x.length * anyn_dtype_size(x.dtype));
        for (uint64_t at = 0; at < x.lines * x.length; at++)
            put(&x, at / x.length, at % x.length, 0x1p8);
        for (uint64_t seed = 1; seed <= 30; seed++)
            if (use_isa(seed % ISA_COUNT))
                check_one_tie(&x, sums, seed);
        free(x.data);
        free(sums);
    }
    use_isa(usual);
}

static void an_overflow_on_the_way_is_no_infinity(void **state)
{
    double values[] = {DBL_MAX, 1, DBL_MAX, 2, -DBL_MAX, 3};
    double sums[2];
    sum_lines(&(struct matrix){ANYN_F64, 2, 3, true, values}, sums);
    assert_true(sums[0] == DBL_MAX && sums[1] == 6);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_rounding_among_exact_sums),
                                       cmocka_unit_test(an_overflow_on_the_way_is_no_infinity)};
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
