/* Known answers along axes where rounding is hardest: at ties, and at the ends of f64's range. */
#include "arrays.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* The values lie far apart in a column of zeros, beside other such columns. */
static double figure_of(const double *values, int count, uint64_t gap, unsigned figure,
                        anyn_dtype out_dtype)
{
    enum { COLUMNS = 3 };
    double *matrix = filled(&(double){0}, count * gap * COLUMNS, ANYN_F64);
    for (int i = 0; i < count; i++)
        assert_ok(anyn_copy(matrix + i * gap * COLUMNS + 1, &values[i], sizeof *values));
    anyn_view x = {matrix, ANYN_F64, 2, (uint64_t[]){count * gap, COLUMNS}, NULL};
    union {
        double wide[COLUMNS];
        float narrow[COLUMNS];
    } out;
    assert_ok(anyn_reduce_axes(&x, 1, figure, &out, out_dtype, NULL));
    assert_ok(anyn_free(matrix));
    return out_dtype == ANYN_F64 ? out.wide[1] : out.narrow[1];
}

static void the_smallest_term_can_decide(void **state)
{
    static const struct {
        double values[5], sum;
        anyn_dtype as;
    } cases[] = {
        {{1, 0x1p-53}, 1, ANYN_F64},
        {{1, 0x1p-53, 0x1p-1074}, 1 + 0x1p-52, ANYN_F64},
        {{1 + 0x1p-52, 0x1p-53, -0x1p-1074}, 1 + 0x1p-52, ANYN_F64},
        {{1, 0x1p-24}, 1, ANYN_F32},
        {{1, 0x1p-24, 0x1p-80}, 1 + 0x1p-23, ANYN_F32},
        {{1, 0x1p-24, 0x1p-80, 0x1p-900, -0x1p-80}, 1 + 0x1p-23, ANYN_F32},
        {{0x1p900, 0x1p400, 3, -0x1p900, -0x1p400}, 3, ANYN_F64},
        {{DBL_MAX, DBL_MAX, -DBL_MAX}, DBL_MAX, ANYN_F64},
        {{DBL_MAX, 0x1p970}, INFINITY, ANYN_F64},
        {{DBL_MAX, 0x1p970, -0x1p-1074}, DBL_MAX, ANYN_F64},
        {{-DBL_MAX, -DBL_MAX, INFINITY}, INFINITY, ANYN_F64},
        {{0x1p1000, 0x1p947, 0x1p-1074}, 0x1p1000 + 0x1p948, ANYN_F64},
        {{0x1p1000, -0x1p1000, 0x1p-400}, 0x1p-400, ANYN_F64},
        {{0x1p1000, -0x1p1000, 1, 0x1p-24, 0x1p-80}, 1 + 0x1p-23, ANYN_F32},
        {{FLT_MAX, 0x1p103, -1}, FLT_MAX, ANYN_F32},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (uint64_t gap = 1; gap <= 1 << 14; gap <<= 7) {
            const double *values = cases[i].values;
            if (figure_of(values, 5, gap, ANYN_SUM, cases[i].as) != cases[i].sum)
                fail_msg("case %zu is wrong with a gap of %d", i, (int)gap);
        }
    }
    /* Rounded to f64 first, this mean would be a tie, and go down. */
    double above_a_tie[] = {3, 0x3p-24, 0x1p-70};
    assert_true(figure_of(above_a_tie, 3, 1, ANYN_MEAN, ANYN_F32) == 1 + 0x1p-23);
}

/* The square of 2^27 - 1 has 54 bits, and so lies midway between two f64. */
static void the_smallest_square_can_decide(void **state)
{
    const double root = 0x1p27 - 1;
    const double below = 0x1p54 - 0x1p28;
    const double tie[] = {root, -root, 0, 0};
    const double above[] = {root, -root, 0x1p-90, -0x1p-90};
    for (uint64_t gap = 1; gap <= 1 << 14; gap <<= 7) {
        const double halves = 2.0 * (double)gap;
        assert_true(figure_of(tie, 4, gap, ANYN_VARIANCE, ANYN_F64) == below / halves);
        assert_true(figure_of(above, 4, gap, ANYN_VARIANCE, ANYN_F64) == (below + 2) / halves);
    }
}

/* The first two squares make 2^55, and the next four half of its last bit. */
static void the_smallest_narrow_square_can_decide(void **state)
{
    enum { ROWS = 8, COLUMNS = 2 };
    static const float values[ROWS][COLUMNS] = {
        {0x1p27F, 0x1p27F}, {-0x1p27F, -0x1p27F}, {1, 1},        {-1, -1}, {1, 1},
        {-1, -1},           {0, 0x1p-40F},        {0, -0x1p-40F}};
    void *matrix = filled(&(float){0}, (uint64_t)ROWS * COLUMNS, ANYN_F32);
    assert_ok(anyn_copy(matrix, values, sizeof values));
    anyn_view x = {matrix, ANYN_F32, 2, (uint64_t[]){ROWS, COLUMNS}, NULL};
    double variances[COLUMNS];
    assert_ok(anyn_reduce_axes(&x, 1, ANYN_VARIANCE, variances, ANYN_F64, NULL));
    assert_true(variances[0] == 0x1p52 && variances[1] == 0x1p52 + 1);
    assert_ok(anyn_free(matrix));
}

