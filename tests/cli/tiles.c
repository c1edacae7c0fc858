/* Tiles cover an array once and give C order, for any shape, order and size of tile. */
#include "formats/tiles.h"

#include "core/dtype.h"
#include "random.h"
#include "testing.h"

/* Only a few arrays are large enough to be read in slabs, since they take long. */
enum { MOST_ELEMENTS = 200000, USUAL_ELEMENTS = 4000, TRIALS = 400 };

/* Differs between most indices, even in one byte. */
static uint64_t element_of(const struct array *array, uint64_t index)
{
    return random_bits(&index) & all_bits(array->dtype);
}

static uint64_t stored_position(const struct array *array, uint64_t index)
{
    if (!array->fortran_order)
        return index;
    struct shape place = shape_locate(&array->shape, index);
    uint64_t position = 0;
    for (int axis = place.axes - 1 - array->is_complex; axis >= 0; axis--)
        position = position * array->shape.extents[axis] + place.extents[axis];
    return array->is_complex ? 2 * position + index % 2 : position;
}

static struct shape random_shape(uint64_t *seed, bool ends_with_two, uint64_t *count)
{
    struct shape shape = {0};
    uint64_t most = one_in(seed, 8) ? MOST_ELEMENTS : USUAL_ELEMENTS;
    *count = 1 + ends_with_two;
    for (uint64_t axes = 1 + random_below(seed, 7); axes > 0; axes--) {
        uint64_t longest = min_u64(one_in(seed, 2) ? 4 : 300, most / *count);
        *count *= shape.extents[shape.axes++] = 1 + random_below(seed, longest);
    }
    if (ends_with_two)
        shape.extents[shape.axes++] = 2;
    return shape;
}

static void fill(struct array *array, uint64_t *seed, bool may_be_complex)
{
    static const anyn_dtype dtypes[] = {ANYN_U8, ANYN_U16, ANYN_U32, ANYN_U64};
    array->dtype = dtypes[random_below(seed, COUNT_OF(dtypes))];
    array->fortran_order = !one_in(seed, 3);
    array->is_complex = may_be_complex && one_in(seed, 2);
    for (uint64_t i = 0; i < array->count; i++)
        put_element(array->dtype, array->held, stored_position(array, i), element_of(array, i));
}

static void check_tile(const struct tile *tile, const struct array *array, unsigned char *visits)
{
    static char buffer[8 * MOST_ELEMENTS];
    static char spare[8 * MOST_ELEMENTS];
    size_t got;
    assert_int_equal(tile_read(tile, array, buffer, spare, &got), ANYN_OK);
    assert_int_equal(got, tile->count);
    for (uint64_t i = 0; i < tile->count; i++) {
        uint64_t index = tile_locate(tile, i - i % tile->run_count) + i % tile->run_count;
        assert_int_equal(element_at(array->dtype, buffer, i), element_of(array, index));
        visits[index]++;
    }
}

static void every_element_comes_once_in_c_order(void **state)
{
    static char held[2][8 * MOST_ELEMENTS];
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        bool may_be_complex = one_in(&seed, 3);
        struct array a = {.held = held[0]};
        a.shape = random_shape(&seed, may_be_complex, &a.count);
        struct array b = {.held = held[1], .shape = a.shape, .count = a.count};
        fill(&a, &seed, may_be_complex);
        fill(&b, &seed, may_be_complex);

        bool whole_pixels = one_in(&seed, 3);
        uint64_t unit = whole_pixels ? a.shape.extents[a.shape.axes - 1] : 1;
        uint64_t most = unit + random_below(&seed, 2 * a.count >> random_below(&seed, 6));
        struct tiling tiling = tiling_of(&a, &b, most, whole_pixels);
        unsigned char visits[MOST_ELEMENTS] = {0};
        for (uint64_t i = 0; i < tiling.count; i++) {
            struct tile tile = tile_at(&tiling, i);
            assert_in_range(tile.count, 1, most);
            assert_int_equal(tile.run_count % unit, 0);
            check_tile(&tile, &a, visits);
            check_tile(&tile, &b, visits);
        }
        for (uint64_t i = 0; i < a.count; i++)
            assert_int_equal(visits[i], 2);
    }
}

static void tiles_as_stored_are_runs_that_transpose_to_c_order(void **state)
{
    static char held[8 * MOST_ELEMENTS];
    static char buffer[8 * MOST_ELEMENTS];
    uint64_t seed = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        bool may_be_complex = one_in(&seed, 3);
        struct array array = {.held = held};
        array.shape = random_shape(&seed, may_be_complex, &array.count);
        fill(&array, &seed, may_be_complex);
        uint64_t most = 1 + random_below(&seed, 2 * array.count >> random_below(&seed, 6));
        struct tiling tiling = tiling_as_stored(&array, most);
        uint64_t covered = 0;
        for (uint64_t i = 0; i < tiling.count; i++) {
            struct tile tile = tile_at(&tiling, i);
            assert_in_range(tile.count, 1, most);
            tile_transpose(&tile, &array, buffer,
                           held + tile_stored_at(&tile, &array) * size_of(array.dtype));
            for (uint64_t at = 0; at < tile.count; at++)
                assert_int_equal(element_at(array.dtype, buffer, at),
                                 element_of(&array, tile_locate(&tile, at)));
            covered += tile.count;
        }
        assert_int_equal(covered, array.count);
    }
}

/* Short runs would take a system call for every few bytes. */
static void runs_are_long_in_both_orders_whatever_the_shape(void **state)
{
    enum { MOST = 1 << 19, SHORTEST_RUN = 128 };
    const struct shape shapes[] = {
        {2, {1 << 20, 1 << 20}}, {2, {3, 1 << 30}},    {2, {1 << 30, 3}},
        {3, {100, 1000, 1000}},  {3, {2, 1 << 30, 2}}, {10, {9, 9, 9, 9, 9, 9, 9, 9, 9, 9}},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct array c = {.shape = shapes[i]};
        assert_int_equal(shape_count(&c.shape, 1, &c.count), ANYN_OK);
        struct array fortran = c;
        fortran.fortran_order = true;
        struct tiling tiling = tiling_of(&fortran, &c, MOST, false);
        struct tile tile = tile_at(&tiling, 0);
        uint64_t fortran_run = 1;
        for (int axis = 0; axis < c.shape.axes; axis++) {
            fortran_run *= tile.size.extents[axis];
            if (tile.size.extents[axis] < c.shape.extents[axis])
                break;
        }
        assert_in_range(fortran_run, SHORTEST_RUN, MOST);
        assert_in_range(tile.run_count, SHORTEST_RUN, MOST);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_element_comes_once_in_c_order),
        cmocka_unit_test(tiles_as_stored_are_runs_that_transpose_to_c_order),
        cmocka_unit_test(runs_are_long_in_both_orders_whatever_the_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
