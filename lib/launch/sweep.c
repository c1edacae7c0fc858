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

/* The launch must have one axis. */
static anyn_timing *entry_for(anyn_ranking *ranking, const anyn_launch *launch)
{
    anyn_timing *entry = ranking->timings;
    for (; entry < ranking->timings + ranking->count; entry++)
        if (entry->blocks == launch->grid[0] && entry->threads == launch->block[0])
            return entry;
    ranking->count++;
    *entry = (anyn_timing){.blocks = launch->grid[0], .threads = launch->block[0]};
    return entry;
}

/* A launch that skips elements would win unfairly, and one whose index overflows would do harm. */
static anyn_status check_fit_to_time(const anyn_launch *launch, const anyn_limits *limits)
{
    anyn_verdict verdict = {.ok = true};
    find_faults(&verdict, launch, limits);
    if (!verdict.ok)
        return FAIL(ANYN_INVALID, "cannot time that launch. %s", verdict.findings[0].message);
    if (!has_one_axis(launch))
        return FAIL(ANYN_INVALID, "a sweep times grids and blocks of one dimension only");
    return ANYN_OK;
}

static void list_grid(anyn_ranking *ranking, anyn_launch launch, const anyn_limits *limits,
                      uint64_t blocks)
{
    uint64_t cover = divide_up(launch.count, launch.block[0]);
    launch.grid[0] = min_u64(blocks, min_u64(cover, limits->max_grid[0]));
    anyn_verdict verdict = {.ok = true};
    find_faults(&verdict, &launch, limits);
    if (verdict.ok)
        entry_for(ranking, &launch);
}

static void list_grids(anyn_ranking *ranking, anyn_launch launch, const anyn_limits *limits,
                       unsigned threads)
{
    launch.block[0] = threads;
    for (size_t i = 0; i < sizeof quarter_waves / sizeof *quarter_waves; i++)
        list_grid(ranking, launch, limits,
                  divide_up(anyn_wave_(limits, threads) * quarter_waves[i], 4));
    for (size_t i = 0; i < sizeof thread_elements / sizeof *thread_elements; i++)
        list_grid(ranking, launch, limits,
                  divide_up(launch.count, (uint64_t)threads * thread_elements[i]));
}

anyn_status sweep_list(anyn_ranking *ranking, const anyn_launch *launch, const anyn_limits *limits)
{
    if (launch->count == 0)
        return FAIL(ANYN_EMPTY, "with no elements there is no launch to time");
    bool has_grid = !is_unset(launch->grid);
    bool keeps_block = !has_grid && !is_unset(launch->block);
    if (has_grid) {
        TRY(check_fit_to_time(launch, limits));
        entry_for(ranking, launch)->given = true;
    }
    anyn_launch planned = keeps_block ? with_planned_grid(*launch, *limits)
                                      : with_planned_block_and_grid(*launch, *limits);
    planned.grid_stride = launch->grid_stride; /* a sweep cannot add a loop to the kernel */
    anyn_status status = check_fit_to_time(&planned, limits);
    if (status == ANYN_OK)
        entry_for(ranking, &planned)->planned = true;
    if (keeps_block) {
        TRY(status);
        list_grids(ranking, planned, limits, planned.block[0]);
        return ANYN_OK;
    }
    for (unsigned threads = ANYN_WARP_THREADS; threads <= limits->max_threads; threads *= 2)
        list_grids(ranking, planned, limits, threads);
    return ranking->count != 0 ? ANYN_OK : status;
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
