/* The kernels that score tiles, built for sums of 32 bits and of 64. */
#include "find/gpu_answers.cuh"
#include "find/gpu_pairs.cuh"
#include "find/gpu_products.cuh"

#define KERNEL extern "C" __global__ __launch_bounds__(FIND_THREADS, FIND_RESIDENT) void

/* ---- ssd and ncc --------------------------------------------------------------------------- */

DEVICE void correlate(const struct tile *tile, const struct term *term)
{
#if __CUDA_ARCH__ >= 800
    add_products(tile, term);
#else
    add_pairs(BYTE_PRODUCTS, tile, term);
#endif
}

DEVICE void sum_correlations(sum owned[OWNED], const struct tile *tile, unsigned which)
{
    clear_board();
    ROLLED
    for (unsigned i = 0; i < terms_in(tile->scene, which); i++) {
        struct term term = term_of(tile, which, i);
        correlate(tile, &term);
    }
    take_board(owned);
}

KERNEL find_opaque(struct score_launch launch)
{
    struct tile tile = tile_of(&launch);
    sum sums[MOST_SUMS][OWNED];
    sum_correlations(sums[PAIRED], &tile, PAIRED);
    answer_opaque(sums, &launch, &tile);
}

KERNEL find_masked(struct score_launch launch)
{
    struct tile tile = tile_of(&launch);
    sum sums[MOST_SUMS][OWNED];
    ROLLED
    for (unsigned which = 0; which < sums_in(launch.scene.metric); which++)
        sum_correlations(sums[which], &tile, which);
    answer_masked(sums, &launch, &tile);
}

/* ---- sad and equal ------------------------------------------------------------------------- */

DEVICE void score_pairs(const struct score_launch *launch, enum pairing pairing, anyn_metric metric)
{
    struct tile tile = tile_of(launch);
    struct term term = colours_term(&tile, 0, 0);
    if (metric == ANYN_EQUAL)
        term.layers = 1;
    sum sums[1][OWNED];
    clear_board();
    add_pairs(pairing, &tile, &term);
    take_board(sums[PAIRED]);
    if (!pool_parts(sums, 1, launch))
        return;
    sum pixels = launch->scene.sums->pixels;
    anyn_value scores[OWNED];
#pragma unroll
    for (unsigned i = 0; i < OWNED; i++)
        scores[i].u = metric == ANYN_EQUAL ? pixels - sums[PAIRED][i] : sums[PAIRED][i];
    answer(scores, launch, &tile, metric);
}

KERNEL find_sad(struct score_launch launch)
{
    if (bytes_in_value(&launch.scene) == 1)
        score_pairs(&launch, BYTE_DISTANCES, ANYN_SAD);
    else
        score_pairs(&launch, SHORT_DISTANCES, ANYN_SAD);
}

#if SUM_BITS == 32
KERNEL find_equal(struct score_launch launch)
{
    if (is_sliced(&launch.scene))
        score_pairs(&launch, UNEQUAL_CELLS, ANYN_EQUAL);
    else
        score_pairs(&launch, UNEQUAL_PIXELS, ANYN_EQUAL);
}
#endif
