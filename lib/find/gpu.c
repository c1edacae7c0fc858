/* A search on the GPU: lay out the two images, and then score all the tiles of a map, or those that
 * the choice of matches asks for. */
#include "find/gpu_search.h"
#include "find/selection.h"

#include <stdlib.h>

enum {
    /* About 20 ms, so that a long job can report, and a display is not held up. */
    LAUNCH_CYCLES = 40000000,
    /* A tile's ranks cross the bus in 0.4 us. */
    FIRST_OPENED = 32,
    MOST_LAYING_BLOCKS = 1024,
    MOST_COUNTING_BLOCKS = 1024,
};

/* ---- The scene ----------------------------------------------------------------------------- */

static anyn_status bring(anyn_image *image, const struct gpu_search *search, int array,
                         const char *what)
{
    const struct placement *placement = &search->job->placement;
    void *copy = search->copies[array];
    void *lowest;
    if (!copy)
        return visit_reach(&lowest, &search->visit, &placement->memories[array], what);
    if (!needs_staging(placement, array) || image->pitch != (int64_t)row_bytes(image))
        return image_move(image, copy, placement);
    const void *rows = image->data;
    image->data = copy;
    return staging_upload(copy, rows, bytes_of_image(image).bytes, search->scratch, placement,
                          &search->visit);
}

static anyn_status zero(const struct gpu_search *search, void *memory, size_t bytes)
{
    return driver_status(
        driver.cuMemsetD8Async((CUdeviceptr)memory, 0, bytes, search->visit.stream),
        "clear GPU memory");
}

static anyn_status lay(struct gpu_search *search, bool with_sample, bool with_image)
{
    const struct scene *scene = &search->scene;
    struct lay_launch launch = {*scene, 0};
    if (with_sample)
        launch.sample_blocks =
            min_u64(divide_up(scene->stencil.stride, FIND_THREADS), MOST_LAYING_BLOCKS);
    uint64_t image_blocks =
        divide_up(scene->planes.columns, LAID_COLUMNS) * (scene->planes.rows / BAND_ROWS);
    return search_launch(search, LAY, launch.sample_blocks + (with_image ? image_blocks : 0),
                         &launch);
}

/* Whether any pixel is transparent decides what planes the image needs. */
static anyn_status lay_in_turn(struct gpu_search *search)
{
    const anyn_image *sample = &search->job->sample;
    struct sample_sums *sums = (void *)search->answers;
    TRY(lay(search, true, false));
    TRY_DRIVER(cuMemcpyAsync((CUdeviceptr)sums, (CUdeviceptr)search->scene.sums, sizeof *sums,
                             search->visit.stream),
               "fetch the sample's sums from the GPU");
    TRY(visit_wait(&search->visit));
    TRY(find_set_pixels(search->job, sums->pixels));
    if (sums->pixels == sample->width * sample->height)
        search->scene.planes.squares = 0;
    return lay(search, false, true);
}

static anyn_status lay_out(struct gpu_search *search)
{
    struct scene *scene = &search->scene;
    TRY(bring(&scene->sample, search, SAMPLE_ARRAY, "the sample"));
    TRY(bring(&scene->image, search, IMAGE_ARRAY, "the image"));
    TRY(zero(search, scene->sums, sizeof *scene->sums));
    if (scene->sample.has_alpha)
        return lay_in_turn(search);
    TRY(find_set_pixels(search->job, scene->sample.width * scene->sample.height));
    return lay(search, true, true);
}

/* ---- Scoring tiles ------------------------------------------------------------------------- */

static enum find_kernel scoring_kernel(const struct scene *scene)
{
    bool is_wide = sum_bytes(scene) == 8;
    if (scene->metric == ANYN_EQUAL)
        return EQUAL_32;
    if (scene->metric == ANYN_SAD)
        return is_wide ? SAD_64 : SAD_32;
    if (scene->planes.squares != 0)
        return is_wide ? MASKED_64 : MASKED_32;
    return is_wide ? OPAQUE_64 : OPAQUE_32;
}

static anyn_status score_on_hopper(struct gpu_search *search, struct score_launch *launch,
                                   uint32_t count, uint32_t room)
{
    const struct scene *scene = &search->scene;
    bool is_wide = sum_bytes(scene) == 8;
    uint32_t rows =
        (launch->first + count - 1) / scene->tiles_across - launch->first / scene->tiles_across + 1;
    struct correlate_launch ahead = {*scene, launch->first, count,
                                     rows * divide_up(scene->tiles_across, STRIP_TILES),
                                     search->correlated};
    TRY(search_launch(search, is_wide ? CORRELATIONS_64 : CORRELATIONS_32,
                      min_u64(ahead.strips, room), &ahead));
    launch->correlated = search->correlated;
    return search_launch(search, is_wide ? CORRELATED_64 : CORRELATED_32, count, launch);
}

