/* The sizes of the transforms on a GPU, by a rough model. Every plan gives the same results. */
#include "find/gpu_search.h"

enum {
    SHORTEST = BLOCK_POINTS / MOST_LINES, /* line, in points */
    /* The memory that they take, if the search is too large for it to be kept between calls. */
    LEAST_KEPT_ROOM = 96 << 20,
    ALLOCATED_ROOM = 512 << 20,
    /* Of the card's: for any plan; for each launch; and to allocate memory and free it. */
    LEAST_CYCLES = 130000,
    LAUNCH_CYCLES = 11000,
    ALLOCATION_CYCLES = 700000,
};

static struct forcing {
    uint32_t width, height;
    size_t room;
} forced;

void find_force_transforms(uint32_t width, uint32_t height, size_t room)
{
    forced = (struct forcing){width, height, room};
}

/* ---- Memory -------------------------------------------------------------------------------- */

static unsigned sample_planes(const struct scene *scene)
{
    return colours_of(&scene->sample) + (correlations_in(scene) != 1);
}

void take_for_transforms(struct gpu_transforms *t, const struct scene *scene, struct arena *arena)
{
    if (t->band_lines == 0)
        return;
    size_t row = t->across.length * sizeof(double);
    size_t block = row * t->down.length;
    size_t tile_column = (size_t)scene->tiles_across * sum_bytes(scene);
    uint32_t rows = band_rows(t, scene);
    size_t image_rows =
        (size_t)colours_of(&scene->image) * t->batch_blocks * whole_lines(rows + t->down.piece - 1);
    size_t sample_rows = (size_t)sample_planes(scene) * whole_lines(t->down.piece);
    t->twiddles = arena_take(arena, AXES * sizeof *t->twiddles);
    t->transformed = arena_take(arena, max_u64(image_rows, sample_rows) * row);
    t->spectra = arena_take(arena, sample_planes(scene) * block);
    t->correlated = arena_take(arena, row * line_rows(t, scene) * t->batch_blocks * t->band_lines);
    t->correlations.rows = rows;
    t->correlations.sums =
        arena_take(arena, tile_column * TILE_WIDTH * rows * correlations_in(scene));
    size_t edges = tile_column * edge_rows(scene) * (terms_of(scene->metric) - 1);
    t->correlations.edges.lefts = arena_take(arena, edges * TILE_HEIGHT);
    t->correlations.edges.tops = arena_take(arena, edges * TILE_WIDTH);
}

static size_t bytes_for(struct gpu_transforms *t, const struct scene *scene)
{
    struct arena arena = {NULL, 0};
    take_for_transforms(t, scene, &arena);
    return arena.used;
}

/* Lowers a count, of which the memory is a multiple and some more, to an even share that fits. */
static void fit(uint32_t *count, uint32_t total, struct gpu_transforms *t,
                const struct scene *scene, size_t room)
{
    uint32_t shares = 1;
    for (*count = total; *count > 1 && bytes_for(t, scene) > room;) {
        shares += 1 + shares / 8;
        *count = divide_up(total, shares);
    }
}

/* ---- Time ---------------------------------------------------------------------------------- */

/* A multiprocessor's, for the 36 operations a point of a transform by one block of threads. Most
 * cards take 2 of f64 a cycle. */
static double arithmetic_cycles(const struct kernel *any)
{
    unsigned capability = any->capability;
    bool is_fast = capability % 10 == 0 && capability <= 100;
    return 36.0 * BLOCK_POINTS / (is_fast ? 32 : capability < 70 ? 4 : 2);
}

/* Where f64 is fast, the time is that of moving the points. Along rows they move in runs, which are
 * shorter the longer a column is, and the shorter a row. */
static double row_cycles(const struct gpu_transforms *t, const struct kernel *any)
{
    double height = (double)t->down.length / BLOCK_POINTS;
    return fmax(9000 * (1 + height * height + 128.0 / t->across.length), arithmetic_cycles(any));
}

static double column_cycles(const struct kernel *any)
{
    return fmax(6000, arithmetic_cycles(any));
}

