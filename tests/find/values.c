/* Searches whose answers are known, on each device; and what is refused. */
#include "random.h"
#include "testing.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Every byte is `fill`, or random if that is negative. Free the data. */
static anyn_image image_of(uint64_t width, uint64_t height, anyn_dtype dtype, int channels,
                           int fill)
{
    size_t bytes = width * height * channels * anyn_dtype_size(dtype);
    uint8_t *data = allocate(bytes);
    uint64_t random = bytes;
    for (size_t i = 0; i < bytes; i++)
        data[i] = fill < 0 ? (uint8_t)random_bits(&random) : fill;
    return (anyn_image){data, width, height, 0, dtype, channels, false};
}

static anyn_image part_of(anyn_image image, uint64_t x, uint64_t y, uint64_t width, uint64_t height)
{
    size_t pixel = image.channels * anyn_dtype_size(image.dtype);
    image.pitch = (int64_t)(image.width * pixel);
    image.data = (const char *)image.data + y * image.pitch + x * pixel;
    image.width = width;
    image.height = height;
    return image;
}

static anyn_match best_match(anyn_image sample, anyn_image image, anyn_metric metric,
                             const anyn_options *options)
{
    anyn_match match;
    anyn_found found;
    assert_ok(
        anyn_find(&sample, &image, &(anyn_search){.metric = metric}, &match, 1, &found, options));
    assert_int_equal(found.count, 1);
    assert_int_equal(found.device, options->device);
    return match;
}

static void white_is_found_in_white_at_the_origin(void **state)
{
    anyn_options options = test_options();
    anyn_image image = image_of(640, 480, ANYN_U8, 3, 255);
    anyn_image sample = part_of(image, 9, 9, 25, 25);
    anyn_match matches[27];
    anyn_found found;
    for (anyn_metric metric = ANYN_SSD; metric <= ANYN_NCC; metric++) {
        assert_ok(anyn_find(&sample, &image, &(anyn_search){.metric = metric}, matches,
                            COUNT_OF(matches), &found, &options));
        assert_int_equal(found.count, metric == ANYN_NCC ? 0 : COUNT_OF(matches));
        for (uint64_t i = 0; i < found.count; i++) {
            assert_int_equal(matches[i].x, i % 25 * 25);
            assert_int_equal(matches[i].y, i / 25 * 25);
            assert_int_equal(matches[i].score.u, metric == ANYN_EQUAL ? 625 : 0);
            assert_true(matches[i].percent_equal == 100);
        }
    }
    assert_ok(anyn_find(&sample, &image, NULL, NULL, 0, &found, &options));
    assert_int_equal(found.count, 0);
    free((void *)image.data);
}

static void copies_are_exact_in_the_first_and_last_positions(void **state)
{
    anyn_options options = test_options();
    for (anyn_dtype dtype = ANYN_U8; dtype <= ANYN_U16; dtype++) {
        anyn_image image = image_of(531, 277, dtype, 3, -1);
        for (uint64_t last = 0; last < 2; last++) {
            anyn_image sample = part_of(image, 467 * last, 213 * last, 64, 64);
            anyn_value perfect[] = {[ANYN_EQUAL] = {.u = 4096}, [ANYN_NCC] = {.f = 1}};
            for (anyn_metric metric = ANYN_SSD; metric <= ANYN_NCC; metric++) {
                anyn_match match = best_match(sample, image, metric, &options);
                assert_true(match.x == 467 * last && match.y == 213 * last);
                assert_int_equal(match.score.u, perfect[metric].u);
                assert_int_equal(match.equal_pixels, 4096);
            }
        }
        free((void *)image.data);
    }
}

