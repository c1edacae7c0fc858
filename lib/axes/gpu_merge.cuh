/* Merging the tallies of a line: those of a team's threads, and those that pieces have shelved. */
#ifndef ANYN_AXES_GPU_MERGE_CUH
#define ANYN_AXES_GPU_MERGE_CUH

#include "axes/gpu_scales.cuh"
#include "cuda/warp.cuh"

/* The whole block calls this, and the first of each team gets its total. Teams that are seated
 * along their lines are powers of two. */
DEVICE void merge_team(const struct axes_launch *launch, unsigned rank, union tally *tally)
{
    __shared__ uint64_t passed[TALLY_WORDS][AXES_THREADS];
    const unsigned spacing = launch->side_by_side ? launch->abreast : 1;
#pragma unroll 1
    for (unsigned apart = 1; apart < launch->team; apart *= 2) {
        union tally other = {};
        bool takes = (rank & (2 * apart - 1)) == 0 && rank + apart < launch->team;
        if (!launch->side_by_side && apart < WARP_THREADS) {
#pragma unroll
            for (int i = 0; i < tally_words(WORK); i++)
                other.words[i] = __shfl_down_sync(ALL_LANES, tally->words[i], apart);
        } else {
            /* Each thread passes its tally on just once, so its place is never written over. */
#pragma unroll
            for (int i = 0; i < tally_words(WORK); i++)
                if ((rank & (2 * apart - 1)) == apart)
                    passed[i][threadIdx.x] = tally->words[i];
            __syncthreads();
#pragma unroll
            for (int i = 0; i < tally_words(WORK); i++)
                if (takes)
                    other.words[i] = passed[i][threadIdx.x + apart * spacing];
        }
        if (takes)
            merge_scaled(tally, other);
    }
    if (launch->team > (launch->side_by_side ? 1 : WARP_THREADS))
        __syncthreads();
}

DEVICE uint64_t *shelf_place(const struct axes_launch *launch, uint32_t line, unsigned piece)
{
    return launch->shelf->tallies + (piece * launch->shelf_lines + line) * tally_words(WORK);
}

DEVICE void shelve_piece(const struct axes_launch *launch, uint32_t line, unsigned piece,
                         const union tally *tally)
{
#pragma unroll
    for (int i = 0; i < tally_words(WORK); i++)
        shelf_place(launch, line, piece)[i] = tally->words[i];
}

/* Every `apart`th piece from `first` up to `end`, whose tallies become the first's. */
struct group {
    unsigned first, end, apart;
};

DEVICE union tally collect_group(const struct axes_launch *launch, uint32_t line, unsigned rank,
                                 struct group group)
{
    union tally tally = {};
#pragma unroll 4
    for (unsigned piece = group.first + rank * group.apart; piece < group.end;
         piece += launch->team * group.apart) {
        union tally other = {};
#pragma unroll
        for (int i = 0; i < tally_words(WORK); i++)
            other.words[i] = from_shelf(shelf_place(launch, line, piece) + i);
        merge_scaled(&tally, other);
    }
    return tally;
}

#endif
