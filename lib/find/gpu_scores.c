/* Has tiles scored, in launches short enough that a long job can report and a display is not held
 * up. */
#include "find/gpu_search.h"

enum { LAUNCH_CYCLES = 40000000 }; /* about 20 ms */

static void count_as_done(struct gpu_search *search, uint32_t tiles)
{
    search->job->done = fmin(search->job->done + (double)tiles / search->tiles, 1);
}

/* ---- By direct sums ------------------------------------------------------------------------ */

static enum find_kernel direct_kernel(const struct score_launch *launch)
{
    const struct scene *scene = &launch->scene;
    if (is_correlation(scene->metric) && sum_bytes(scene) == 4 && correlations_in(scene) == 1 &&
        !launch->correlated)
        return OPAQUE_32;
    if (is_correlation(scene->metric))
        return for_sums(DIRECT_32, scene);
    return for_sums(scene->metric == ANYN_SAD ? SAD_32 : EQUAL_32, scene);
}

static anyn_status correlate_on_hopper(const struct gpu_search *search, uint32_t first,
                                       uint32_t count, uint32_t room)
{
    const struct scene *scene = &search->scene;
    uint32_t rows = (first + count - 1) / scene->tiles_across - first / scene->tiles_across + 1;
    struct correlate_launch launch = {*scene, first, count,
                                      rows * divide_up(scene->tiles_across, STRIP_TILES),
                                      search->correlated};
    return search_launch(search, HOPPER_CORRELATIONS, min_u64(launch.strips, room), &launch);
}

/* A few tiles are shared among enough blocks to fill the card. */
static anyn_status launch_tiles(struct gpu_search *search, struct score_launch *launch,
                                uint32_t count)
{
    uint32_t room = search->any->multiprocessors * FIND_RESIDENT;
    launch->parts =
        count <= search->pooled_tiles ? max_u64(min_u64(room / count, most_parts(search)), 1) : 1;
    launch->correlated =
        !launch->tiles && launch->parts == 1 && count >= room ? search->correlated : NULL;
    if (launch->correlated)
        TRY(correlate_on_hopper(search, launch->first, count, room));
    if (launch->parts != 1) {
        size_t bytes = count * tile_sums_bytes(&search->scene);
        launch->pool = (struct pool){search->pool, (void *)((char *)search->pool + bytes)};
        TRY(search_fill(search, search->pool, 0, bytes + count * sizeof *launch->pool.tickets));
    }
    return search_launch(search, direct_kernel(launch), (uint64_t)count * launch->parts, launch);
}

/* With no list, it takes the first so many. The launches are even, so the last is no sliver. */
anyn_status score_listed_tiles(struct gpu_search *search, struct score_launch launch,
                               const uint32_t *tiles, uint32_t count)
{
    uint64_t cycles = (uint64_t)LAUNCH_CYCLES * search->any->multiprocessors;
    uint64_t most =
        min_u64(divide_up(cycles, tile_cycles(&search->scene, search->any)),
                search->correlated ? search->correlated_tiles : STAGE_BYTES / sizeof *tiles);
    uint32_t step = divide_up(count, divide_up(count, most));
    launch.scene = search->scene;
    launch.tiles = tiles ? (void *)search->questions : NULL;
    while (launch.first != count) {
        uint32_t part = min_u64(step, count - launch.first);
        if (launch.first != 0)
            TRY(search_wait(search));
        if (tiles)
            memcpy(search->questions, tiles + launch.first, part * sizeof *tiles);
        TRY(launch_tiles(search, &launch, part));
        count_as_done(search, part);
        launch.first += part;
    }
    return ANYN_OK;
}

/* ---- By transforms ------------------------------------------------------------------------- */

static anyn_status score_bands(struct gpu_search *search, struct score_launch launch)
{
    const struct scene *scene = &search->scene;
    uint32_t rows = band_rows(&search->transforms, scene);
    launch.scene = *scene;
    launch.parts = 1;
    launch.correlations = search->transforms.correlations;
    uint64_t runs = divide_up(scene->tiles_across, edge_run(scene)) * edge_rows(scene);
    if (correlations_in(scene) == 1)
        TRY(search_launch(search, for_sums(EDGES_32, scene), runs * (terms_of(scene->metric) - 1),
                          &launch));
    for (uint32_t top = 0; top < scene->down; top += rows) {
        uint32_t count =
            scene->tiles_across * divide_up(min_u64(rows, scene->down - top), TILE_HEIGHT);
        if (top != 0 && search->transforms.cycles > LAUNCH_CYCLES)
            TRY(search_wait(search));
        TRY(correlate_band(search, top));
        launch.correlations.top = top;
        TRY(search_launch(search, for_sums(TRANSFORMED_32, scene), count, &launch));
        count_as_done(search, count);
        launch.first += count;
    }
    return ANYN_OK;
}

/* ---- Either way ---------------------------------------------------------------------------- */

static anyn_status score_scene(struct gpu_search *search, struct score_launch launch)
{
    return isfinite(search->transforms.cycles)
               ? score_bands(search, launch)
               : score_listed_tiles(search, launch, NULL, search->tiles);
}

anyn_status score_all_tiles(struct gpu_search *search, struct score_launch launch)
{
    if (search->fold.breadth == 0)
        return score_scene(search, launch);
    TRY(score_scene(search, (struct score_launch){.map = search->folded_map,
                                                  .map_dtype = search->folded_dtype}));
    return search_launch(search, UNFOLD, search->given_tiles,
                         &(struct fold_launch){search->fold, search->given, search->scene,
                                               search->folded_map, launch.map, search->folded_dtype,
                                               search->standings});
}
