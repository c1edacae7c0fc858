/* Lines that plain tallies do not prove: values far from zero and close together, and lines with a
 * NaN or an infinity. Each is checked against the whole-array reduction. */
#include "core/dtype.h"
#include "cpu/element.h"
#include "cpu/isa.h"
#include "expected.h"
#include "places.h"
#include "random.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { LONGEST = 40009, MOST_REPEATS = 3, MOST_ELEMENTS = 1 << 20 };

/* Elements are the line's base with some of its low bits changed. A few are strangers. Some lines
 * only seem close, at the places that are sampled for a centre. */
static void fill_line(uint64_t *line, uint64_t length, anyn_dtype dtype, uint64_t *random)
{
    static const double strangers[] = {NAN, NAN, NAN, INFINITY, -INFINITY, DBL_MAX, -DBL_MAX, 0};
    const uint64_t usual = f64_bits(1.7e9) + (random_bits(random) >> 8);
    const uint64_t base = one_in(random, 4) ? random_bits(random) : usual;
    const bool deceives = one_in(random, 4);
    const uint64_t changing = deceives ? UINT64_MAX >> random_below(random, 13)
                                       : (UINT64_MAX >> random_below(random, 64)) >> 1;
    for (uint64_t i = 0; i < length; i++) {
        line[i] = base ^ (random_bits(random) & changing);
        if (one_in(random, 4 * length))
            line[i] = f64_bits(strangers[random_below(random, COUNT_OF(strangers))]);
    }
    if (deceives)
        line[0] = line[1] = line[length / 4] = line[length / 2] = line[length - 1] = base;
    if (dtype == ANYN_F64) /* so that no line is too short to have a figure */
        line[length / 2] = f64_bits(isnan(f64_from_bits(base)) ? 1 : f64_from_bits(base));
    for (uint64_t i = 0; dtype == ANYN_F32 && i < length; i++)
        put_element(dtype, line, i, f32_bits(i == 0 ? 1 : (float)f64_from_bits(line[i])));
}

static struct asked random_question(uint64_t *random)
{
    static const anyn_dtype types[] = {ANYN_F64, ANYN_F64, ANYN_F64, ANYN_I64, ANYN_U64, ANYN_F32};
    static const unsigned figures[] = {ANYN_VARIANCE, ANYN_VARIANCE, ANYN_STD, ANYN_SUM, ANYN_MEAN};
    struct asked asked = {types[random_below(random, COUNT_OF(types))],
                          one_in(random, 3) ? ANYN_F32 : ANYN_F64,
                          figures[random_below(random, COUNT_OF(figures))], test_options()};
    asked.options.skip_nan = one_in(random, 2);
    return asked;
}

static void check_lines(uint64_t seed, uint64_t lines, uint64_t length)
{
    static char matrix[8 * MOST_ELEMENTS];
    static char got[8 * MOST_ELEMENTS];
    static uint64_t wanted[MOST_ELEMENTS];
    static uint64_t line[LONGEST * MOST_REPEATS];
    uint64_t random = seed;
    const struct asked asked = random_question(&random);
    const int64_t size = size_of(asked.dtype);
    const uint64_t repeats = one_in(&random, 4) ? MOST_REPEATS : 1;
    const bool are_columns = one_in(&random, 2);
    const int64_t strides[] = {are_columns ? size : (int64_t)length * size, 0,
                               are_columns ? (int64_t)lines * size : size};
    for (uint64_t number = 0; number < lines; number++) {
        fill_line(line, length, asked.dtype, &random);
        for (uint64_t i = 0; i < length * repeats; i++)
            put_element(asked.dtype, line, i, element_at(asked.dtype, line, i % length));
        for (uint64_t i = 0; i < length; i++)
            memcpy(matrix + number * strides[0] + i * strides[2], (char *)line + i * size, size);
        assert_ok(expected_figure(&asked, line, length * repeats, &wanted[number]));
    }
    void *placed = allocate_in(test_place(), lines * length * size);
    assert_ok(anyn_copy(placed, matrix, lines * length * size));
    anyn_view x = {placed, asked.dtype, 3, (uint64_t[]){lines, repeats, length}, strides};
    assert_ok(anyn_reduce_axes(&x, 6, asked.figure, got, asked.out_dtype, &asked.options));
    for (uint64_t number = 0; number < lines; number++)
        if (element_at(asked.out_dtype, got, number) != wanted[number])
            fail_msg("seed %" PRIu64 ": line %" PRIu64 " has %#" PRIx64 ", not %#" PRIx64, seed,
                     number, element_at(asked.out_dtype, got, number), wanted[number]);
    assert_ok(anyn_free(placed));
}

static void lines_of_like_values(void **state)
{
    static const uint64_t lengths[] = {2, 3, 4, 8, 9, 17, 37};
    const enum isa usual = current_isa();
    for (uint64_t seed = 1; seed <= test_setting("ANYN_TRIALS", 150); seed++) {
        const uint64_t length = lengths[seed % COUNT_OF(lengths)];
        if (use_isa(seed % ISA_COUNT))
            check_lines(seed, 70 * length + seed, length);
    }
    use_isa(usual);
}

/* A CPU takes these in several tiles, folds them, and shares out the longest among its threads. */
static void long_lines_of_like_values(void **state)
{
    static const uint64_t shapes[][2] = {{131, 259}, {5, 3001}, {19, 1031}, {7, LONGEST}};
    const enum isa usual = current_isa();
    for (uint64_t seed = 1; seed <= test_setting("ANYN_TRIALS", 150); seed++) {
        const uint64_t *shape = shapes[seed / ISA_COUNT % COUNT_OF(shapes)];
        if (use_isa(seed % ISA_COUNT))
            check_lines(seed, shape[0], shape[1]);
    }
    use_isa(usual);
}

/* So many that a GPU looks for the marks of any type with a thread for each line. */
static void a_few_hard_lines_among_many(void **state)
{
    enum { LINES = 300007, LENGTH = 5, APART = 9973 };
    static const float hard[LENGTH] = {0x1p120F, 0x1p50F, 0x3p-40F, -0x1p120F, -0x1p50F};
    static float matrix[LINES][LENGTH];
    static float sums[LINES];
    for (int line = 0; line < LINES; line++)
        for (int i = 0; i < LENGTH; i++)
            matrix[line][i] = line % APART == 0 || line == LINES - 1 ? hard[i] : 1;
    void *placed = allocate_in(test_place(), sizeof matrix);
    assert_ok(anyn_copy(placed, matrix, sizeof matrix));
    anyn_view x = {placed, ANYN_F32, 2, (uint64_t[]){LINES, LENGTH}, NULL};
    assert_ok(anyn_reduce_axes(&x, 2, ANYN_SUM, sums, ANYN_F32, NULL));
    for (int line = 0; line < LINES; line++)
        assert_true(sums[line] == (matrix[line][0] == 1 ? LENGTH : 0x3p-40F));
    assert_ok(anyn_free(placed));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {ON_EACH_DEVICE(lines_of_like_values),
                                       ON_EACH_DEVICE(long_lines_of_like_values),
                                       ON_EACH_DEVICE(a_few_hard_lines_among_many)};
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
