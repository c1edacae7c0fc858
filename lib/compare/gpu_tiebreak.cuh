/* Finds the first pair with each largest error, and the first mismatches, in index order, after a
 * comparison in storage order. */
#ifndef ANYN_COMPARE_GPU_TIEBREAK_CUH
#define ANYN_COMPARE_GPU_TIEBREAK_CUH

#include "compare/gpu_pairs.cuh"

typedef struct compare_tiebreak tiebreak_launch;

DEVICE void prefetch_tie(const tiebreak_launch *launch, uint32_t offset)
{
    const struct compare_launch *pairs = &launch->pairs;
    prefetch_line(
        (uint64_t)element_address(pairs->a, if_one_type(pairs->a_lattice), a_size(pairs), offset));
    prefetch_line(
        (uint64_t)element_address(pairs->b, if_one_type(pairs->b_lattice), b_size(pairs), offset));
}

DEVICE struct tie load_tie(const tiebreak_launch *launch, uint32_t offset)
{
    struct witness pair = load_pair(&launch->pairs, offset);
    struct tie tie = {0, {pair.a, pair.b}};
    return tie;
}

DEVICE bool has_lead(const tiebreak_launch *launch, struct tie tie, int lead)
{
    struct witness pair = {0, tie.elements[0], tie.elements[1]};
    struct verdict verdict = judge_pair(&launch->pairs, pair);
    if (lead >= ERRORS)
        return verdict.is_mismatch && verdict.is_finite == (lead == FIRST_FINITE);
    bool are_integers = !is_float(a_dtype(&launch->pairs)) && !is_float(b_dtype(&launch->pairs));
    return verdict.is_finite &&
           score_of((enum error)lead, verdict.gap, are_integers) == launch->scores[lead];
}

#include "views/tiebreak.cuh"

#endif