/* A few tiles are shared among enough blocks to fill the card. */
static anyn_status score(struct gpu_search *search, struct score_launch *launch, uint32_t count)
{
    const struct scene *scene = &search->scene;
    const struct kernel *kernel;
    TRY(search_kernel(&kernel, &search->visit, scoring_kernel(scene)));
    uint32_t room = kernel->multiprocessors * FIND_RESIDENT;
    launch->scene = *scene;
    launch->parts =
        count <= search->pooled_tiles ? max_u64(min_u64(room / count, most_parts(search)), 1) : 1;
    if (search->correlated && !launch->tiles && launch->parts == 1 && count >= room)
        return score_on_hopper(search, launch, count, room);
    if (launch->parts != 1) {
        size_t bytes = count * tile_sums_bytes(scene);
        launch->pool = (struct pool){search->pool, (void *)((char *)search->pool + bytes)};
        TRY(zero(search, search->pool, bytes + count * sizeof *launch->pool.tickets));
    }
    return kernel_launch(kernel, &search->visit, count * launch->parts, launch);
}

/* Even launches, so that the last is no sliver. */
static uint32_t tiles_per_launch(const struct gpu_search *search, uint32_t tiles, uint32_t most)
{
    uint64_t cycles = (uint64_t)LAUNCH_CYCLES * search->any->multiprocessors;
    uint64_t fitting = min_u64(divide_up(cycles, tile_cycles(&search->scene, search->any)), most);
    if (search->correlated)
        fitting = min_u64(fitting, search->correlated_tiles);
    return divide_up(tiles, divide_up(tiles, fitting));
}

static anyn_status end_launch(struct gpu_search *search, uint32_t count)
{
    struct find_job *job = search->job;
    TRY(visit_wait(&search->visit));
    job->done = fmin(job->done + (double)count / search->tiles, 1);
    return report_progress(&job->reporter, job->done);
}

static anyn_status fill_map(struct gpu_search *search)
{
    const struct find_job *job = search->job;
    struct score_launch launch = {.map = search->map, .map_dtype = job->map_dtype};
    if (!search->map)
        TRY(visit_reach(&launch.map, &search->visit, &job->placement.memories[MAP_ARRAY],
                        "`scores`"));
    uint32_t step = tiles_per_launch(search, search->tiles, UINT32_MAX);
    while (launch.first != search->tiles) {
        uint32_t count = min_u64(step, search->tiles - launch.first);
        TRY(score(search, &launch, count));
        launch.first += count;
        TRY(end_launch(search, count));
    }
    if (!search->map)
        return ANYN_OK;
    return staging_download(job->map, search->map, map_bytes(job), search->scratch, &job->placement,
                            &search->visit);
}

static anyn_status score_listed(void *context, const uint32_t *tiles, uint32_t total,
                                struct candidate *bests, uint64_t *ranks)
{
    struct gpu_search *search = context;
    size_t rank_bytes = ranks ? TILE_AREA * sizeof *ranks : 0;
    uint32_t step = tiles_per_launch(search, total, STAGE_BYTES / (sizeof *bests + rank_bytes));
    /* Tiles are listed once each, so the whole map needs no list to be read across the bus. */
    bool is_whole = total == search->tiles && !ranks;
    struct score_launch launch = {.tiles = is_whole ? NULL : (void *)search->questions,
                                  .ranks = ranks ? (void *)search->answers : NULL,
                                  .bests = (void *)(search->answers + step * rank_bytes)};
    while (launch.first != total) {
        uint32_t count = min_u64(step, total - launch.first);
        memcpy(search->questions, tiles + launch.first, count * sizeof *tiles);
        TRY(score(search, &launch, count));
        TRY(end_launch(search, count));
        memcpy(bests + launch.first, launch.bests, count * sizeof *bests);
        if (ranks)
            memcpy(ranks + (size_t)launch.first * TILE_AREA, launch.ranks, count * rank_bytes);
        launch.first += count;
    }
    return ANYN_OK;
}

/* ---- Matches ------------------------------------------------------------------------------- */

