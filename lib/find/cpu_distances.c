/* sad and equal, which no transform gives. A map takes every pair of values. For matches, a run of
 * positions is dropped as soon as its bounds, or its distances so far, pass a cutoff: a candidate
 * that no match can come after. */
#include "cpu/variants.h"
#include "find/cpu_blocks.h"
#include "find/cpu_planes.h"
#include "find/selection.h"

#include <stdlib.h>

ISA_TABLE(variants, runs_variant, find_runs);

enum {
    TILE_HEIGHT = 16,
    BOUNDS_NANOSECONDS = 250, /* for a run */
    CHECKS = 24,              /* of a run's distances against the cutoff, at most */
    PIXELS_BETWEEN_CHECKS = 256
};

struct distances {
    struct crew *crew;
    struct run_loops loops;
    struct runs runs;
    struct blocks blocks;
    uint64_t zero_rank; /* a position's rank is this plus its distance */

    struct candidate cutoff;
    _Atomic uint64_t best_rank; /* so far, if only the best match is wanted; else NO_RANK */
};

static double run_nanoseconds(const struct find_job *job)
{
    const anyn_image *sample = &job->sample;
    bool is_sad = job->metric == ANYN_SAD;
    double each = sample->dtype == ANYN_U8 ? (is_sad ? 0.9 : 1) : (is_sad ? 3.2 : 2);
    double for_rows = 4 * (double)sample->height * colours_of(sample);
    double for_holes = 0.2 * (double)(area_of(sample) - job->pixels);
    return 150 + each * (double)job->pixels * colours_of(sample) + for_rows + for_holes;
}

static bool is_worth_bounds(const struct find_job *job)
{
    return job->capacity != 0 && run_nanoseconds(job) > 2 * BOUNDS_NANOSECONDS;
}

/* How much the bounds save depends on the pixels. One good match lets them rule out nearly all;
 * further matches are seldom good, and a block's sum says little about its equal pixels. */
double distances_nanoseconds(const struct find_job *job)
{
    double run = run_nanoseconds(job);
    bool is_one_sad = job->metric == ANYN_SAD && job->capacity == 1;
    if (is_worth_bounds(job))
        run = 2 * BOUNDS_NANOSECONDS + run / (is_one_sad ? 128 : 3);
    return run * (double)divide_up(job->across, RUN) * (double)job->down;
}

/* ---- Runs ---------------------------------------------------------------------------------- */

static void sum_gaps(const struct distances *d, uint32_t gaps[RUN], uint64_t x, uint64_t y)
{
    const struct blocks *blocks = &d->blocks;
    d->loops.sum_gaps(gaps, blocks->sums + y * blocks->stride + x, blocks->list, blocks->count,
                      blocks->shift);
}

/* The least distance that is too much for every position of a run. */
static uint64_t limit_for(const struct distances *d, uint64_t x, uint64_t y)
{
    const struct find_job *job = d->runs.job;
    uint64_t limit = job->map ? NO_RANK : job->rank_limit;
    uint64_t best = atomic_load_explicit(&d->best_rank, memory_order_relaxed);
    if (d->cutoff.rank < limit)
        limit = d->cutoff.rank + (y * job->across + x <= d->cutoff.index);
    if (best < limit)
        limit = best + 1;
    return limit - min_u64(limit, d->zero_rank);
}

static bool is_bounded_out(const struct distances *d, struct area run, uint64_t limit)
{
    if (d->blocks.count == 0)
        return limit == 0;
    uint32_t gaps[RUN];
    uint32_t least = UINT32_MAX;
    sum_gaps(d, gaps, run.x, run.y);
    for (size_t lane = 0; lane < run.width; lane++)
        least = gaps[lane] < least ? gaps[lane] : least;
    return least_distance(&d->blocks, least) >= limit;
}

static bool any_below(const uint64_t *distances, size_t count, uint64_t limit)
{
    size_t lane = 0;
    while (lane < count && distances[lane] >= limit)
        lane++;
    return lane < count;
}

