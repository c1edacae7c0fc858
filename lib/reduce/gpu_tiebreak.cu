/* Finds the first extreme or NaN, in index order, after a reduction in storage order. */
#include "cuda/walk.cuh"
#include "reduce/kernel.h"
#include "views/lattice.cuh"

typedef struct reduce_tiebreak tiebreak_launch;

DEVICE void prefetch_tie(const tiebreak_launch *launch, uint32_t offset)
{
    prefetch_line((uint64_t)element_address(launch->data, launch->lattice, launch->size, offset));
}

DEVICE struct tie load_tie(const tiebreak_launch *launch, uint32_t offset)
{
    struct tie tie = {0, {load_element(launch->data, launch->lattice, launch->size, offset), 0}};
    return tie;
}

DEVICE bool has_lead(const tiebreak_launch *launch, struct tie tie, int lead)
{
    struct ties ties = launch->ties[lead];
    return (tie.elements[0] & ties.mask) - ties.low <= ties.width;
}

#include "views/tiebreak.cuh"

extern "C" __global__ void __launch_bounds__(TIEBREAK_THREADS, TIEBREAK_RESIDENT)
    reduce_tiebreak(const tiebreak_launch launch)
{
    break_ties(&launch);
}
