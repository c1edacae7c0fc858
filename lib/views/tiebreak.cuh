/* Follows a trail; see trail.h. Before including this, an operation defines:
 *
 *   tiebreak_launch    its kernel's parameter, with a member `tiebreak`
 *   prefetch_tie       starts the elements at an offset on their way
 *   load_tie           the elements at an offset
 *   has_lead           whether those elements have a lead's winning score */
#ifndef ANYN_VIEWS_TIEBREAK_CUH
#define ANYN_VIEWS_TIEBREAK_CUH

#include "cuda/mail.h"
#include "cuda/warp.cuh"
#include "views/trail.h"

/* The lowest that this block knew of when the round began, and that it knows of now. */
__shared__ unsigned long long first_places[TRAIL_LEADS], found_places[TRAIL_LEADS];

/* Of a footprint's element `i`, from the trail's start. */
DEVICE uint32_t offset_on_trail(struct gait gait, uint32_t footprint, uint32_t i)
{
    uint32_t group = footprint >> gait.group_bits;
    uint32_t member = footprint - (group << gait.group_bits);
    uint32_t run = i >> gait.run_bits;
    return (group << (gait.group_bits + gait.footprint_bits)) +
           (((run << gait.group_bits) + member - run) << gait.run_bits) + i;
}

DEVICE unsigned leads_in(const struct tiebreak *tiebreak, uint32_t number)
{
    struct footprint footprint = tiebreak->trail[number];
#pragma unroll
    for (int lead = 0; lead < SCORED_LEADS; lead++)
        if (footprint.digests[lead] == tiebreak->digests[lead])
            footprint.leads |= tiebreak->scored & 1 << lead;
    return footprint.leads & tiebreak->leads;
}

/* A footprint is read again in pieces, one for each warp. Each is all or part of a run. */
enum { PIECES = TIEBREAK_THREADS / WARP_THREADS };

DEVICE uint32_t piece_length(const struct tiebreak *tiebreak)
{
    return (1U << tiebreak->gait.footprint_bits) / PIECES;
}

/* Of a footprint's consecutive elements from `i`; or UINT32_MAX if none is in the launch. */
DEVICE uint32_t lowest_rank_from(const struct tiebreak *tiebreak, uint32_t footprint, uint32_t i,
                                 uint32_t length)
{
    uint32_t start = offset_on_trail(tiebreak->gait, footprint, i);
    uint32_t first = max(start, tiebreak->early) - tiebreak->early;
    uint32_t end = min(max(start + length, tiebreak->early) - tiebreak->early, tiebreak->count);
    return first < end
               ? lowest_rank(&tiebreak->ranking, tiebreak->start + first, tiebreak->start + end - 1)
               : UINT32_MAX;
}

DEVICE uint32_t lowest_rank_in(const struct tiebreak *tiebreak, uint32_t footprint)
{
    const uint32_t run_length = 1 << tiebreak->gait.run_bits;
    uint32_t lowest = UINT32_MAX;
    ROLLED
    for (uint32_t i = 0; i < 1U << tiebreak->gait.footprint_bits; i += run_length)
        lowest = min(lowest, lowest_rank_from(tiebreak, footprint, i, run_length));
    return lowest;
}

/* Those of the leads that an element of this rank could take. */
DEVICE unsigned leads_open_to(unsigned leads, uint32_t rank)
{
#pragma unroll
    for (int lead = 0; lead < TRAIL_LEADS; lead++)
        leads &= ~((unsigned)(rank >= first_places[lead] >> 32) << lead);
    return leads;
}

/* A footprint that could hold the first element of some leads. */
struct suspect {
    uint32_t footprint, leads;
};

/* By one warp, for `length` elements from an offset. */
DEVICE void search_piece(const tiebreak_launch *launch, int lead, uint32_t start, uint32_t length)
{
    const struct tiebreak *tiebreak = &launch->tiebreak;
    uint64_t first = first_places[lead];
    ROLLED
    for (uint32_t i = this_lane(); i < length; i += WARP_THREADS) {
        if (start + i >= tiebreak->count)
            continue;
        struct tie elements = load_tie(launch, start + i);
        uint64_t place = place_of(&tiebreak->ranking, tiebreak->start, start + i);
        if (place < first && has_lead(launch, elements, lead))
            first = place;
    }
    if (__any_sync(ALL_LANES, first != first_places[lead])) {
        first = anyn_warp_min(first);
        if (this_lane() == 0)
            atomicMin(&found_places[lead], first);
    }
}