/* One with no gaps is searched as a row; one that is part of a wider image is not. */
static void a_column_gives_the_same_with_gaps_or_without(void **state)
{
    enum { HEIGHT = 700, TOP = 611, TALL = 37, POSITIONS = HEIGHT - TALL + 1, MATCHES = 5 };
    anyn_options options = test_options();
    anyn_image wide = image_of(2, HEIGHT, ANYN_U8, 1, -1);
    uint8_t packed[HEIGHT];
    for (size_t y = 0; y < HEIGHT; y++)
        packed[y] = ((const uint8_t *)wide.data)[2 * y];
    anyn_image columns[] = {part_of(wide, 0, 0, 1, HEIGHT), {packed, 1, HEIGHT, 0, ANYN_U8, 1, 0}};
    anyn_image samples[] = {part_of(wide, 0, TOP, 1, TALL), part_of(columns[1], 0, TOP, 1, TALL)};
    anyn_match matches[4][MATCHES];
    uint64_t maps[4][POSITIONS];
    anyn_found found;
    for (int i = 0; i < 4; i++) {
        const anyn_image *sample = &samples[i % 2];
        const anyn_image *image = &columns[i / 2];
        assert_ok(anyn_find(sample, image, NULL, matches[i], MATCHES, &found, &options));
        assert_ok(anyn_find_map(sample, image, ANYN_SAD, maps[i], ANYN_U64, &found, &options));
        assert_int_equal(found.count, POSITIONS);
        assert_true(matches[i][0].x == 0 && matches[i][0].y == TOP && maps[i][TOP] == 0);
        assert_memory_equal(matches[i], matches[0], sizeof *matches);
        assert_memory_equal(maps[i], maps[0], sizeof *maps);
    }
    free((void *)wide.data);
}

/* The devices choose their own folds for these. A long sample has room for only a few matches. */
static void copies_are_found_in_thin_images(void **state)
{
    enum { LENGTH = 60011, PLACE = 41234, WANTED = 3 };
    static const uint64_t shapes[][3] = {{1, 1, 9001}, {2, 1, 9001}, {3, 3, 40}, {7, 4, 9001}};
    anyn_options options = test_options();
    for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++) {
        uint64_t breadth = shapes[i / 2][0];
        uint64_t thick = shapes[i / 2][1];
        uint64_t along = shapes[i / 2][2];
        bool is_upright = i % 2;
        anyn_image image = is_upright ? image_of(breadth, LENGTH, ANYN_U8, 1, -1)
                                      : image_of(LENGTH, breadth, ANYN_U8, 1, -1);
        uint64_t x = is_upright ? breadth - thick : PLACE;
        uint64_t y = is_upright ? PLACE : breadth - thick;
        anyn_image sample =
            part_of(image, x, y, is_upright ? thick : along, is_upright ? along : thick);
        anyn_match matches[WANTED];
        anyn_found found;
        assert_ok(anyn_find(&sample, &image, &(anyn_search){.metric = ANYN_NCC}, matches, WANTED,
                            &found, &options));
        assert_int_equal(found.count, WANTED);
        assert_true(matches[0].x == x && matches[0].y == y && matches[0].score.f == 1);
        assert_true(matches[0].percent_equal == 100 && matches[1].score.f < 0.9);
        free((void *)image.data);
    }
}

