/* Known answers along axes: at great lengths, in odd layouts, and for bad arguments. */
#include "arrays.h"

#include <math.h>
#include <stdlib.h>

/* The second axis overlaps the third, so that this takes little memory. */
static void bytes_add_up_past_32_bits(void **state)
{
#ifdef __SANITIZE_ADDRESS__
    print_message("Skipped: under a sanitizer, 6 GiB take minutes\n");
    skip();
#endif
    uint8_t *full = filled(&(uint8_t){UINT8_MAX}, 4 << 19, ANYN_U8);
    anyn_view x = {full, ANYN_U8, 3, (uint64_t[]){3, 1 << 12, 1 << 19},
                   (int64_t[]){1 << 19, 64, 1}};
    int64_t sums[3];
    assert_ok(anyn_reduce_axes(&x, 6, ANYN_SUM, sums, ANYN_I64, NULL));
    for (int i = 0; i < 3; i++)
        assert_int_equal(sums[i], (int64_t)UINT8_MAX << 31);
    assert_ok(anyn_free(full));
}

/* A running f32 sum would stick at 2^24. */
static void long_columns_of_ones_have_mean_one(void **state)
{
    enum { ROWS = 20000000 };
    float *ones = filled(&(float){1}, 2 * ROWS, ANYN_F32);
    anyn_view x = {ones, ANYN_F32, 2, (uint64_t[]){ROWS, 2}, NULL};
    float means[2];
    assert_ok(anyn_reduce_axes(&x, 1, ANYN_MEAN, means, ANYN_F32, NULL));
    assert_true(means[0] == 1 && means[1] == 1);
    assert_ok(anyn_free(ones));
}

/* A CPU takes such rows whole, and a GPU cuts them from words that they do not fill or align with.
 */
static void columns_of_an_odd_table_of_bytes(void **state)
{
    enum { ROWS = 71, COLUMNS = 17001 };
    static uint8_t table[ROWS][COLUMNS];
    static uint8_t highest[COLUMNS];
    static int64_t sums[COLUMNS];
    for (int column = 0; column < COLUMNS; column++)
        for (int row = 0; row < ROWS; row++)
            table[row][column] = row == column % ROWS ? 2 + column % 251 : 1;
    void *bytes = allocate_in(test_place(), sizeof table);
    assert_ok(anyn_copy(bytes, table, sizeof table));
    anyn_view x = {bytes, ANYN_U8, 2, (uint64_t[]){ROWS, COLUMNS}, NULL};
    assert_ok(anyn_reduce_axes(&x, 1, ANYN_MAX, highest, ANYN_U8, &(anyn_options){.threads = 1}));
    assert_ok(anyn_reduce_axes(&x, 1, ANYN_SUM, sums, ANYN_I64, NULL));
    for (int column = 0; column < COLUMNS; column++) {
        assert_int_equal(highest[column], 2 + column % 251);
        assert_int_equal(sums[column], highest[column] + ROWS - 1);
    }
    assert_ok(anyn_free(bytes));
}

/* More answers than one stage of their journey to the host holds, from a transposed array. */
static void many_answers_keep_their_order(void **state)
{
    enum { ROWS = 1001, COLUMNS = 1100, COUNT = 2 * ROWS * COLUMNS };
    int32_t *numbers = numbers_below(COUNT);
    int64_t *sums = allocate(COUNT / 2 * sizeof *sums);
    anyn_view x = {numbers, ANYN_I32, 3, (uint64_t[]){ROWS, COLUMNS, 2},
                   (int64_t[]){8, 8 * ROWS, 4}};
    assert_ok(anyn_reduce_axes(&x, 4, ANYN_SUM, sums, ANYN_I64, NULL));
    for (int i = 0; i < COUNT / 2; i++)
        if (sums[i] != 4 * (i / COLUMNS + i % COLUMNS * ROWS) + 1)
            fail_msg("sum %d is wrong", i);
    free(sums);
    assert_ok(anyn_free(numbers));
}

/* So many threads or blocks share each line that their results are merged in several rounds. */
static void long_columns_of_any_width(void **state)
{
    enum { COUNT = 1 << 23 };
    static const uint64_t widths[] = {3, 85, 200, 1001};
    int32_t *numbers = numbers_below(COUNT);
    uint64_t answers[1001];
    for (const uint64_t *width = widths; width < widths + COUNT_OF(widths); width++) {
        uint64_t rows = COUNT / *width;
        anyn_view x = {numbers, ANYN_I32, 2, (uint64_t[]){rows, *width}, NULL};
        assert_ok(anyn_reduce_axes(&x, 1, ANYN_SUM, answers, ANYN_U64, NULL));
        for (uint64_t i = 0; i < *width; i++)
            assert_int_equal(answers[i], rows * i + *width * rows * (rows - 1) / 2);
        assert_ok(anyn_reduce_axes(&x, 1, ANYN_ARGMAX, answers, ANYN_U64, NULL));
        for (uint64_t i = 0; i < *width; i++)
            assert_int_equal(answers[i], rows - 1);
    }
    assert_ok(anyn_free(numbers));
}

