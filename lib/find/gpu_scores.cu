/* The kernels that score tiles, built for sums of 32 bits and of 64. */
#include "find/gpu_answers.cuh"
#include "find/gpu_pairs.cuh"
#include "find/gpu_products.cuh"

/* ---- ssd and ncc --------------------------------------------------------------------------- */

DEVICE void correlate(const struct tile *tile, const struct term *term)
{
#if __CUDA_ARCH__ >= 800
    add_products(tile, term);
#else
    add_pairs((struct pairing){BYTE_PRODUCTS, 1}, tile, term);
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

DEVICE void answer_pairs(const struct score_launch *launch, const struct tile *tile,
                         anyn_metric metric)
{
    sum sums[1][OWNED];
    take_board(sums[PAIRED]);
    if (!pool_parts(sums, 1, launch))
        return;
    sum pixels = launch->scene.sums->pixels;
    anyn_value scores[OWNED];
#pragma unroll
    for (unsigned i = 0; i < OWNED; i++)
        scores[i].u = metric == ANYN_EQUAL ? pixels - sums[PAIRED][i] : sums[PAIRED][i];
    answer(scores, launch, tile, metric);
}

KERNEL find_sad(struct score_launch launch)
{
    struct tile tile = tile_of(&launch);
    struct term term = colours_term(&tile, 0, 0);
    clear_board();
    if (bytes_in_value(&launch.scene) == 1)
        add_pairs((struct pairing){BYTE_DISTANCES, 1}, &tile, &term);
    else
        add_pairs((struct pairing){SHORT_DISTANCES, 2}, &tile, &term);
    answer_pairs(&launch, &tile, ANYN_SAD);
}

#if SUM_BITS == 32
KERNEL find_equal(struct score_launch launch)
{
    struct tile tile = tile_of(&launch);
    struct term term = {tile.corner, launch.scene.stencil.words, 0, 0, 1, 0};
    clear_board();
    switch (launch.scene.planes.values) {
    case 1: add_pairs((struct pairing){UNEQUAL_CELLS, CELL}, &tile, &term); break;
    case 2: add_pairs((struct pairing){UNEQUAL_PIXELS, 2}, &tile, &term); break;
    case 3: add_pairs((struct pairing){UNEQUAL_PIXELS, 3}, &tile, &term); break;
    case 4: add_pairs((struct pairing){UNEQUAL_PIXELS, 4}, &tile, &term); break;
    case 6: add_pairs((struct pairing){UNEQUAL_PIXELS, 6}, &tile, &term); break;
    default: add_pairs((struct pairing){UNEQUAL_PIXELS, MOST_PLANES}, &tile, &term);
    }
    answer_pairs(&launch, &tile, ANYN_EQUAL);
}
#endif