/* White on white has the largest products, and so the largest errors in a transform. */
static void the_largest_sums_are_exact(void **state)
{
    enum { WIDTH = 2300, HEIGHT = LARGE_HEIGHT, VALUES = WIDTH * HEIGHT * 4 };
    anyn_options options = test_options();
    for (anyn_dtype dtype = ANYN_U8; dtype <= ANYN_U16; dtype++) {
        uint64_t level = dtype == ANYN_U8 ? UINT8_MAX : UINT16_MAX;
        anyn_image white = image_of(WIDTH + 2, HEIGHT + 1, dtype, 4, 255);
        anyn_image black = image_of(WIDTH, HEIGHT, dtype, 4, 0);
        assert_int_equal(best_match(black, white, ANYN_SAD, &options).score.u, VALUES * level);
        assert_int_equal(best_match(black, white, ANYN_SSD, &options).score.u,
                         VALUES * level * level);
        anyn_image most = part_of(white, 0, 0, WIDTH, HEIGHT);
        assert_int_equal(best_match(most, white, ANYN_EQUAL, &options).score.u, VALUES / 4);

        uint64_t side = on_gpu() ? 1500 : 500;
        uint64_t positions = (side + 1) * (side + 1);
        anyn_image image = image_of(2 * side, 2 * side - 100, dtype, 4, 255);
        anyn_image sample = part_of(image, 0, 0, side, side - 100);
        uint64_t *scores = allocate(positions * sizeof *scores);
        assert_ok(
            anyn_find_map(&sample, &image, ANYN_SSD, scores, ANYN_U64, &(anyn_found){0}, &options));
        for (size_t i = 0; i < positions; i++)
            assert_int_equal(scores[i], 0);
        free(scores);
        free((void *)image.data);
        free((void *)white.data);
        free((void *)black.data);
    }
}

static void the_rounding_mode_changes_nothing(void **state)
{
    anyn_options options = test_options();
    anyn_image image = image_of(600, 400, ANYN_U16, 1, -1);
    anyn_image sample = image_of(31, 17, ANYN_U16, 1, -1);
    size_t bytes = 570 * 384 * sizeof(double);
    double *maps[2] = {allocate(bytes), allocate(bytes)};
    for (int is_upward = 1; is_upward >= 0; is_upward--) {
        fesetround(is_upward ? FE_UPWARD : FE_TONEAREST);
        assert_ok(anyn_find_map(&sample, &image, ANYN_NCC, maps[is_upward], ANYN_F64,
                                &(anyn_found){0}, &options));
    }
    assert_memory_equal(maps[0], maps[1], bytes);
    free(maps[0]);
    free(maps[1]);
    free((void *)image.data);
    free((void *)sample.data);
}

static int cancel(double done, void *calls)
{
    assert_true(done >= 0 && done <= 1);
    return ++*(int *)calls;
}

static void progress_can_cancel(void **state)
{
    anyn_options options = test_options();
    anyn_image image = image_of(500, 400, ANYN_U8, 1, -1);
    anyn_image sample = image_of(40, 40, ANYN_U8, 1, -1);
    anyn_match match;
    for (anyn_metric metric = ANYN_SSD; metric <= ANYN_NCC; metric++) {
        int calls = 0;
        options.progress = cancel;
        options.progress_context = &calls;
        options.threads = 1;
        assert_refusal(anyn_find(&sample, &image, &(anyn_search){.metric = metric}, &match, 1,
                                 &(anyn_found){0}, &options),
                       ANYN_CANCELLED, "cancelled");
        assert_int_equal(calls, 1);
    }
    free((void *)image.data);
    free((void *)sample.data);
}

/* ---- Refusals ------------------------------------------------------------------------------ */

static const uint8_t zeros[64];
static const anyn_image small = {zeros, 2, 2, 0, ANYN_U8, 1, false};
static const anyn_image large = {zeros, 4, 4, 0, ANYN_U8, 1, false};

static void expect_refused(anyn_image sample, anyn_image image, const char *cause,
                           const anyn_options *options)
{
    anyn_match match = {.x = 7};
    anyn_found found = {.count = 7};
    uint64_t scores[16] = {7};
    assert_refusal(anyn_find(&sample, &image, NULL, &match, 1, &found, options), ANYN_INVALID,
                   cause);
    assert_refusal(anyn_find_map(&sample, &image, ANYN_SAD, scores, ANYN_U64, &found, options),
                   ANYN_INVALID, cause);
    assert_true(match.x == 7 && found.count == 7 && scores[0] == 7);
}