/* Reading them all would take days. */
static void repeats_are_read_once(void **state)
{
    enum { LINES = 1 << 16, LENGTH = 1 << 20 };
    const uint64_t repeats = (uint64_t)1 << 24;
    int32_t *numbers = numbers_below(LENGTH);
    uint64_t *wholes = allocate(LINES * sizeof *wholes);
    anyn_view x = {numbers, ANYN_I32, 3, (uint64_t[]){LINES, LENGTH, repeats},
                   (int64_t[]){0, 4, 0}};
    assert_ok(anyn_reduce_axes(&x, 6, ANYN_SUM, wholes, ANYN_U64, NULL));
    for (int i = 0; i < LINES; i++)
        assert_int_equal(wholes[i], repeats * (LENGTH / 2) * (LENGTH - 1));
    assert_ok(anyn_reduce_axes(&x, 6, ANYN_ARGMAX, wholes, ANYN_U64, NULL));
    for (int i = 0; i < LINES; i++)
        assert_int_equal(wholes[i], repeats * (LENGTH - 1));

    /* With ddof 1 a variance is n / (n - 1) times 1; and the second n does not fit an f64. */
    double variances[2];
    x = (anyn_view){numbers, ANYN_I32, 3, (uint64_t[]){2, 2, (uint64_t)1 << 40},
                    (int64_t[]){4, 8, 0}};
    assert_ok(
        anyn_reduce_axes(&x, 6, ANYN_VARIANCE, variances, ANYN_F64, &(anyn_options){.ddof = 1}));
    assert_true(variances[1] == 1 + 0x1p-41);
    x.shape = (uint64_t[]){2, 2, ((uint64_t)1 << 58) + 1};
    assert_ok(
        anyn_reduce_axes(&x, 6, ANYN_VARIANCE, variances, ANYN_F64, &(anyn_options){.ddof = 1}));
    assert_true(variances[1] == 1);
    free(wholes);
    assert_ok(anyn_free(numbers));
}

static int cancel_once_begun(double done, void *latest)
{
    assert_true(done >= *(double *)latest && done < 0.5);
    *(double *)latest = done;
    return done > 0;
}

/* The axes overlap, so that there are 2^42 elements and none of them is a repeat. */
static void long_work_can_be_cancelled(void **state)
{
    enum { SIDE = 1 << 20 };
    float *ones = filled(&(float){1}, 4 * SIDE, ANYN_F32);
    double *out = allocate(4 * SIDE * sizeof *out);
    for (int64_t gap = 4; gap <= 8; gap += 4) {
        for (uint64_t axes = 4; axes <= 7; axes++) {
            double latest = 0;
            anyn_options options = {.progress = cancel_once_begun, .progress_context = &latest};
            anyn_view x = {ones, ANYN_F32, 3, (uint64_t[]){4, SIDE, SIDE},
                           (int64_t[]){4, gap, gap}};
            assert_refusal(anyn_reduce_axes(&x, axes, ANYN_SUM, out, ANYN_F64, &options),
                           ANYN_CANCELLED, "cancelled");
        }
    }
    free(out);
    assert_ok(anyn_free(ones));
}

/* In several slabs of lines, and in lines that are longer than a slab. */
static void elements_are_staged_for_the_other_device(void **state)
{
    enum { COUNT = 3 * 1100 * 1001 };
    need_gpu();
    anyn_options options = {.device = on_gpu() ? ANYN_CPU : ANYN_GPU(0)};
    int32_t *numbers = numbers_below(COUNT);
    int64_t *answers = allocate(COUNT / 3 * sizeof *answers);
    anyn_view x = {numbers, ANYN_I32, 3, (uint64_t[]){1100, 1001, 3}, NULL};
    assert_ok(anyn_reduce_axes(&x, 4, ANYN_SUM, answers, ANYN_I64, &options));
    for (int i = 0; i < COUNT / 3; i++)
        if (answers[i] != 9 * i + 3)
            fail_msg("sum %d is wrong", i);
    assert_ok(anyn_reduce_axes(&x, 3, ANYN_SUM, answers, ANYN_I64, &options));
    for (int i = 0; i < 3; i++)
        assert_int_equal(answers[i], (int64_t)(COUNT / 3) * (COUNT - 3 + 2 * i) / 2);
    assert_ok(anyn_reduce_axes(&x, 3, ANYN_ARGMAX, answers, ANYN_I64, &options));
    assert_int_equal(answers[2], COUNT / 3 - 1);
    free(answers);
    assert_ok(anyn_free(numbers));
}

