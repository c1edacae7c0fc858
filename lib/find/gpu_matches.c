/* The best matches. Tiles are scored into the standings, and a kernel picks from those. With bounds
 * it goes in rounds, each of which scores the tiles that could change the last one's matches. */
#include "find/gpu_search.h"

#include <stdlib.h>

enum {
    /* Then every tile is scored, which bounds what the rounds before can waste. */
    MOST_ROUNDS = 3,
    /* For several matches, the first round takes about a sixteenth of the tiles. */
    POLLED_TILES = 64,
    FIRST_POLLED = POLLED_TILES / 16,
};

/* ---- Picking ------------------------------------------------------------------------------- */

static void take_matches(struct find_job *job, const struct picks *answer, uint32_t parts)
{
    for (uint32_t i = 0; i < answer->count; i++) {
        struct candidate pick = answer->matches[i];
        anyn_match match = {.x = (uint32_t)pick.index,
                            .y = pick.index >> 32,
                            .score = score_of(job->metric, pick.rank)};
        for (uint32_t part = 0; part < parts; part++)
            match.equal_pixels += answer->equal_pixels[i * parts + part];
        job->matches[job->count++] = match;
    }
}

/* A thread that counts equal pixels takes two or more. */
static anyn_status launch_picks(const struct gpu_search *search, struct pick_launch *launch)
{
    uint64_t threads = divide_up(area_of(&search->given.sample), 2);
    if (!launch->standings.ranks) {
        launch->parts = min_u64(divide_up(threads, PICK_THREADS),
                                COUNTING_BLOCKS * FIND_THREADS / PICK_THREADS);
        return search_launch(search, BEST, launch->parts, launch);
    }
    launch->parts =
        min_u64(divide_up(threads, FIND_THREADS), divide_up(COUNTING_BLOCKS, launch->wanted));
    TRY(search_launch(search, PICKS, 1, launch));
    return search_launch(search, EQUAL_PIXELS, (uint64_t)launch->wanted * launch->parts, launch);
}

/* `tiles` is how many the standings have. */
static anyn_status pick(struct gpu_search *search, uint32_t tiles)
{
    struct find_job *job = search->job;
    struct pick_launch launch = {.scene = search->given,
                                 .standings = search->standings,
                                 .quarters = tiles * QUARTERS,
                                 .picks = search->picks,
                                 .answer = (void *)search->answers};
    job->count = 0;
    do {
        launch.wanted = min_u64(job->capacity - job->count, MOST_PICKS);
        launch.is_last = job->count + launch.wanted == job->capacity;
        TRY(launch_picks(search, &launch));
        TRY(search_wait(search));
        take_matches(job, launch.answer, launch.parts);
    } while (launch.answer->count == launch.wanted && !launch.is_last);
    return ANYN_OK;
}

static anyn_status pick_from_all(struct gpu_search *search)
{
    TRY(score_all_tiles(search, (struct score_launch){.standings = search->standings}));
    return pick(search, search->given_tiles);
}

static anyn_status pick_from_listed(struct gpu_search *search, const uint32_t *tiles,
                                    uint32_t count)
{
    const struct standings *standings = &search->standings;
    if (standings->ranks) /* NO_RANK, for the tiles between */
        TRY(search_fill(search, standings->bests, UINT8_MAX,
                        sizeof *standings->bests * QUARTERS * search->tiles));
    TRY(score_listed_tiles(search, (struct score_launch){.standings = *standings}, tiles, count));
    return pick(search, standings->ranks ? search->tiles : count);
}

/* ---- Bounds -------------------------------------------------------------------------------- */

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

/* None of the tile's positions precedes this. */
static struct candidate bound_of(const struct scene *scene, const uint64_t *bounds, uint32_t tile)
{
    return (struct candidate){bounds[tile], index_at(tile % scene->tiles_across * TILE_WIDTH,
                                                     tile / scene->tiles_across * TILE_HEIGHT)};
}

/* Lists the tiles that may hold a match as good as `reach`. Most are told apart by rank alone,
 * which spares the division that places them. */
static uint32_t list_within(uint32_t *list, const struct gpu_search *search, const uint64_t *bounds,
                            struct candidate reach)
{
    uint64_t limit = min_u64(reach.rank, search->job->rank_limit - 1);
    uint32_t count = 0;
    for (uint32_t tile = 0; tile < search->tiles; tile++)
        if (bounds[tile] <= limit &&
            (bounds[tile] < reach.rank || !precedes(reach, bound_of(&search->scene, bounds, tile))))
            list[count++] = tile;
    return count;
}

/* The least bound; or for several matches, one of the lower. */
static struct candidate first_reach(const struct gpu_search *search, const uint64_t *bounds)
{
    if (search->job->capacity == 1) {
        uint32_t least = 0;
        for (uint32_t tile = 1; tile < search->tiles; tile++)
            if (bounds[tile] < bounds[least])
                least = tile;
        return bound_of(&search->scene, bounds, least);
    }
    struct candidate polled[POLLED_TILES];
    for (uint64_t i = 0; i < POLLED_TILES; i++)
        polled[i] = bound_of(&search->scene, bounds, i * search->tiles / POLLED_TILES);
    qsort(polled, POLLED_TILES, sizeof *polled, compare_candidates);
    return polled[FIRST_POLLED];
}

/* A tile whose bound is beyond the last match would change none of them. */
static struct candidate next_reach(const struct find_job *job)
{
    if (job->count < job->capacity)
        return (struct candidate){NO_RANK, UINT64_MAX};
    const anyn_match *last = &job->matches[job->count - 1];
    return (struct candidate){rank_of(job->metric, last->score), index_at(last->x, last->y)};
}

static bool is_worth_listing(const struct gpu_search *search, uint32_t count)
{
    bool may_repeat = search->job->capacity > 1;
    return count < search->tiles / (may_repeat ? 2 : 1) &&
           direct_cycles(&search->scene, search->any, count) < search->transforms.cycles;
}

static anyn_status pick_in_rounds(struct gpu_search *search, uint64_t *bounds, uint32_t *list)
{
    TRY(bound_tiles(search, bounds));
    uint32_t count = list_within(list, search, bounds, first_reach(search, bounds));
    for (uint32_t round = 0, scored = 0; count > scored; round++) {
        if (round == MOST_ROUNDS || !is_worth_listing(search, count))
            return pick_from_all(search);
        TRY(pick_from_listed(search, list, count));
        scored = count;
        count = list_within(list, search, bounds, next_reach(search->job));
    }
    return ANYN_OK;
}

anyn_status find_matches(struct gpu_search *search)
{
    if (search->bounding.patches_across == 0)
        return pick_from_all(search);
    uint64_t *bounds = calloc(search->tiles, sizeof *bounds + sizeof(uint32_t));
    anyn_status status = bounds ? pick_in_rounds(search, bounds, (void *)(bounds + search->tiles))
                                : out_of_host_memory();
    free(bounds);
    return status;
}