static void bad_images_are_refused(void **state)
{
    anyn_options options = test_options();
    const struct {
        anyn_image sample;
        const char *cause;
    } cases[] = {
        {{zeros, 5, 1, 0, ANYN_U8, 1, false}, "larger than the image"},
        {{zeros, 1, 5, 0, ANYN_U8, 1, false}, "larger than the image"},
        {{zeros, 0, 2, 0, ANYN_U8, 1, false}, "empty"},
        {{zeros, 2, 2, 0, ANYN_U8, 2, true}, "transparent"},
        {{zeros, 2, 2, 0, ANYN_F32, 1, false}, "float"},
        {{zeros, 2, 2, 0, ANYN_I8, 1, false}, "u8 or u16"},
        {{zeros, 2, 2, 0, ANYN_U16, 1, false}, "the image is u8"},
        {{zeros, 2, 2, 0, ANYN_U8, 3, false}, "3 channels"},
        {{zeros, 2, 2, 0, ANYN_U8, 5, false}, "1 to 4"},
        {{zeros, 2, 2, 0, ANYN_U8, 1, true}, "only channel is alpha"},
        {{zeros, 2, 2, -1, ANYN_U8, 1, false}, "pitch"},
        {{NULL, 2, 2, 0, ANYN_U8, 1, false}, "NULL"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refused(cases[i].sample, large, cases[i].cause, &options);
    anyn_image huge = {zeros, 1 << 16, 1 << 15, 0, ANYN_U8, 1, false};
    expect_refused(huge, huge, "2^31", &options);
}

static void bad_arguments_are_refused(void **state)
{
    anyn_match match;
    anyn_found found;
    uint64_t scores[10];
    anyn_search not_a_number = {ANYN_NCC, true, {.f = NAN}, {0}};
    assert_refusal(anyn_find(NULL, &large, NULL, &match, 1, &found, NULL), ANYN_INVALID, "sample");
    assert_refusal(anyn_find(&small, &large, NULL, NULL, 1, &found, NULL), ANYN_INVALID, "matches");
    assert_refusal(anyn_find(&small, &large, NULL, &match, 1, NULL, NULL), ANYN_INVALID, "found");
    assert_refusal(anyn_find(&small, &large, &not_a_number, &match, 1, &found, NULL), ANYN_INVALID,
                   "NaN");
    assert_refusal(anyn_find(&small, &large, &(anyn_search){.metric = 4}, &match, 1, &found, NULL),
                   ANYN_INVALID, "no metric");
    assert_refusal(anyn_find_map(&small, &large, ANYN_NCC, scores, ANYN_U64, &found, NULL),
                   ANYN_INVALID, "f64 or f32");
    assert_refusal(anyn_find_map(&small, &large, ANYN_SSD, scores, ANYN_U16, &found, NULL),
                   ANYN_INVALID, "u64");
    assert_refusal(
        anyn_find_map(&small, &large, ANYN_SSD, (char *)scores + 1, ANYN_U32, &found, NULL),
        ANYN_INVALID, "aligned");
    anyn_image inside = {scores, 4, 4, 0, ANYN_U8, 1, false};
    assert_refusal(anyn_find_map(&small, &inside, ANYN_SSD, scores, ANYN_U32, &found, NULL),
                   ANYN_INVALID, "overlaps");
}

int main(int argc, char **argv)
{
    setenv("ANYN_THREADS", "3", 0);
    const struct CMUnitTest tests[] = {
        ON_EACH_DEVICE(the_rounding_mode_changes_nothing), /* first, for the pool to inherit it */
        ON_EACH_DEVICE(white_is_found_in_white_at_the_origin),
        ON_EACH_DEVICE(copies_are_exact_in_the_first_and_last_positions),
        ON_EACH_DEVICE(a_column_gives_the_same_with_gaps_or_without),
        ON_EACH_DEVICE(copies_are_found_in_thin_images),
        ON_EACH_DEVICE(the_largest_sums_are_exact),
        ON_EACH_DEVICE(progress_can_cancel),
        ON_EACH_DEVICE(bad_images_are_refused),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