static void lines_without_a_figure_are_reported(void **state)
{
    int64_t whole[2] = {7, 7};
    double real[2];
    anyn_view x = {(int64_t[]){INT64_MAX, 1, -1, -1}, ANYN_I64, 2, (uint64_t[]){2, 2}, NULL};
    assert_refusal(anyn_reduce_axes(&x, 2, ANYN_SUM, whole, ANYN_I64, NULL), ANYN_OVERFLOW, "i64");
    assert_refusal(anyn_reduce_axes(&x, 2, ANYN_SUM, whole, ANYN_U64, NULL), ANYN_OVERFLOW, "u64");
    assert_refusal(anyn_reduce_axes(&x, 1, ANYN_STD, real, ANYN_F64, &(anyn_options){.ddof = 2}),
                   ANYN_EMPTY, "ddof 2");
    x = (anyn_view){(double[]){1, NAN, 2, NAN}, ANYN_F64, 2, (uint64_t[]){2, 2}, NULL};
    assert_refusal(
        anyn_reduce_axes(&x, 1, ANYN_MAX, real, ANYN_F64, &(anyn_options){.skip_nan = 1}),
        ANYN_EMPTY, "NaN");
    assert_true(real[0] == 2 && isnan(real[1]));
    assert_refusal(
        anyn_reduce_axes(&x, 1, ANYN_MEAN, real, ANYN_F64, &(anyn_options){.skip_nan = 1}),
        ANYN_EMPTY, "NaN");
    assert_true(real[0] == 1.5 && isnan(real[1]));
    assert_refusal(
        anyn_reduce_axes(&x, 1, ANYN_ARGMAX, whole, ANYN_I64, &(anyn_options){.skip_nan = 1}),
        ANYN_EMPTY, "NaN");
    assert_true(whole[0] == 1 && whole[1] == -1);
    x = (anyn_view){NULL, ANYN_U8, 2, (uint64_t[]){2, 0}, NULL};
    assert_refusal(anyn_reduce_axes(&x, 2, ANYN_MEAN, real, ANYN_F64, NULL), ANYN_EMPTY,
                   "no elements");
    assert_ok(anyn_reduce_axes(&x, 1, ANYN_MAX, NULL, ANYN_U8, NULL));
    assert_ok(anyn_reduce_axes(&x, 2, ANYN_SUM, whole, ANYN_I64, NULL));
    assert_true(whole[0] == 0 && whole[1] == 0);
}

static void bad_arguments_are_refused(void **state)
{
    float elements[4] = {0};
    double out[3];
    anyn_view x = {elements, ANYN_F32, 2, (uint64_t[]){2, 2}, NULL};
    const struct {
        uint64_t axes;
        unsigned figure;
        anyn_dtype out_dtype;
        void *out;
        const char *cause;
    } cases[] = {
        {4, ANYN_SUM, ANYN_F64, out, "no axis 2"},
        {1, ANYN_MIN | ANYN_MAX, ANYN_F32, out, "no figure"},
        {1, ANYN_MAX, ANYN_F64, out, "must be f32, not f64"},
        {1, ANYN_ARGMAX, ANYN_I32, out, "i64 or u64"},
        {1, ANYN_SUM, ANYN_I64, out, "f64 or f32"},
        {1, ANYN_SUM, 0, out, "no element type"},
        {1, ANYN_SUM, ANYN_F64, NULL, "`out` is NULL"},
        {1, ANYN_SUM, ANYN_F64, (char *)out + 1, "not aligned"},
        {1, ANYN_SUM, ANYN_F32, elements + 2, "overlaps"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refusal(anyn_reduce_axes(&x, cases[i].axes, cases[i].figure, cases[i].out,
                                        cases[i].out_dtype, NULL),
                       ANYN_INVALID, cases[i].cause);
}

/* Both the lines and their elements are adjacent. The counts leave a last bundle of any size. */
static void sums_of_sliding_windows(void **state)
{
    enum { MOST_WINDOWS = 1100, LONGEST = 130 };
    double *ramp = filled(&(double){0}, MOST_WINDOWS + LONGEST, ANYN_F64);
    assert_ok(anyn_iota(ramp, 0, MOST_WINDOWS + LONGEST, ANYN_F64, NULL));
    for (uint64_t windows = 1020; windows <= MOST_WINDOWS; windows += 10) {
        for (uint64_t length = 4; length <= LONGEST; length += 6) {
            double sums[MOST_WINDOWS];
            anyn_view x = {ramp, ANYN_F64, 2, (uint64_t[]){windows, length}, (int64_t[]){8, 8}};
            assert_ok(anyn_reduce_axes(&x, 2, ANYN_SUM, sums, ANYN_F64, NULL));
            for (uint64_t i = 0; i < windows; i++)
                assert_true(2 * sums[i] == (double)(length * (2 * i + length - 1)));
        }
    }
    assert_ok(anyn_free(ramp));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {ON_EACH_DEVICE(bytes_add_up_past_32_bits),
                                       ON_EACH_DEVICE(long_columns_of_ones_have_mean_one),
                                       ON_EACH_DEVICE(columns_of_an_odd_table_of_bytes),
                                       ON_EACH_DEVICE(many_answers_keep_their_order),
                                       ON_EACH_DEVICE(long_columns_of_any_width),
                                       ON_EACH_DEVICE(repeats_are_read_once),
                                       ON_EACH_DEVICE(sums_of_sliding_windows),
                                       ON_EACH_DEVICE(long_work_can_be_cancelled),
                                       ON_EACH_DEVICE(elements_are_staged_for_the_other_device),
                                       cmocka_unit_test(lines_without_a_figure_are_reported),
                                       cmocka_unit_test(bad_arguments_are_refused)};
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
