/* How large each part of a search on the GPU is, and what it costs. */
#include "find/fold_plan.h"
#include "find/gpu_search.h"

enum {
    /* Sharing a tile costs each block its atomics, so it must have this much else to do. */
    LEAST_PART_CYCLES = 2000,
    /* With more tiles than this, a launch fills the largest card unshared. */
    MOST_POOLED_TILES = 256,
    /* Bounds and the rounds that follow them take 60 us, and a tile has its fixed cost besides. */
    CYCLES_WORTH_BOUNDING = 190000,
    /* Several matches with no threshold seldom leave out many tiles, and take more rounds. */
    CYCLES_WORTH_BOUNDING_MANY = 6 * CYCLES_WORTH_BOUNDING,
    /* Hopper's kernel is 1.5 times as fast, but its sums make a trip through memory. */
    TILE_CYCLES_WORTH_HOPPER = 10000,
    MOST_CORRELATED_BYTES = 128 << 20,
    /* More patches a side give little tighter bounds. A patch's sum must fit 32 bits. */
    PATCHES_A_SIDE = 5,
    MOST_PATCHES_A_SIDE = 7,
    MOST_PATCH_CELLS = 64,
    /* What kernels may read past the last plane: beyond their tiles' columns, and a patch's rows.
     */
    SPARE_COLUMNS = 8,
    SPARE_WORDS = 2 * MOST_PATCH_CELLS * CELL,
};

unsigned sum_bytes(const struct scene *scene)
{
    bool fits = highest_sum(scene->metric, &scene->sample, area_of(&scene->sample)) <= UINT32_MAX;
    return scene->metric == ANYN_EQUAL || (fits && scene->sample.dtype == ANYN_U8) ? 4 : 8;
}

/* The times that each word of the overlay meets a plane of the image. */
static uint64_t passes_of(const struct scene *scene)
{
    const struct planes *planes = &scene->planes;
    uint64_t passes = (uint64_t)planes->values * value_bytes(&scene->sample);
    if (planes->squares == 0)
        return passes;
    return passes + planes->squares + (scene->metric == ANYN_NCC ? planes->values : 0);
}

uint64_t tile_cycles(const struct scene *scene, const struct kernel *any)
{
    enum { PLAIN = 36, GEFORCE_TENSOR_CORES = 8, HOPPER_TENSOR_CORES = 3, LEAST = 2000 };
    uint64_t columns = passes_of(scene) * scene->overlay.columns;
    unsigned line_rows = is_sliced(scene) ? CELL : 1;
    if (!is_correlation(scene->metric) || any->capability < 80)
        return LEAST + columns * divide_up(scene->sample.height, line_rows) * line_rows * PLAIN;
    return LEAST + columns * scene->overlay.rows *
                       (any->capability == 90 ? HOPPER_TENSOR_CORES : GEFORCE_TENSOR_CORES);
}

double direct_cycles(const struct scene *scene, const struct kernel *any, uint32_t tiles)
{
    /* Tensor cores wait for the sums around their products, and the more for those of 64 bits. */
    double slowdown = !is_correlation(scene->metric) ? 1 : sum_bytes(scene) == 4 ? 1.3 : 2;
    return slowdown * (double)tile_cycles(scene, any) * tiles / any->multiprocessors;
}

uint32_t most_parts(const struct gpu_search *search)
{
    return min_u64(tile_cycles(&search->scene, search->any) / LEAST_PART_CYCLES, UINT16_MAX);
}

/* ---- The scene ----------------------------------------------------------------------------- */

static unsigned planes_for_squares(const struct find_job *job)
{
    if (!is_correlation(job->metric) || !job->sample.has_alpha)
        return 0;
    return highest_bit(highest_sum(ANYN_SSD, &job->sample, 1)) / 8 + 1;
}

static struct scene scene_of(const struct find_job *job)
{
    struct planes planes = {.rows = divide_up(job->image.height, BAND_ROWS) * BAND_ROWS,
                            .columns = divide_up(job->image.width, CELL),
                            .values = colours_of(&job->image) * value_bytes(&job->image),
                            .squares = planes_for_squares(job)};
    uint32_t bands = divide_up(job->sample.height + CELL - 1, BAND_ROWS);
    struct overlay overlay = {.rows = TOP_MARGIN + bands * BAND_ROWS,
                              .columns = divide_up(job->sample.width + CELL - 1, CELL)};
    planes.stride = (uint64_t)planes.rows * planes.columns;
    overlay.stride = (uint64_t)overlay.rows * (LEFT_MARGIN + overlay.columns + RIGHT_MARGIN);
    return (struct scene){.sample = job->sample,
                          .image = job->image,
                          .metric = job->metric,
                          .across = job->across,
                          .down = job->down,
                          .tiles_across = divide_up(job->across, TILE_WIDTH),
                          .planes = planes,
                          .overlay = overlay};
}