static anyn_status bound_tiles(struct gpu_search *search, uint64_t *bounds)
{
    struct bound_launch *launch = &search->bounding;
    launch->scene = search->scene;
    launch->bounds = (void *)search->answers;
    uint64_t blocks = divide_up(search->scene.planes.stride / CELL, FIND_THREADS);
    uint32_t patches = launch->patches_across * launch->patches_down;
    TRY(search_launch(search, PATCHES, (uint64_t)colours_of(&launch->scene.image) * patches,
                      launch));
    TRY(search_launch(search, STRIPS, blocks, launch));
    TRY(search_launch(search, BOXES, blocks, launch));
    for (; launch->first != search->tiles; launch->first += launch->count) {
        launch->count = min_u64(search->tiles - launch->first, STAGE_BYTES / sizeof *bounds);
        TRY(search_launch(search, BOUNDS, divide_up(launch->count, BOUNDED_TILES), launch));
        TRY(visit_wait(&search->visit));
        memcpy(bounds + launch->first, launch->bounds, launch->count * sizeof *bounds);
    }
    return ANYN_OK;
}

static anyn_status count_equal_pixels(struct gpu_search *search, anyn_match *matches,
                                      uint32_t count)
{
    const struct scene *scene = &search->scene;
    struct corner *corners = (void *)search->questions;
    uint32_t parts =
        min_u64(divide_up(scene->sample.width * scene->sample.height, 2 * (uint64_t)FIND_THREADS),
                divide_up(MOST_COUNTING_BLOCKS, count));
    struct match_launch launch = {scene->sample, scene->image, corners, parts,
                                  (void *)search->answers};
    for (uint32_t i = 0; i < count; i++)
        corners[i] = (struct corner){matches[i].x, matches[i].y};
    TRY(search_launch(search, EQUAL_PIXELS, (uint64_t)count * parts, &launch));
    TRY(visit_wait(&search->visit));
    for (uint32_t block = 0; block < count * parts; block++)
        matches[block / parts].equal_pixels += launch.counts[block];
    return ANYN_OK;
}

static anyn_status choose_matches(struct gpu_search *search, uint64_t *bounds)
{
    enum { MOST_CORNERS = STAGE_BYTES / sizeof(struct corner) };
    struct find_job *job = search->job;
    struct scorer scorer = {.width = TILE_WIDTH,
                            .height = TILE_HEIGHT,
                            .bounds = bounds,
                            .first_opened = FIRST_OPENED,
                            .score = score_listed,
                            .context = search};
    if (bounds)
        TRY(bound_tiles(search, bounds));
    TRY(select_matches(job, &scorer));
    for (uint64_t done = 0; done < job->count; done += MOST_CORNERS)
        TRY(count_equal_pixels(search, job->matches + done,
                               min_u64(job->count - done, MOST_CORNERS)));
    return ANYN_OK;
}

static anyn_status find_matches(struct gpu_search *search)
{
    if (search->bounding.patches_across == 0)
        return choose_matches(search, NULL);
    uint64_t *bounds = malloc(search->tiles * sizeof *bounds);
    anyn_status status = bounds ? choose_matches(search, bounds) : out_of_host_memory();
    free(bounds);
    return status;
}

/* ---- The call ------------------------------------------------------------------------------ */

static anyn_status run(struct gpu_search *search)
{
    TRY(staging_buffer(&search->questions, search->scratch, &search->visit, 0));
    TRY(staging_buffer(&search->answers, search->scratch, &search->visit, 1));
    TRY(lay_out(search));
    if (search->job->map)
        return fill_map(search);
    TRY(find_matches(search));
    /* With no match wanted, nothing has waited for the layout. */
    return search->job->capacity == 0 ? visit_wait(&search->visit) : ANYN_OK;
}

static anyn_status run_with_memory(struct gpu_search *search)
{
    struct spare memory;
    TRY(search_kernel(&search->any, &search->visit, LAY));
    TRY(spare_borrow(&memory, search_arrange(search, NULL), search->visit.device));
    search_arrange(search, (void *)memory.memory.data);
    anyn_status status = run(search);
    spare_return(memory, status);
    return status;
}

anyn_status find_on_gpu(struct find_job *job)
{
    struct gpu_search search = {.job = job};
    TRY(visit_begin_blocking(&search.visit, job->placement.device, job->placement.stream));
    anyn_status status = scratch_borrow(&search.scratch, &search.visit);
    if (status == ANYN_OK)
        status = scratch_return(search.scratch, &search.visit, run_with_memory(&search));
    return visit_end(&search.visit, status);
}
