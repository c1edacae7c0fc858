/* Plans searches that are too large to run in a test. Planning needs no GPU. */
#include "find/gpu_search.h"
#include "testing.h"

/* Returns whether it is by transforms. */
static bool check_plan(anyn_image sample, uint64_t margin)
{
    const struct kernel h100 = {.multiprocessors = 132, .capability = 90};
    struct find_job job = {.sample = sample,
                           .image = sample,
                           .metric = ANYN_NCC,
                           .across = margin + 1,
                           .down = margin + 1,
                           .capacity = 1};
    job.image.width += margin;
    job.image.height += margin;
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

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_largest_samples_have_exact_transforms)};
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
