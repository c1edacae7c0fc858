/* Launches the gather kernels. */
#include "cuda/kernels.h"
#include "views/gather.h"
#include "views/gather_kernel.h"
#include "views/words.h"
#include "warm_up.h"

extern const char gather_fatbin[];

static anyn_status find_kernel(const struct kernel **kernel, const struct visit *visit, bool across)
{
    static struct module module = {gather_fatbin, NULL};
    static struct kernel_cache caches[2];
    return kernel_find(kernel, visit, &caches[across], &module,
                       across ? "gather_across" : "gather_along", GATHER_THREADS);
}

static void describe_words(struct gather_launch *launch, const struct view *view)
{
    struct view words;
    launch->word_bytes = widest_word(view);
    cut_into_words(&words, view, launch->word_bytes);
    launch->count = words.count;
    launch->axes = words.axes;
    for (int axis = 0; axis < words.axes; axis++) {
        launch->shape[axis] = words.shape[axis];
        launch->strides[axis] = words.strides[axis];
    }
}

static bool turning_pays(const struct gather_launch *launch, const struct view *view)
{
    enum { FEWEST_WORDS = 256 };
    uint32_t last = launch->axes - 1;
    uint32_t rows = nearest_axis(view);
    return launch->axes == (uint32_t)view->axes && rows != last &&
           launch->word_bytes == (uint32_t)size_of(view->dtype) &&
           launch->shape[rows] * launch->shape[last] >= FEWEST_WORDS;
}

/* These two return the number of tiles. */

static unsigned plan_along(struct gather_launch *launch)
{
    for (uint32_t axis = 0; axis < launch->axes; axis++)
        launch->divisors[axis] = divisor_of(launch->shape[axis]);
    return tiles_along(launch->count, gather_tile_bits(launch->word_bytes));
}

/* A tile is square, unless one side of the plane is too short to fill that. */
static unsigned plan_across(struct gather_launch *launch, uint32_t row_axis)
{
    uint32_t bits = gather_tile_bits(launch->word_bytes);
    uint32_t rows_fit = highest_bit(launch->shape[row_axis] - 1) + 1;
    uint32_t columns_fit = highest_bit(launch->shape[launch->axes - 1] - 1) + 1;
    unsigned tiles = 1;
    launch->row_axis = row_axis;
    launch->row_bits = min_u64(rows_fit, bits - min_u64(columns_fit, bits - bits / 2));
    for (uint32_t axis = 0; axis < launch->axes; axis++) {
        uint32_t across = tiles_along(launch->shape[axis], tile_bits_on(launch, axis));
        launch->divisors[axis] = divisor_of(across);
        tiles *= across;
    }
    return tiles;
}

static anyn_status launch_gather(void *to, const struct view *view, struct memory memory,
                                 const struct visit *visit)
{
    const struct kernel *kernel;
    void *from;
    memory.data = view->data;
    TRY(visit_reach(&from, visit, &memory, "the view's data"));
    struct gather_launch launch = {.from = from, .to = to};
    describe_words(&launch, view);
    bool turns = turning_pays(&launch, view);
    unsigned tiles = turns ? plan_across(&launch, nearest_axis(view)) : plan_along(&launch);
    TRY(find_kernel(&kernel, visit, turns));
    return kernel_launch(kernel, visit, tiles, &launch);
}

anyn_status gather_on_gpu(void *to, const struct view *view, const struct placement *placement,
                          int array)
{
    struct visit visit;
    TRY(visit_begin_blocking(&visit, placement->gpu, placement->stream));
    return visit_end(&visit, launch_gather(to, view, placement->memories[array], &visit));
}

anyn_status gather_load(const struct visit *visit)
{
    const struct kernel *kernel;
    TRY(find_kernel(&kernel, visit, false));
    return find_kernel(&kernel, visit, true);
}