/* Each column has one value and its negative among zeros. A GPU scales the largest and smallest. */
static void spreads_of_every_size(void **state)
{
    enum { LOWEST = -1074, COLUMNS = 1023 - LOWEST };
    static double row[COLUMNS];
    static double variances[COLUMNS];
    static double stds[COLUMNS];
    static float narrow_stds[COLUMNS];
    for (int log2_root = 0; log2_root <= 4; log2_root += 2) {
        const uint64_t rows = 2 << 2 * log2_root;
        double *matrix = filled(&(double){0}, rows * COLUMNS, ANYN_F64);
        for (int is_last = 0; is_last <= 1; is_last++) {
            for (int i = 0; i < COLUMNS; i++)
                row[i] = ldexp(is_last ? -3 : 3, LOWEST + i);
            assert_ok(anyn_copy(matrix + is_last * (rows - 1) * COLUMNS, row, sizeof row));
        }
        anyn_view x = {matrix, ANYN_F64, 2, (uint64_t[]){rows, COLUMNS}, NULL};
        assert_ok(anyn_reduce_axes(&x, 1, ANYN_VARIANCE, variances, ANYN_F64, NULL));
        assert_ok(anyn_reduce_axes(&x, 1, ANYN_STD, stds, ANYN_F64, NULL));
        assert_ok(anyn_reduce_axes(&x, 1, ANYN_STD, narrow_stds, ANYN_F32, NULL));
        for (int i = 0; i < COLUMNS; i++) {
            int exponent = LOWEST + i - log2_root;
            if (variances[i] != ldexp(9, 2 * exponent) || stds[i] != ldexp(3, exponent) ||
                narrow_stds[i] != ldexpf(3, exponent))
                fail_msg("3 * 2^%d in %d rows is wrong", LOWEST + i, (int)rows);
        }
        assert_ok(anyn_free(matrix));
    }
}

/* Every digit is full, and is added far more often than a narrow counter could bear. */
static void long_lines_that_overflow_on_the_way(void **state)
{
    enum { ROWS = 1 << 16, COLUMNS = 40 };
    double *matrix = filled(&(double){DBL_MAX}, ROWS * COLUMNS, ANYN_F64);
    anyn_view x = {matrix, ANYN_F64, 2, (uint64_t[]){ROWS, COLUMNS}, NULL};
    double means[COLUMNS];
    double spreads[COLUMNS];
    assert_ok(anyn_reduce_axes(&x, 1, ANYN_MEAN, means, ANYN_F64, NULL));
    assert_ok(anyn_reduce_axes(&x, 1, ANYN_STD, spreads, ANYN_F64, NULL));
    for (int i = 0; i < COLUMNS; i++)
        assert_true(means[i] == DBL_MAX && spreads[i] == 0);

    /* As many lines as this get no help from other blocks. */
    enum { LINES = 2600 };
    double *answers = allocate(LINES * sizeof *answers);
    x = (anyn_view){matrix, ANYN_F64, 2, (uint64_t[]){on_gpu() ? LINES : 3, 1 << 17},
                    (int64_t[]){8, 16}};
    assert_ok(anyn_reduce_axes(&x, 2, ANYN_VARIANCE, answers, ANYN_F64, NULL));
    for (uint64_t i = 0; i < x.shape[0]; i++)
        assert_true(answers[i] == 0);
    free(answers);
    assert_ok(anyn_free(matrix));
}

/* Values that overflow on the way must not pass for an infinity, nor hide one. */
static void only_elements_make_a_sum_infinite(void **state)
{
    const double finite[] = {DBL_MAX, DBL_MAX, -DBL_MAX, -DBL_MAX};
    const double infinite[] = {DBL_MAX, DBL_MAX, 1, -INFINITY};
    const double both[] = {INFINITY, 0x1p-1074, 1, -INFINITY};
    for (uint64_t gap = 1; gap <= 1 << 14; gap <<= 7) {
        assert_true(figure_of(finite, 4, gap, ANYN_MEAN, ANYN_F32) == 0);
        assert_true(figure_of(infinite, 4, gap, ANYN_MEAN, ANYN_F32) == -INFINITY);
        assert_true(isnan(figure_of(infinite, 4, gap, ANYN_STD, ANYN_F64)));
        assert_true(isnan(figure_of(both, 4, gap, ANYN_SUM, ANYN_F64)));
    }
}

/* Sums below 2^51 take a shorter way to an f64. Past 2^53, converting one would round it. */
static void means_of_integers_of_every_size(void **state)
{
    enum { COLUMNS = 19, ROWS = 3 };
    int64_t *matrix = filled(&(int64_t){0}, ROWS * COLUMNS, ANYN_I64);
    anyn_view x = {matrix, ANYN_I64, 2, (uint64_t[]){ROWS, COLUMNS}, NULL};
    for (int shift = 0; shift < 2 * 11; shift++) {
        const int64_t scale = (shift % 2 ? -1 : 1) * ((int64_t)1 << shift / 2);
        for (int log2_mean = 48; log2_mean <= 52; log2_mean++) {
            const int64_t mean = (((int64_t)1 << log2_mean) + 1) * scale;
            double means[COLUMNS];
            for (int row = 0; row < ROWS; row++)
                assert_ok(
                    anyn_copy(matrix + row * COLUMNS + 1, &(int64_t){mean + row - 1}, sizeof mean));
            assert_ok(anyn_reduce_axes(&x, 1, ANYN_MEAN, means, ANYN_F64, NULL));
            assert_true(means[0] == 0 && means[1] == (double)mean);
        }
    }
    assert_ok(anyn_free(matrix));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {ON_EACH_DEVICE(the_smallest_term_can_decide),
                                       ON_EACH_DEVICE(the_smallest_square_can_decide),
                                       ON_EACH_DEVICE(the_smallest_narrow_square_can_decide),
                                       ON_EACH_DEVICE(spreads_of_every_size),
                                       ON_EACH_DEVICE(long_lines_that_overflow_on_the_way),
                                       ON_EACH_DEVICE(only_elements_make_a_sum_infinite),
                                       ON_EACH_DEVICE(means_of_integers_of_every_size)};
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