static double cycles_for(const struct gpu_transforms *t, const struct scene *scene,
                         const struct kernel *any)
{
    enum { SCORING_CYCLES = 3000 }; /* for a tile */
    double lines = (double)divide_up(scene->down, t->down.step);
    double bands = ceil(lines / t->band_lines);
    double blocks = (double)divide_up(scene->across, t->across.step);
    double pieces = (double)(divide_up(scene->sample.width, t->across.piece) *
                             divide_up(scene->sample.height, t->down.piece));

    /* For one plane of a block, from the top of the map to its bottom. */
    double row = row_cycles(t, any) * t->across.length / (2 * BLOCK_POINTS);
    double line = column_cycles(any) * t->across.length / (2 * BLOCK_POINTS) * t->down.length;
    double there = (scene->down + bands * (t->down.piece - 1)) * row + lines * line;
    double back = lines * line + scene->down * row;

    double piece = (pieces > 1 ? bands : 1) * sample_planes(scene) * (t->down.piece * row + line);
    double launches = 2;
    for (enum term term = 0; term < correlations_in(scene); term++) {
        int digits = exact_digits(term, &scene->image, t->across, t->down).count;
        piece += digits * blocks * (planes_in(term, &scene->image) * there + back);
        launches += digits * bands * ceil(blocks / t->batch_blocks) * 3;
    }
    return (pieces * piece + (double)SCORING_CYCLES * tiles_in(scene)) / any->multiprocessors +
           (pieces * launches + bands + 2) * LAUNCH_CYCLES;
}

/* ---- The choice ---------------------------------------------------------------------------- */

/* A band is whole rows of tiles. */
static void consider(struct gpu_transforms *best, struct gpu_transforms t,
                     const struct scene *scene, const struct kernel *any, size_t room)
{
    if (t.down.step < scene->down)
        t.down.step -= t.down.step % TILE_HEIGHT;
    if (t.down.step == 0)
        return;
    t.batch_blocks = 1;
    fit(&t.band_lines, divide_up(scene->down, t.down.step), &t, scene, room);
    fit(&t.batch_blocks, divide_up(scene->across, t.across.step), &t, scene, room);
    t.cycles = cycles_for(&t, scene, any) + (bytes_for(&t, scene) > room) * ALLOCATION_CYCLES;
    if (t.cycles < best->cycles)
        *best = t;
}

static void consider_lengths(struct gpu_transforms *best, uint32_t width, uint32_t height,
                             const struct scene *scene, const struct kernel *any, size_t room)
{
    const anyn_image *sample = &scene->sample;
    for (int cuts_across = 0; cuts_across <= can_cut(width, sample->width); cuts_across++) {
        for (int cuts_down = 0; cuts_down <= can_cut(height, sample->height); cuts_down++) {
            struct gpu_transforms t = {
                .across = axis_of(width, sample->width, scene->across, cuts_across),
                .down = axis_of(height, sample->height, scene->down, cuts_down)};
            consider(best, t, scene, any, room);
        }
    }
}

/* That for which exact_digits still has a bit, even if a piece fills the block. */
static uint32_t largest_area(const struct scene *scene)
{
    bool is_deep = scene->sample.dtype == ANYN_U16 && colours_of(&scene->sample) > 2;
    return BLOCK_POINTS * BLOCK_POINTS * (is_deep ? 1 : 2);
}

/* Once a transform holds the image's side, a longer one gains nothing. */
static uint32_t longest_for(uint64_t side, uint32_t least, uint32_t most)
{
    return min_u64(max_u64(2 * side - 1, least), most);
}

struct gpu_transforms plan_transforms_on_gpu(const struct scene *scene, const struct kernel *any,
                                             size_t other_bytes)
{
    struct gpu_transforms best = {.cycles = INFINITY};
    if (!is_correlation(scene->metric))
        return best;
    if (forced.width != 0) {
        consider_lengths(&best, forced.width, forced.height, scene, any, forced.room);
        best.cycles = 0;
        return best;
    }
    double direct = direct_cycles(scene, any, tiles_in(scene));
    if (direct < LEAST_CYCLES)
        return best;
    size_t room = other_bytes + LEAST_KEPT_ROOM <= MOST_KEPT_BYTES ? MOST_KEPT_BYTES - other_bytes
                                                                   : ALLOCATED_ROOM;
    uint32_t widest = longest_for(scene->image.width, 2 * SHORTEST, 2 * BLOCK_POINTS);
    uint32_t tallest = longest_for(scene->image.height, SHORTEST, BLOCK_POINTS);
    for (uint32_t width = 2 * SHORTEST; width <= widest; width *= 2)
        for (uint32_t height = SHORTEST; height <= tallest && width * height <= largest_area(scene);
             height *= 2)
            consider_lengths(&best, width, height, scene, any, room);
    return best.cycles < direct ? best : (struct gpu_transforms){.cycles = INFINITY};
}