static void cut_side(uint32_t *patches, uint32_t *patch_cells, uint64_t pixels)
{
    uint32_t cells = pixels / CELL - 1; /* that are whole wherever the sample starts */
    *patch_cells = min_u64(max_u64(cells / PATCHES_A_SIDE, 1), MOST_PATCH_CELLS);
    *patches = min_u64(cells / *patch_cells, MOST_PATCHES_A_SIDE);
}

static double cycles_worth_bounding(const struct find_job *job)
{
    return job->capacity > 1 && job->rank_limit == NO_RANK ? CYCLES_WORTH_BOUNDING_MANY
                                                           : CYCLES_WORTH_BOUNDING;
}

static bool can_be_bounded(const struct find_job *job)
{
    return job->capacity != 0 && (job->metric == ANYN_SSD || job->metric == ANYN_SAD) &&
           min_u64(job->sample.width, job->sample.height) >= 2 * (uint64_t)CELL;
}

static void plan_bounds(struct gpu_search *search, const struct find_job *job)
{
    struct bound_launch *bounding = &search->bounding;
    if (!can_be_bounded(job) ||
        direct_cycles(&search->scene, search->any, search->tiles) < cycles_worth_bounding(job))
        return;
    cut_side(&bounding->patches_across, &bounding->patch_columns, job->sample.width);
    cut_side(&bounding->patches_down, &bounding->patch_rows, job->sample.height);
}

static size_t correlated_bytes(const struct scene *scene)
{
    return (size_t)correlations_in(scene) * TILE_AREA * sum_bytes(scene);
}

static bool has_strips(const struct scene *scene)
{
    return scene->tiles_across >= 2 * STRIP_TILES;
}

/* It takes whole rows of tiles, which a search by bounds seldom wants. */
static uint32_t tiles_for_hopper(const struct gpu_search *search)
{
    const struct scene *scene = &search->scene;
    bool suits = is_correlation(scene->metric) && sum_bytes(scene) == 4 &&
                 !isfinite(search->transforms.cycles) && search->bounding.patches_across == 0 &&
                 has_strips(scene) && tile_cycles(scene, search->any) >= TILE_CYCLES_WORTH_HOPPER &&
                 is_hopper(search->any);
    return suits ? min_u64(search->tiles, MOST_CORRELATED_BYTES / correlated_bytes(scene)) : 0;
}

/* ---- Folding ------------------------------------------------------------------------------- */

/* One block slides a window along the whole of an opaque sample's width, however many share the
 * rest. Bounds spare a sad most of its tiles, if there is a good match. */
static double cycles_as_it_lies(const struct find_job *job, const void *any)
{
    enum { SLIDING_CYCLES = 10, BOUNDED_SHARE = 16 };
    struct scene scene = scene_of(job);
    double direct = direct_cycles(&scene, any, tiles_in(&scene));
    if (!is_correlation(job->metric))
        return can_be_bounded(job) ? fmin(direct, CYCLES_WORTH_BOUNDING + direct / BOUNDED_SHARE)
                                   : direct;
    uint64_t sliding = correlations_in(&scene) == 1 ? job->sample.width * scene.planes.values : 0;
    return fmin(direct, plan_transforms_on_gpu(&scene, any, 0).cycles) +
           SLIDING_CYCLES * (double)sliding;
}

static struct fold_model model_for(const struct kernel *any)
{
    return (struct fold_model){.time_of = cycles_as_it_lies,
                               .context = any,
                               .to_start = 15000,
                               .for_a_byte = 0.6 / any->multiprocessors,
                               .for_a_position = 1.5 / any->multiprocessors};
}

double find_gpu_nanoseconds(const struct find_job *job, int device)
{
    const double gigahertz = 1.7;
    const struct kernel *any;
    struct visit visit;
    if (visit_begin(&visit, device, NULL) != ANYN_OK ||
        visit_end(&visit, search_kernel(&any, &visit, LAY)) != ANYN_OK)
        return INFINITY;
    struct fold_model model = model_for(any);
    return time_with_fold(job, choose_fold(job, &model), &model) / gigahertz;
}

static uint32_t tiles_across(const struct scene *scene, unsigned width_bits)
{
    return divide_up(scene->across, 2 << width_bits);
}

static uint64_t tiles_of_shape(const struct scene *scene, unsigned width_bits)
{
    return tiles_across(scene, width_bits) * divide_up(scene->down, 2 * QUARTER_AREA >> width_bits);
}

