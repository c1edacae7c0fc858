/* Plans searches that are too large to run in a test. Planning needs no GPU. */
#include "find/gpu_search.h"
#include "testing.h"

static const struct kernel h100 = {.multiprocessors = 132, .capability = 90};

static struct find_job job_for(anyn_image sample, uint64_t width, uint64_t height)
{
    struct find_job job = {.sample = sample,
                           .image = sample,
                           .metric = ANYN_NCC,
                           .across = width - sample.width + 1,
                           .down = height - sample.height + 1,
                           .capacity = 2};
    job.image.width = width;
    job.image.height = height;
    return job;
}

/* Returns whether it is by transforms. */
static bool check_plan(anyn_image sample, uint64_t margin)
{
    struct find_job job = job_for(sample, sample.width + margin, sample.height + margin);
    struct gpu_search search = {.job = &job, .any = &h100};
    search_arrange(&search, NULL);
    const struct gpu_transforms *t = &search.transforms;
    if (!isfinite(t->cycles))
        return false;

    /* The bound of transforms.h, on the sum of the products of the norms. */
    double norms = sqrt((double)t->across.length * t->down.length) *
                   sqrt((double)t->across.piece * t->down.piece) *
                   (double)highest_sum(ANYN_SAD, &sample, 1);
    assert_true(ldexp(norms, exact_digits(PAIRED, &sample, t->across, t->down).bits) <= 0x1p43);
    return true;
}

static void the_largest_samples_have_exact_transforms(void **state)
{
    static const uint64_t sizes[][2] = {{4000, 4000},   {8000, 4000}, {8192, 4096},
                                        {23000, 23000}, {1 << 28, 1}, {1, 1 << 28}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for (unsigned kind = 0; kind < 16; kind++) {
            anyn_image sample = {.width = sizes[i][0],
                                 .height = sizes[i][1],
                                 .channels = 1 + kind % 4,
                                 .dtype = kind & 4 ? ANYN_U16 : ANYN_U8,
                                 .has_alpha = kind & 8 && kind % 4 != 0};
            check_plan(sample, 0);
            if (min_u64(sample.width, sample.height) > 1)
                assert_true(check_plan(sample, 2000));
        }
    }
}

/* By the plan's own model. It checks the memory too. */
static double cycles_for(uint64_t width, uint64_t height, uint64_t sample_width,
                         uint64_t sample_height)
{
    anyn_image sample = {
        .width = sample_width, .height = sample_height, .dtype = ANYN_U8, .channels = 1};
    struct find_job job = job_for(sample, width, height);
    struct gpu_search search = {.job = &job, .any = &h100};
    assert_in_range(search_arrange(&search, NULL), 0, 48 * width * height + (512 << 20));
    return fmin(direct_cycles(&search.scene, &h100, search.tiles), search.transforms.cycles);
}

/* A fold takes up to twice the pixels, and three correlations for one. */
static void a_thin_image_costs_about_as_a_square_one(void **state)
{
    enum { SIDE = 4000, PIXELS = SIDE * SIDE, MOST_FACTOR = 10 };
    static const uint64_t breadths[] = {1, 2, 3, 7, 40};
    for (size_t i = 0; i < COUNT_OF(breadths); i++) {
        uint64_t breadth = breadths[i];
        uint64_t thick = (breadth + 1) / 2;
        for (uint64_t along = 9; along < PIXELS / breadth / 4; along *= 7) {
            uint64_t side = (uint64_t)sqrt((double)(along * thick));
            double most = MOST_FACTOR * cycles_for(SIDE, SIDE, side, side);
            assert_true(cycles_for(PIXELS / breadth, breadth, along, thick) < most);
            assert_true(cycles_for(breadth, PIXELS / breadth, thick, along) < most);
        }
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_largest_samples_have_exact_transforms),
                                       cmocka_unit_test(a_thin_image_costs_about_as_a_square_one)};
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