DEVICE void read_piece(const tiebreak_launch *launch, struct suspect suspect, unsigned piece)
{
    const struct tiebreak *tiebreak = &launch->tiebreak;
    uint32_t length = piece_length(tiebreak);
    if (suspect.leads == 0)
        return;
    uint32_t start =
        offset_on_trail(tiebreak->gait, suspect.footprint, piece * length) - tiebreak->early;
    uint32_t rank = lowest_rank_from(tiebreak, suspect.footprint, piece * length, length);
    ROLLED
    for (unsigned leads = suspect.leads; leads != 0; leads &= leads - 1)
        if (rank < first_places[__ffs(leads) - 1] >> 32)
            search_piece(launch, __ffs(leads) - 1, start, length);
}

/* By all threads. The block ends with the lowest places that any has told of. */
DEVICE void trade_places(const struct tiebreak *tiebreak)
{
    __syncthreads();
    if (threadIdx.x < TRAIL_LEADS) {
        uint64_t ours = found_places[threadIdx.x];
        first_places[threadIdx.x] = found_places[threadIdx.x] =
            min_u64(ours, ~atomicMax(&tiebreak->totals->places[threadIdx.x], ~ours));
    }
    __syncthreads();
}

/* A warp puts forward its suspect with the lowest rank, since what is found there tends to rule out
 * the rest. That thread is left with no leads. */
DEVICE struct suspect put_forward(const tiebreak_launch *launch, struct suspect *mine,
                                  uint32_t rank)
{
    const struct tiebreak *tiebreak = &launch->tiebreak;
    unsigned lane =
        anyn_warp_min(mine->leads != 0 ? (uint64_t)rank << 32 | this_lane() : UINT64_MAX) %
        WARP_THREADS;
    struct suspect chosen = {__shfl_sync(ALL_LANES, mine->footprint, lane),
                             __shfl_sync(ALL_LANES, mine->leads, lane)};
    mine->leads = this_lane() == lane ? 0 : mine->leads;
    uint32_t i = (this_lane() << tiebreak->gait.footprint_bits) / WARP_THREADS;
    uint32_t offset = offset_on_trail(tiebreak->gait, chosen.footprint, i) - tiebreak->early;
    if (chosen.leads != 0 && offset < tiebreak->count)
        prefetch_tie(launch, offset);
    return chosen;
}

/* Each thread takes a footprint. */
DEVICE void follow_trail(const tiebreak_launch *launch, uint32_t footprint)
{
    __shared__ struct suspect suspects[PIECES];
    const struct tiebreak *tiebreak = &launch->tiebreak;
    unsigned warp = threadIdx.x / WARP_THREADS;
    struct suspect mine = {footprint,
                           footprint < tiebreak->footprints ? leads_in(tiebreak, footprint) : 0};
    uint32_t rank = mine.leads != 0 ? lowest_rank_in(tiebreak, footprint) : 0;
    for (mine.leads = leads_open_to(mine.leads, rank); __syncthreads_or(mine.leads);
         mine.leads = leads_open_to(mine.leads, rank)) {
        struct suspect chosen = put_forward(launch, &mine, rank);
        if (this_lane() == 0)
            suspects[warp] = chosen;
        __syncthreads();
        /* Often only the first piece of each is open, so the warps take turns at that. */
        ROLLED
        for (unsigned i = 0; i < PIECES; i++)
            read_piece(launch, suspects[(warp + i) % PIECES], i);
        trade_places(tiebreak);
    }
}

DEVICE void send_firsts(const tiebreak_launch *launch)
{
    const struct tiebreak *tiebreak = &launch->tiebreak;
    unsigned lead = threadIdx.x;
    if (lead < TRAIL_LEADS) {
        uint64_t place =
            min_u64(first_places[lead], ~atomicExch(&tiebreak->totals->places[lead], 0));
        struct tie first = load_tie(launch, (uint32_t)place);
        first.place = place;
        tiebreak->answer->firsts[lead] = first;
    }
    __syncthreads();
    if (lead == 0) {
        __threadfence_system();
        tiebreak->answer->mail = mail_wrap(0);
    }
}

DEVICE void break_ties(const tiebreak_launch *launch)
{
    assume_block(TIEBREAK_THREADS);
    if (threadIdx.x < TRAIL_LEADS)
        first_places[threadIdx.x] = found_places[threadIdx.x] =
            launch->tiebreak.places[threadIdx.x];
    __syncthreads();
    /* Suspects come in clusters, so neighbours go to different blocks. */
    ROLLED
    for (uint32_t first = blockIdx.x; first < launch->tiebreak.footprints;
         first += gridDim.x * TIEBREAK_THREADS)
        follow_trail(launch, first + threadIdx.x * gridDim.x);
    if (anyn_last_block(&launch->tiebreak.totals->ticket))
        send_firsts(launch);
}

#endif
