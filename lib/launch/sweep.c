#include "launch/sweep.h"

#include "core/status.h"
#include "launch/findings.h"
#include "launch/rule.h"

#include <math.h>
#include <stdlib.h>

/* Grids are tried on two scales: by the size of the card, and by the size of the job. With six
 * block sizes, these stay within a ranking's room. */
static const unsigned quarter_waves[] = {1, 2, 4, 8, 32};
static const unsigned thread_elements[] = {1, 2, 4, 8, 16, 32, 64};

static anyn_timing *entry_for(anyn_ranking *ranking, uint64_t blocks, uint64_t threads)
{
    for (anyn_timing *entry = ranking->timings; entry < ranking->timings + ranking->count; entry++)
        if (entry->blocks == blocks && entry->threads == threads)
            return entry;
    ranking->timings[ranking->count] = (anyn_timing){.blocks = blocks, .threads = threads};
    return &ranking->timings[ranking->count++];
}

static void list_grids(anyn_ranking *ranking, const anyn_launch *launch, const anyn_limits *limits,
                       unsigned threads)
{
    uint64_t cover = divide_up(launch->count, threads);
    uint64_t most = min_u64(cover, limits->max_grid[0]);
    if (!launch->grid_stride) {
        if (cover == most)
            entry_for(ranking, cover, threads);
        return;
    }
    for (size_t i = 0; i < sizeof quarter_waves / sizeof *quarter_waves; i++)
        entry_for(ranking,
                  min_u64(divide_up(anyn_wave_(limits, threads) * quarter_waves[i], 4), most),
                  threads);
    for (size_t i = 0; i < sizeof thread_elements / sizeof *thread_elements; i++)
        entry_for(ranking, min_u64(divide_up(cover, thread_elements[i]), most), threads);
}

/* A launch that skips elements would win unfairly. */
static anyn_status list_given(anyn_ranking *ranking, const anyn_launch *launch,
                              const anyn_limits *limits)
{
    anyn_verdict verdict = {.ok = true};
    find_faults(&verdict, launch, limits);
    if (!verdict.ok)
        return FAIL(ANYN_INVALID, "cannot time that launch. %s", verdict.findings[0].message);
    if (volume(launch->grid) != launch->grid[0] || volume(launch->block) != launch->block[0])
        return FAIL(ANYN_INVALID, "a sweep times grids and blocks of one dimension only");
    entry_for(ranking, launch->grid[0], launch->block[0])->given = true;
    return ANYN_OK;
}

anyn_status sweep_list(anyn_ranking *ranking, const anyn_launch *launch, const anyn_limits *limits)
{
    if (launch->count == 0)
        return FAIL(ANYN_EMPTY, "with no elements there is no launch to time");
    if (!is_unset(launch->grid))
        TRY(list_given(ranking, launch, limits));
    anyn_launch planned = with_planned_block_and_grid(*launch, *limits);
    if (launch->grid_stride || !planned.grid_stride)
        entry_for(ranking, planned.grid[0], planned.block[0])->planned = true;
    for (unsigned threads = ANYN_WARP_THREADS; threads <= limits->max_threads; threads *= 2)
        list_grids(ranking, launch, limits, threads);
    if (ranking->count == 0)
        return FAIL(ANYN_INVALID,
                    "no grid has a thread for each element, so the kernel needs a loop");
    return ANYN_OK;
}

static int by_time(const void *a, const void *b)
{
    double first = ((const anyn_timing *)a)->seconds;
    double second = ((const anyn_timing *)b)->seconds;
    return (first > second) - (first < second);
}

anyn_status sweep_rank(anyn_ranking *ranking)
{
    qsort(ranking->timings, ranking->count, sizeof *ranking->timings, by_time);
    while (ranking->count != 0 && isinf(ranking->timings[ranking->count - 1].seconds))
        ranking->timings[--ranking->count] = (anyn_timing){0};
    return ranking->count != 0 ? ANYN_OK
                               : FAIL(ANYN_GPU_FAILED, "the launcher failed in every geometry");
}
