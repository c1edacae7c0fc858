/* The last block's work: from the grid's totals to the caller's answer. */
#ifndef ANYN_COMPARE_GPU_CONCLUDE_CUH
#define ANYN_COMPARE_GPU_CONCLUDE_CUH

#include "compare/gpu_leaders.cuh"
#include "compare/report.h"

static_assert(TOTALS <= (int)COMPARE_THREADS, "the last block takes a total with each thread");

/* Leaves a zero for the next launch. */
DEVICE uint64_t take_total(const struct compare_launch *launch, int total)
{
    return atomicExch(&launch->totals->totals[total], 0);
}

/* By all threads, for a struct of 64-bit words. NULL gives zeros. */
DEVICE void copy_words(void *to, const void *from, size_t bytes)
{
    ROLLED
    for (unsigned i = threadIdx.x; i < bytes / sizeof(uint64_t); i += COMPARE_THREADS)
        ((uint64_t *)to)[i] = from ? ((const uint64_t *)from)[i] : 0;
}

DEVICE struct witness witness_at(const struct compare_launch *launch, uint64_t index)
{
    return index == ANYN_NO_INDEX ? no_witness() : load_pair(launch, index - launch->first);
}

DEVICE void take_totals(struct comparison *comparison, const struct compare_launch *launch)
{
    int i = threadIdx.x;
    uint64_t total = i < TOTALS ? take_total(launch, i) : 0;
    if (i < TALLIES)
        comparison->tallies[i] = total;
    else if (i >= TOTAL_LOWS && i < TOTAL_HIGHS)
        comparison->region[i - TOTAL_LOWS].low = ~total;
    else if (i >= TOTAL_HIGHS && i < TOTAL_SQUARES)
        comparison->region[i - TOTAL_HIGHS].high = total;
    else if (i >= TOTAL_SQUARES && i < TOTALS)
        comparison->squares[i - TOTAL_SQUARES] = (int64_t)total;
    /* On the first axis, a remainder is the index itself. */
    if (i == TOTAL_FIRST_NONFINITE || i == TOTAL_LOWS)
        *(i == TOTAL_LOWS ? &comparison->first_finite : &comparison->first_nonfinite) =
            witness_at(launch, ~total);
}

/* Unlike mail, these words use all their bits, so a fence must come before the one that is polled.
 */
DEVICE void send_to_host(struct compare_answer *answer, const struct comparison *comparison)
{
    copy_words(&answer->comparison, comparison, sizeof *comparison);
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence_system();
        answer->unequal_mail = mail_wrap((int64_t)comparison->tallies[UNEQUAL]);
    }
}

DEVICE void conclude(const struct compare_launch *launch)
{
    __shared__ struct comparison comparison;
    if (threadIdx.x == COMPARE_THREADS - 1) {
        comparison.terms = launch->terms;
        comparison.count = launch->count;
    }
    take_totals(&comparison, launch);
    find_worst(comparison.worst, launch);
    if (launch->report)
        copy_words(launch->report, NULL, sizeof *launch->report);
    __syncthreads();
    if (launch->answer) {
        send_to_host(launch->answer, &comparison);
    } else if (threadIdx.x == 0) {
        struct rule rule = launch->terms.rule;
        rule.a_dtype = a_dtype(launch);
        rule.b_dtype = b_dtype(launch);
        write_report(&rule, &comparison, launch->report);
        launch->report->device = launch->device;
    }
}

DEVICE void conclude_count(const struct compare_launch *launch)
{
    if (launch->report)
        copy_words(launch->report, NULL, sizeof *launch->report);
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    uint64_t unequal = take_total(launch, UNEQUAL);
    if (launch->answer) {
        launch->answer->unequal_mail = mail_wrap((int64_t)unequal);
    } else {
        launch->report->device = launch->device;
        launch->report->count = launch->count;
        launch->report->unequal = unequal;
    }
}

#endif