/* Only a folded search is free to give the standings' tiles the shape that takes the fewest. */
static void shape_standings(struct gpu_search *search)
{
    struct scene *given = &search->given;
    unsigned best = USUAL_WIDTH_BITS;
    for (unsigned bits = 0; search->fold.breadth != 0 && bits <= QUARTER_AREA_BITS; bits++)
        if (tiles_of_shape(given, bits) < tiles_of_shape(given, best))
            best = bits;
    given->tiles_across = tiles_across(given, best);
    search->given_tiles = tiles_of_shape(given, best);
    search->standings =
        (struct standings){.rank_limit = search->job->rank_limit, .width_bits = best};
}

/* ---- Its memory ---------------------------------------------------------------------------- */

static size_t words_with_spare(const struct scene *scene, unsigned count)
{
    size_t columns = SPARE_COLUMNS + TILE_WORDS * (has_strips(scene) ? STRIP_TILES : 1);
    return count * scene->planes.stride + columns * scene->planes.rows + SPARE_WORDS;
}

static void take_for_scene(struct scene *scene, struct arena *arena)
{
    struct planes *planes = &scene->planes;
    scene->sums = arena_take(arena, sizeof *scene->sums);
    planes->words = arena_take(arena, words_with_spare(scene, planes->values + planes->squares) *
                                          sizeof *planes->words);
    struct shifts *overlay = arena_take(
        arena, ((planes->values + 1) * scene->overlay.stride + BAND_ROWS) * sizeof *overlay);
    scene->overlay.words =
        overlay ? overlay + (size_t)LEFT_MARGIN * scene->overlay.rows + TOP_MARGIN : NULL;
}

static void take_for_bounds(struct bound_launch *bounding, const struct scene *scene,
                            struct arena *arena)
{
    unsigned colours = colours_of(&scene->image);
    size_t cells = words_with_spare(scene, colours) / CELL;
    bounding->strips = arena_take(arena, cells * sizeof *bounding->strips);
    bounding->boxes = arena_take(arena, cells * sizeof *bounding->boxes);
    bounding->patches = arena_take(arena, (size_t)colours * bounding->patches_across *
                                              bounding->patches_down * sizeof *bounding->patches);
}

static void take_for_standings(struct gpu_search *search, struct arena *arena)
{
    shape_standings(search);
    if (search->job->map)
        return;
    size_t quarters = (size_t)search->given_tiles * QUARTERS;
    search->standings.bests = arena_take(arena, quarters * sizeof(struct candidate));
    search->picks = arena_take(arena, sizeof *search->picks);
    if (search->job->capacity > 1)
        search->standings.ranks = arena_take(arena, quarters * QUARTER_AREA * sizeof(uint64_t));
}

/* Kernels read pixels a byte at a time, which is too slow across the bus. */
static void *take_for_copy(const struct find_job *job, int array, const anyn_image *image,
                           struct arena *arena)
{
    bool is_near = job->placement.memories[array].kind >= MEMORY_MANAGED;
    return arena_take(arena, is_near ? 0 : packed_bytes(image));
}

size_t search_arrange(struct gpu_search *search, void *memory)
{
    const struct find_job *job = search->job;
    struct arena arena = {memory, 0};
    struct scene *scene = &search->scene;
    struct fold_model model = model_for(search->any);
    if (!memory)
        search->fold = choose_fold(job, &model);
    struct find_job scored = *job;
    if (search->fold.breadth != 0) {
        scored = folded_job(job, search->fold, &arena);
        search->folded_map = scored.map;
        search->folded_dtype = scored.map_dtype;
    }
    search->given = scene_of(job);
    *scene = scene_of(&scored);
    search->tiles = tiles_in(scene);
    take_for_scene(scene, &arena);

    search->pooled_tiles = most_parts(search) > 1 ? min_u64(search->tiles, MOST_POOLED_TILES) : 0;
    search->pool =
        arena_take(&arena, search->pooled_tiles * (tile_sums_bytes(scene) + sizeof(unsigned)));
    plan_bounds(search, &scored);
    if (search->bounding.patches_across != 0)
        take_for_bounds(&search->bounding, scene, &arena);

    take_for_standings(search, &arena);
    search->copies[SAMPLE_ARRAY] = take_for_copy(job, SAMPLE_ARRAY, &job->sample, &arena);
    search->copies[IMAGE_ARRAY] = take_for_copy(job, IMAGE_ARRAY, &job->image, &arena);
    search->map =
        arena_take(&arena, needs_staging(&job->placement, MAP_ARRAY) ? map_bytes(job) : 0);
    if (!memory)
        search->transforms = plan_transforms_on_gpu(scene, search->any, arena.used);
    take_for_transforms(&search->transforms, scene, &arena);
    if (search->transforms.cycles < cycles_worth_bounding(job))
        search->bounding.patches_across = 0;
    search->correlated_tiles = tiles_for_hopper(search);
    search->correlated = arena_take(&arena, search->correlated_tiles * correlated_bytes(scene));
    return arena.used;
}