/* Gives up, and returns false, once all are at the limit. */
static bool measure_run(const struct distances *d, uint64_t distances[RUN], struct area run,
                        uint64_t limit)
{
    const struct find_job *job = d->runs.job;
    uint64_t width = job->sample.width;
    uint64_t height = job->sample.height;
    struct area part = {0, 0, width, height};
    if (limit <= highest_sum(job->metric, &job->sample, job->pixels)) {
        uint64_t pixels = max_u64(width * height / CHECKS, PIXELS_BETWEEN_CHECKS);
        part.width = min_u64(width, divide_up(pixels, GROUP) * GROUP);
        part.height = divide_up(pixels, width);
    }
    memset(distances, 0, RUN * sizeof *distances);
    for (uint64_t y = 0; y < height; y += part.height) {
        for (uint64_t x = 0; x < width; x += part.width) {
            d->loops.add_distances(distances, &d->runs, run.x, run.y,
                                   (struct area){x, y, min_u64(part.width, width - x),
                                                 min_u64(part.height, height - y)});
            if (!any_below(distances, run.width, limit))
                return false;
        }
    }
    return true;
}

static void note_best(struct distances *d, const uint64_t *ranks, size_t count)
{
    uint64_t best = d->best_rank;
    for (size_t lane = 0; lane < count; lane++)
        while (ranks[lane] < best &&
               atomic_compare_exchange_weak(&d->best_rank, &best, ranks[lane]))
            best = ranks[lane];
}

/* ---- Tiles --------------------------------------------------------------------------------- */

static void rank_tile(void *state, struct area tile, uint64_t *ranks, unsigned worker)
{
    (void)worker;
    struct distances *d = state;
    for (uint64_t y = tile.y; y < tile.y + tile.height; y++, ranks += RUN) {
        struct area run = {tile.x, y, tile.width, 1};
        uint64_t limit = limit_for(d, run.x, y);
        if (is_bounded_out(d, run, limit) || !measure_run(d, ranks, run, limit)) {
            memset(ranks, UINT8_MAX, RUN * sizeof *ranks);
            continue;
        }
        for (size_t lane = 0; d->zero_rank != 0 && lane < RUN; lane++)
            ranks[lane] += d->zero_rank;
        if (d->runs.job->capacity == 1)
            note_best(d, ranks, run.width);
    }
}

/* These ranks are totals of gaps. */
static void bound_tile(void *state, struct area tile, uint64_t *ranks, unsigned worker)
{
    (void)worker;
    for (uint64_t y = tile.y; y < tile.y + tile.height; y++, ranks += RUN) {
        uint32_t gaps[RUN];
        sum_gaps(state, gaps, tile.x, y);
        for (size_t lane = 0; lane < RUN; lane++)
            ranks[lane] = gaps[lane];
    }
}

/* ---- The cutoff ---------------------------------------------------------------------------- */

/* Each tile's least total of gaps. */
struct survey {
    struct tiles tiles;
    struct candidate *bests;
};

static anyn_status recall_bounds(void *context, const uint32_t *list, uint32_t count,
                                 struct candidate *bests, uint64_t *ranks)
{
    struct survey *survey = context;
    for (uint32_t i = 0; i < count; i++)
        bests[i] = survey->bests[list[i]];
    return ranks ? rank_tiles(&survey->tiles, list, count, bests, ranks) : ANYN_OK;
}

struct seeds {
    const struct distances *d;
    anyn_match *places;
    struct candidate *ranked;
};

static void rank_seed(void *context, uint64_t seed, unsigned worker)
{
    (void)worker;
    const struct seeds *seeds = context;
    const struct distances *d = seeds->d;
    struct area run = {seeds->places[seed].x, seeds->places[seed].y, 1, 1};
    uint64_t distances[RUN];
    measure_run(d, distances, run, UINT64_MAX);
    seeds->ranked[seed] =
        (struct candidate){d->zero_rank + distances[0], run.y * d->runs.job->across + run.x};
}

/* Take K positions so far apart that no box overlaps two of theirs. K - 1 matches leave one of them
 * free, so the K-th match is no worse than the worst of them. The bounds say where to look. */
