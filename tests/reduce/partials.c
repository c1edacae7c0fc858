/* However an array is cut up, and in whatever order and on whichever device the chunks are added
 * and merged, the answer is the whole array's. */
#include "layout.h"
#include "random.h"
#include "reference.h"
#include "samples.h"
#include "testing.h"

#include <stdlib.h>

enum { ROUNDS = 200, MAX_CHUNKS = 12, PARTIALS = 4, MAX_AXES = 5 };

static uint64_t choices = 1;

/* `axes` is negative for an array in C order. */
struct array {
    anyn_dtype dtype;
    uint64_t count;
    const char *logical, *stored;
    uint64_t shape[MAX_AXES];
    int axes;
};

struct chunk {
    uint64_t first, count;
};

/* Splits a chunk at random, again and again, which leaves them out of order and some empty. */
static int cut_up(struct chunk *chunks, uint64_t count)
{
    int wanted = 1 + (int)random_below(&choices, MAX_CHUNKS);
    chunks[0] = (struct chunk){0, count};
    for (int made = 1; made < wanted; made++) {
        struct chunk *split = &chunks[random_below(&choices, made)];
        uint64_t front = random_below(&choices, split->count + 1);
        struct chunk halves[] = {{split->first, front},
                                 {split->first + front, split->count - front}};
        bool swap = one_in(&choices, 2);
        *split = halves[swap];
        chunks[made] = halves[!swap];
    }
    return wanted;
}

static void add_chunk(anyn_partial *partial, const struct array *array, struct chunk chunk,
                      int device)
{
    const char *data = array->stored + chunk.first * anyn_dtype_size(array->dtype);
    anyn_options options = {.device = device};
    if (array->axes < 0)
        assert_ok(anyn_partial_add(partial, data, chunk.count, chunk.first, &options));
    else
        assert_ok(anyn_partial_add_fortran(partial, data, chunk.count, chunk.first, array->shape,
                                           array->axes, &options));
}

/* Half of the chunks go to `other_device`. */
static void check_in_chunks(const struct array *array, int other_device)
{
    unsigned figures = one_in(&choices, 2) ? ANYN_STATS : 1 + random_below(&choices, ANYN_STATS);
    anyn_options options = {.skip_nan = one_in(&choices, 2), .ddof = one_in(&choices, 3)};
    anyn_partial partials[PARTIALS];
    anyn_result got;
    for (int i = 0; i < PARTIALS; i++)
        assert_ok(anyn_partial_start(&partials[i], array->dtype, figures, &options));

    struct chunk chunks[MAX_CHUNKS];
    for (int i = cut_up(chunks, array->count); i-- > 0;) {
        anyn_partial *partial = &partials[random_below(&choices, PARTIALS)];
        add_chunk(partial, array, chunks[i], one_in(&choices, 2) ? other_device : ANYN_CPU);
        anyn_partial_finish(partial, &got); /* a look on the way must change nothing */
    }
    for (int last = PARTIALS - 1; last > 0; last--)
        assert_ok(anyn_partial_merge(&partials[random_below(&choices, last)], &partials[last]));

    anyn_result want =
        reference_reduce(array->logical, array->count, array->dtype, figures, &options);
    assert_status(anyn_partial_finish(&partials[0], &got), expected_status(&want));
    assert_result(&got, &want);
}

static char *random_elements(anyn_dtype dtype, uint64_t count)
{
    struct sample sample = random_sample(dtype, count, &choices);
    char *data = allocate(count * anyn_dtype_size(dtype));
    fill_sample(data, &sample);
    return data;
}

static void check_c_order(int rounds, int other_device)
{
    for (anyn_dtype dtype = FIRST_DTYPE; dtype <= LAST_DTYPE; dtype++) {
        for (int round = 0; round < rounds; round++) {
            uint64_t count = random_below(&choices, round % 4 ? 100 : 30000);
            char *data = random_elements(dtype, count);
            check_in_chunks(&(struct array){dtype, count, data, data, .axes = -1}, other_device);
            free(data);
        }
    }
}

static char *in_fortran_order(const struct array *array)
{
    size_t size = anyn_dtype_size(array->dtype);
    char *stored = allocate(array->count * size);
    for (uint64_t index = 0; index < array->count; index++) {
        uint64_t position = 0;
        uint64_t rest = index;
        for (int axis = array->axes - 1; axis >= 0; axis--) {
            position = position * array->shape[axis] + rest % array->shape[axis];
            rest /= array->shape[axis];
        }
        memcpy(stored + position * size, array->logical + index * size, size);
    }
    return stored;
}

static void check_fortran_order(int rounds, int other_device)
{
    for (anyn_dtype dtype = FIRST_DTYPE; dtype <= LAST_DTYPE; dtype++) {
        for (int round = 0; round < rounds; round++) {
            struct array array = {dtype, 1, .axes = round % (MAX_AXES + 1)};
            for (int axis = 0; axis < array.axes; axis++) {
                array.shape[axis] = 1 + random_below(&choices, array.axes <= 2 ? 120 : 7);
                array.count *= array.shape[axis];
            }
            char *logical = random_elements(dtype, array.count);
            array.logical = logical;
            char *stored = in_fortran_order(&array);
            array.stored = stored;
            check_in_chunks(&array, other_device);
            free(stored);
            free(logical);
        }
    }
}

static void chunks_in_c_order(void **state)
{
    check_c_order(ROUNDS, ANYN_CPU);
}

static void chunks_in_fortran_order(void **state)
{
    check_fortran_order(ROUNDS, ANYN_CPU);
}

static void chunks_on_both_devices(void **state)
{
    check_c_order(ROUNDS / 4, ANYN_GPU(0));
    check_fortran_order(ROUNDS / 4, ANYN_GPU(0));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(chunks_in_c_order),
                                       cmocka_unit_test(chunks_in_fortran_order),
                                       ON_GPU(chunks_on_both_devices)};
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
