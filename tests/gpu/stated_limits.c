/* The limits in docs/library.md that only a GPU reaches in good time: at each, and one past it. */
#include "places.h"
#include "runtime_support.h"
#include "virtual_memory.h"

#include <pthread.h>

static const uint64_t gib = 1ULL << 30;
static const uint64_t tib = 1ULL << 40;

/* A TiB of the byte 200, in which each test may change the last GiB for a while; and a GiB more. */
static uint8_t *vast_array(void)
{
    static uint8_t *start;
    if (!start) {
        need_device_bytes(2 * gib);
        start = map_pieces(tib / gib + 1, gib);
    }
    assert_ok(anyn_fill(start, &(uint8_t){200}, gib, ANYN_U8, NULL));
    assert_ok(anyn_fill(start + tib, &(uint8_t){200}, gib, ANYN_U8, NULL));
    return start + gib;
}

static void set_byte(uint8_t *place, uint8_t value)
{
    assert_ok(anyn_copy(place, &value, 1));
}

static void a_tib_is_reduced_in_one_kernel(void **state)
{
    uint8_t *x = vast_array();
    anyn_result *result = allocate_in(IN_PINNED, sizeof *result);
    anyn_workspace *workspace;
    set_byte(x + tib - 1, 201);
    assert_ok(anyn_workspace_create(&workspace, ANYN_GPU(0)));
    assert_refusal(anyn_reduce_async(x - 1, tib + 1, ANYN_U8, ANYN_SUM, result, workspace, NULL),
                   ANYN_INVALID, "1 TiB");
    assert_ok(anyn_reduce_async(x, tib, ANYN_U8, ANYN_STATS, result, workspace, NULL));
    assert_ok(anyn_synchronize(ANYN_GPU(0), NULL));
    assert_int_equal(result->argmax, tib - 1);
    assert_int_equal(result->sum_integer.low, 200 * tib + 1);
    assert_true(result->variance == 0x1p-40 - 0x1p-80);

    /* The bytes are also the float -0x1.91919p18. */
    set_byte(x + tib - 1, 200);
    assert_ok(anyn_reduce_async(x, tib / 4, ANYN_F32, ANYN_STATS, result, workspace, NULL));
    assert_ok(anyn_synchronize(ANYN_GPU(0), NULL));
    assert_true(result->sum == -0x1.91919p56 && result->variance == 0);

    assert_ok(anyn_reduce(x - 1, tib + 1, ANYN_U8, ANYN_SUM, result, NULL));
    assert_int_equal(result->sum_integer.low, 200 * (tib + 1));
    assert_ok(anyn_workspace_destroy(workspace));
    assert_ok(anyn_free(result));
}

/* As i8, each byte of the reference is -56, so every pair differs. */
static void two_to_the_38_pairs_are_compared_in_one_kernel(void **state)
{
    const uint64_t pairs = 1ULL << 38;
    uint8_t *end = vast_array() + tib;
    uint8_t *b = end - tib;
    anyn_report *report = allocate_in(IN_PINNED, sizeof *report);
    anyn_workspace *workspace;
    anyn_comparison how = {.a_dtype = ANYN_U8, .b_dtype = ANYN_I8};
    set_byte(end - 1, 201);
    assert_ok(anyn_workspace_create(&workspace, ANYN_GPU(0)));
    assert_refusal(anyn_compare_async(b, b, pairs + 1, &how, report, workspace, NULL), ANYN_INVALID,
                   "2^38 pairs");
    assert_ok(anyn_compare_async(end - pairs, b, pairs, &how, report, workspace, NULL));
    assert_ok(anyn_synchronize(ANYN_GPU(0), NULL));
    assert_int_equal(report->mismatches, pairs);
    assert_int_equal(report->max_abs.at.index, pairs - 1);
    assert_true(report->rmse > 256 && report->rmse < 256 + 0x1p-37);

    how.b_dtype = ANYN_U8;
    assert_ok(anyn_compare(end - pairs - 1, b, pairs + 1, &how, report, NULL));
    assert_true(report->mismatches == 1 && report->first.index == pairs);
    assert_ok(anyn_workspace_destroy(workspace));
    assert_ok(anyn_free(report));
}

static anyn_image gray(const uint8_t *end, uint64_t width, uint64_t height)
{
    return (anyn_image){end - width * height, width, height, .dtype = ANYN_U8, .channels = 1};
}