static anyn_status set_cutoff(struct distances *d, struct survey *survey)
{
    const struct find_job *job = d->runs.job;
    struct find_job apart = *job;
    apart.sample.width = 2 * job->sample.width - 1;
    apart.sample.height = 2 * job->sample.height - 1;
    uint64_t room =
        divide_up(job->across, apart.sample.width) * divide_up(job->down, apart.sample.height);
    if (job->capacity > room)
        return ANYN_OK;
    apart.capacity = 2 * job->capacity + 2;
    apart.metric = ANYN_SAD;
    apart.rank_limit = NO_RANK;
    apart.reporter.options = &(anyn_options){0};
    TRY(allocate_scratch(&apart.matches,
                         apart.capacity * (sizeof(anyn_match) + sizeof(struct candidate))));

    struct seeds seeds = {d, apart.matches, (struct candidate *)(apart.matches + apart.capacity)};
    const struct method *method = &survey->tiles.method;
    anyn_status status = select_matches(
        &apart, &(struct scorer){method->width, method->height, NULL, 16, recall_bounds, survey});
    if (status == ANYN_OK && apart.count >= job->capacity) {
        crew_run(d->crew, d->crew->threads, apart.count, rank_seed, &seeds);
        status = crew_status(d->crew);
    }
    if (status == ANYN_OK && apart.count >= job->capacity) {
        qsort(seeds.ranked, apart.count, sizeof *seeds.ranked, compare_candidates);
        d->cutoff = seeds.ranked[job->capacity - 1];
    }
    free(apart.matches);
    return status;
}

/* ---- The search ---------------------------------------------------------------------------- */

static anyn_status bound_tiles(struct distances *d, struct method exact, uint64_t *bounds)
{
    struct method bounding = {
        RUN, exact.height, exact.threads, BOUNDS_NANOSECONDS * exact.height, false, bound_tile, d};
    struct survey survey = {.tiles = tiles_of(d->crew, bounding)};
    uint32_t count = survey.tiles.count;
    TRY(allocate_scratch(&survey.bests, count * sizeof *survey.bests));
    anyn_status status = rank_tiles(&survey.tiles, NULL, count, survey.bests, NULL);
    if (status == ANYN_OK)
        status = set_cutoff(d, &survey);
    for (uint32_t tile = 0; status == ANYN_OK && tile < count; tile++) {
        uint64_t rank = d->zero_rank + least_distance(&d->blocks, survey.bests[tile].rank);
        bounds[tile] = rank <= d->cutoff.rank ? rank : NO_RANK;
    }
    free(survey.bests);
    return status;
}

/* A tile is soon over, and there are enough for every thread; but their numbers fit 32 bits. */
static uint32_t tile_height(const struct crew *crew)
{
    enum { MOST_NANOSECONDS = 20000000, TILES_FOR_A_THREAD = 4 };
    uint64_t runs = divide_up(crew->job->across, RUN) * crew->job->down;
    uint64_t height = min_u64(1 + (uint64_t)(MOST_NANOSECONDS / run_nanoseconds(crew->job)),
                              divide_up(runs, TILES_FOR_A_THREAD * crew->threads));
    return max_u64(min_u64(height, TILE_HEIGHT), divide_up(runs, INT32_MAX));
}

static anyn_status search(struct distances *d, uint64_t **bounds)
{
    struct crew *crew = d->crew;
    struct find_job *job = crew->job;
    TRY(planes_make(&d->runs.sample, crew, true));
    TRY(planes_make(&d->runs.image, crew, false));

    uint32_t height = tile_height(crew);
    struct tiles tiles =
        tiles_of(crew, (struct method){RUN, height, crew->threads, run_nanoseconds(job) * height,
                                       true, rank_tile, d});
    if (job->map)
        return rank_tiles(&tiles, NULL, tiles.count, NULL, NULL);
    if (is_worth_bounds(job))
        TRY(blocks_make(&d->blocks, crew));
    if (d->blocks.count != 0) {
        TRY(allocate_scratch(bounds, tiles.count * sizeof **bounds));
        TRY(bound_tiles(d, tiles.method, *bounds));
    }
    return select_matches(
        job, &(struct scorer){RUN, height, *bounds, crew->threads, rank_tiles, &tiles});
}

anyn_status find_by_distances(struct crew *crew)
{
    const struct find_job *job = crew->job;
    struct distances d = {
        .crew = crew,
        .loops = variants[current_isa()](),
        .runs.job = job,
        .zero_rank =
            rank_of(job->metric, (anyn_value){.u = job->metric == ANYN_EQUAL ? job->pixels : 0}),
        .cutoff = {NO_RANK, UINT64_MAX},
        .best_rank = NO_RANK,
    };
    uint64_t *bounds = NULL;
    anyn_status status = search(&d, &bounds);
    free(bounds);
    blocks_free(&d.blocks);
    free(d.runs.sample.values);
    free(d.runs.image.values);
    return status;
}
