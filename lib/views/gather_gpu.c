/* Launches the gather kernels. */
#include "cuda/kernels.h"
#include "views/gather.h"
#include "views/gather_kernel.h"
#include "views/words.h"
#include "warm_up.h"

extern const char gather_fatbin[];

enum way { ALONG, ROWS, ACROSS, WAYS };

static anyn_status find_kernel(const struct kernel **kernel, const struct visit *visit,
                               enum way way)
{
    static const char *const names[WAYS] = {"gather_along", "gather_rows", "gather_across"};
    static struct module module = {gather_fatbin, NULL};
    static struct kernel_cache caches[WAYS];
    return kernel_find(kernel, visit, &caches[way], &module, names[way], GATHER_THREADS);
}

/* The rows are no whole words, but are long enough to be loaded as vectors. Rows that repeat would
 * often be near the ends of their span, where vectors cannot be. */
static bool has_ragged_rows(const struct view *view)
{
    return widest_word(view) < sizeof(uint32_t) && run_bytes(view) >= VECTOR_BYTES &&
           view_span(view).bytes > view->count * size_of(view->dtype);
}

static void describe_words(struct gather_launch *launch, const struct view *view,
                           unsigned word_bytes)
{
    struct view words;
    launch->word_bytes = word_bytes;
    cut_into_words(&words, view, word_bytes);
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

static uint32_t tiles_on(const struct gather_launch *launch, uint32_t axis)
{
    return tiles_along(launch->shape[axis], tile_bits_on(launch, axis));
}

/* These three return the number of tiles. */

static unsigned plan_along(struct gather_launch *launch)
{
    for (uint32_t axis = 0; axis < launch->axes; axis++)
        launch->divisors[axis] = divisor_of(launch->shape[axis]);
    return tiles_along(launch->count, gather_tile_bits(launch->word_bytes));
}

static unsigned plan_rows(struct gather_launch *launch, const struct view *view)
{
    enum { SKEW_BYTES = 3 }; /* that load_skewed may read to either side */
    struct array_bytes span = view_span(view);
    plan_along(launch);
    launch->lowest = launch->from - (view->data - (const char *)span.data) + SKEW_BYTES;
    launch->reach = span.bytes - VECTOR_BYTES - 2 * SKEW_BYTES;
    return divide_up(launch->count, GATHER_THREADS * ROW_THREAD_VECTORS * VECTOR_BYTES);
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
    for (uint32_t axis = launch->axes, pitch = 1; axis-- != 0; pitch *= launch->shape[axis]) {
        launch->divisors[axis] = divisor_of(tiles_on(launch, axis));
        launch->pitches[axis] = pitch;
        tiles *= tiles_on(launch, axis);
    }
    /* A tile shares sectors with both neighbours, which should come while those are cached. */
    launch->rows_go_first = tiles_on(launch, row_axis) < tiles_on(launch, launch->axes - 1);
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
    bool is_ragged = has_ragged_rows(view);
    describe_words(&launch, view, is_ragged ? 1 : widest_word(view));
    enum way way = is_ragged ? ROWS : turning_pays(&launch, view) ? ACROSS : ALONG;
    unsigned tiles = way == ROWS     ? plan_rows(&launch, view)
                     : way == ACROSS ? plan_across(&launch, nearest_axis(view))
                                     : plan_along(&launch);
    TRY(find_kernel(&kernel, visit, way));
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
    for (enum way way = ALONG; way < WAYS; way++)
        TRY(find_kernel(&kernel, visit, way));
    return ANYN_OK;
}