static void the_largest_image_is_searched(void **state)
{
    const uint64_t side = 1 << 18;
    uint8_t *end = vast_array() + tib;
    anyn_image sample = gray((uint8_t[]){200, 200, 200, 7} + 4, 2, 2);
    anyn_image image = gray(end, side, side + 1);
    anyn_match match;
    anyn_found found;
    set_byte(end - 1, 9);
    assert_refusal(anyn_find(&sample, &image, NULL, &match, 1, &found, NULL), ANYN_INVALID, "2^36");
    image = gray(end, side, side);
    need_device_bytes(side * side + gib);
    assert_ok(anyn_find(&sample, &image, NULL, &match, 1, &found, NULL));
    assert_true(match.x == side - 2 && match.y == side - 2 && match.score.u == 4);
}

/* It is folded, into a map of over 2^32 positions. */
static void a_thin_image_is_searched_to_its_end(void **state)
{
    enum { WIDTH = 1500000000, HEIGHT = 3, SAMPLE = 16, LEFT = WIDTH - 100 };
    const uint64_t pixels = (uint64_t)WIDTH * HEIGHT;
    uint8_t zeros[SAMPLE] = {0};
    uint8_t *start;
    anyn_match match;
    anyn_found found;
    need_device_bytes(10 * pixels);
    assert_ok(anyn_alloc((void **)&start, pixels, ANYN_GPU(0)));
    assert_ok(anyn_fill(start, &(uint8_t){200}, pixels, ANYN_U8, NULL));
    assert_ok(anyn_copy(start + pixels - WIDTH + LEFT, zeros, SAMPLE));
    anyn_image sample = gray(zeros + SAMPLE, SAMPLE, 1);
    anyn_image image = gray(start + pixels, WIDTH, HEIGHT);
    assert_ok(anyn_find(&sample, &image, NULL, &match, 1, &found, NULL));
    assert_true(match.x == LEFT && match.y == HEIGHT - 1 && match.score.u == 0);
    assert_ok(anyn_free(start));
}

static void the_largest_sample_is_scored(void **state)
{
    const uint64_t width = 1 << 16;
    const uint64_t height = (1 << 15) - 1;
    uint8_t *end = vast_array() + tib;
    anyn_image sample = gray(end - gib, width, height + 1);
    anyn_image image = gray(end, width, height + 1);
    anyn_match match;
    anyn_found found;
    assert_refusal(anyn_find(&sample, &image, NULL, &match, 1, &found, NULL), ANYN_INVALID, "2^31");
    sample.height = height;
    need_device_bytes(10 * width * height);
    assert_ok(anyn_fill(end - gib, &(uint8_t){0}, gib, ANYN_U8, NULL));
    assert_ok(anyn_find(&sample, &image, NULL, &match, 1, &found, NULL));
    assert_int_equal(match.y, 0);
    assert_int_equal(match.score.u, (gib - width) * 200 * 200);
}

static int note_free_bytes(double done, void *least)
{
    size_t now = free_device_bytes();
    *(size_t *)least = now < *(size_t *)least ? now : *(size_t *)least;
    return done > 0.01;
}

static void the_highest_count_takes_under_a_gb(void **state)
{
    anyn_primes found;
    assert_ok(anyn_warm_up(ANYN_GPU(0)));
    size_t before = free_device_bytes();
    size_t least = before;
    anyn_options options = {
        .device = ANYN_GPU(0), .progress = note_free_bytes, .progress_context = &least};
    assert_status(anyn_primes_count(0, UINT64_MAX, &found, &options), ANYN_CANCELLED);
    assert_in_range(before - least, 1, 1000000000);
}

enum { CALLERS = 80 };
static pthread_barrier_t all_ready;

static void *sum_a_gib(void *x)
{
    uint64_t sum = 0;
    pthread_barrier_wait(&all_ready);
    return anyn_sum((uint8_t *)x, gib, &sum) == ANYN_OK && sum == 200 * gib ? x : NULL;
}

static void callers_past_32_wait_their_turn(void **state)
{
    uint8_t *x = vast_array();
    pthread_t threads[CALLERS];
    pthread_barrier_init(&all_ready, NULL, CALLERS);
    for (int i = 0; i < CALLERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, sum_a_gib, x + i), 0);
    int right = 0;
    for (int i = 0; i < CALLERS; i++) {
        void *answer;
        pthread_join(threads[i], &answer);
        right += answer == x + i;
    }
    assert_int_equal(right, CALLERS);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ON_GPU(the_highest_count_takes_under_a_gb),
        ON_GPU(callers_past_32_wait_their_turn),
        ON_GPU(a_tib_is_reduced_in_one_kernel),
        ON_GPU(two_to_the_38_pairs_are_compared_in_one_kernel),
        ON_GPU(the_largest_sample_is_scored),
        ON_GPU(a_thin_image_is_searched_to_its_end),
        ON_GPU(the_largest_image_is_searched),
    };
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
