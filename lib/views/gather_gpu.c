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

/* Returns the number of tiles, or 0 if turning them would not pay. */
static unsigned plan_across(struct gather_launch *launch, const struct view *view)
{
    enum { WARP_BITS = 5, FEWEST_WORDS = GATHER_TILE_WORDS / 8 };
    uint32_t last = launch->axes - 1;
    uint32_t rows = nearest_axis(view);
    if (launch->axes != (uint32_t)view->axes || rows == last ||
        launch->word_bytes != (uint32_t)size_of(view->dtype) ||
        launch->shape[rows] * launch->shape[last] < FEWEST_WORDS)
        return 0;
    /* A column is a warp long, unless one side of the plane is too short to fill such a tile. */
    int rows_fit = highest_bit(launch->shape[rows] - 1) + 1;
    int columns_fit = highest_bit(launch->shape[last] - 1) + 1;
    int wanted = GATHER_TILE_BITS - (int)min_u64(columns_fit, GATHER_TILE_BITS - WARP_BITS);
    launch->row_axis = rows;
    launch->row_bits = min_u64(rows_fit, wanted);
    return launch->count / launch->shape[rows] / launch->shape[last] *
           tiles_along(launch->shape[rows], launch->row_bits) *
           tiles_along(launch->shape[last], GATHER_TILE_BITS - launch->row_bits);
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
    unsigned tiles = plan_across(&launch, view);
    TRY(find_kernel(&kernel, visit, tiles != 0));
    return kernel_launch(kernel, visit,
                         tiles != 0 ? tiles : tiles_along(launch.count, GATHER_TILE_BITS), &launch);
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
