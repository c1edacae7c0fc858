/* The kernels that score tiles, built for sums of 32 bits and of 64. */
#include "find/gpu_answers.cuh"
#include "find/gpu_edges.cuh"
#include "find/gpu_pairs.cuh"
#include "find/gpu_products.cuh"

/* ---- ssd and ncc --------------------------------------------------------------------------- */

DEVICE void correlate(const struct tile *tile, const struct layers *layers)
{
#if __CUDA_ARCH__ >= 800
    add_products(tile, layers);
#else
    add_pairs((struct pairing){BYTE_PRODUCTS, 1}, tile, layers);
#endif
}

DEVICE void sum_correlations(sum owned[OWNED], const struct score_launch *launch,
                             const struct tile *tile, unsigned term)
{
#if __CUDA_ARCH__ == 900 && SUM_BITS == 32
    if (launch->correlated) {
        put_on_board((const struct held *)launch->correlated +
                     (blockIdx.x * correlations_in(tile->scene) + term) * HELD_IN_TILE);
        return take_board(owned);
    }
#endif
    clear_board();
    ROLLED
    for (unsigned i = 0; i < weights_in(tile->scene, term); i++) {
        struct layers layers = layers_of(tile, term, i);
        correlate(tile, &layers);
    }
    take_board(owned);
}

DEVICE void sum_opaque_windows(sum sums[TERMS][OWNED], const struct tile *tile)
{
    bool is_ncc = tile->scene->metric == ANYN_NCC;
    if (is_ncc && SUM_BITS == 32) /* both at once fit the registers */
        return sum_windows(sums, tile, SQUARES, VALUES);
    sum_windows(sums, tile, SQUARES, SQUARES);
    if (is_ncc)
        sum_windows(sums, tile, VALUES, VALUES);
}

/* The products need all the registers, so a mask's terms come first and wait in memory. */
KERNEL(FIND_THREADS, FIND_RESIDENT) find_direct(struct score_launch launch)
{
    struct tile tile = tile_of(&launch);
    sum sums[TERMS][OWNED];
    sum waiting[TERMS][OWNED];
    ROLLED
    for (unsigned term = correlations_in(&launch.scene) - 1;; term--) {
        sum_correlations(sums[PAIRED], &launch, &tile, term);
        if (term == PAIRED)
            break;
#pragma unroll
        for (unsigned i = 0; i < OWNED; i++)
            waiting[term][i] = sums[PAIRED][i];
    }
    if (correlations_in(&launch.scene) == 1)
        sum_opaque_windows(sums, &tile);
    else
#pragma unroll
        for (unsigned i = OWNED; i < TERMS * OWNED; i++)
            sums[i / OWNED][i % OWNED] = waiting[i / OWNED][i % OWNED];
    if (pool_parts(sums, terms_of(launch.scene.metric), &launch))
        answer_terms(sums, &launch, &tile);
}

#if SUM_BITS == 32
/* The same for a small, opaque sample, where the choices above are 3% of a tile's time. */
KERNEL(FIND_THREADS, FIND_RESIDENT) find_opaque(struct score_launch launch)
{
    struct tile tile = tile_of(&launch);
    sum sums[TERMS][OWNED];
    launch.correlated = NULL;
    sum_correlations(sums[PAIRED], &launch, &tile, PAIRED);
    sum_opaque_windows(sums, &tile);
    if (pool_parts(sums, terms_of(launch.scene.metric), &launch))
        answer_terms(sums, &launch, &tile);
}
#endif

/* ---- The same, after the transforms -------------------------------------------------------- */

/* A block takes one term of a run of tiles. */
KERNEL(FIND_THREADS, FIND_RESIDENT) find_edges(struct score_launch launch)
{
    assume_block(FIND_THREADS);
    const struct scene *scene = &launch.scene;
    uint32_t runs = divide_up(scene->tiles_across, edge_run(scene));
    uint32_t first = blockIdx.x % runs * edge_run(scene);
    uint32_t row = blockIdx.x / runs % edge_rows(scene);
    struct tile tile = tile_at(scene, first * TILE_WIDTH, row * TILE_HEIGHT, 0, 1);
    uint32_t count = min(edge_run(scene), scene->tiles_across - first);
    if (blockIdx.x / runs < edge_rows(scene))
        write_edges(&launch.correlations.edges, tile, count, SQUARES);
    else
        write_edges(&launch.correlations.edges, tile, count, VALUES);
}

DEVICE void load_correlations(sum owned[OWNED], const struct correlations *correlations,
                              const struct tile *tile, unsigned term)
{
    uint32_t x = tile->left + owned_x();
    uint32_t y = tile->top + owned_y() - correlations->top;
    uint64_t pitch = (uint64_t)tile->scene->tiles_across * TILE_WIDTH;
    const sum *sums = (const sum *)correlations->sums + (term * correlations->rows + y) * pitch + x;
#pragma unroll
    for (unsigned i = 0; i < OWNED; i++)
        owned[i] =
            x < tile->scene->across && y + i < correlations->rows ? __ldcs(sums + i * pitch) : 0;
}

DEVICE void take_window_term(sum sums[TERMS][OWNED], const struct correlations *correlations,
                             const struct tile *tile, unsigned term)
{
    if (term < correlations_in(tile->scene))
        load_correlations(sums[term], correlations, tile, term);
    else
        sum_windows_by_edges(sums[term], &correlations->edges, tile, term);
}

KERNEL(FIND_THREADS, FIND_RESIDENT) find_transformed(struct score_launch launch)
{
    struct tile tile = tile_of(&launch);
    sum sums[TERMS][OWNED];
    take_window_term(sums, &launch.correlations, &tile, SQUARES);
    if (launch.scene.metric == ANYN_NCC)
        take_window_term(sums, &launch.correlations, &tile, VALUES);
    load_correlations(sums[PAIRED], &launch.correlations, &tile, PAIRED);
    answer_terms(sums, &launch, &tile);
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

KERNEL(FIND_THREADS, FIND_RESIDENT) find_sad(struct score_launch launch)
{
    struct tile tile = tile_of(&launch);
    struct layers layers = colour_layers(&tile, 0, 0);
    clear_board();
    if (bytes_in_value(&launch.scene) == 1)
        add_pairs((struct pairing){BYTE_DISTANCES, 1}, &tile, &layers);
    else
        add_pairs((struct pairing){SHORT_DISTANCES, 2}, &tile, &layers);
    answer_pairs(&launch, &tile, ANYN_SAD);
}

#if SUM_BITS == 32
KERNEL(FIND_THREADS, FIND_RESIDENT) find_equal(struct score_launch launch)
{
    struct tile tile = tile_of(&launch);
    struct layers layers = {tile.corner, launch.scene.overlay.words, 0, 0, 1, 0};
    clear_board();
    switch (launch.scene.planes.values) {
    case 1: add_pairs((struct pairing){UNEQUAL_CELLS, CELL}, &tile, &layers); break;
    case 2: add_pairs((struct pairing){UNEQUAL_PIXELS, 2}, &tile, &layers); break;
    case 3: add_pairs((struct pairing){UNEQUAL_PIXELS, 3}, &tile, &layers); break;
    case 4: add_pairs((struct pairing){UNEQUAL_PIXELS, 4}, &tile, &layers); break;
    case 6: add_pairs((struct pairing){UNEQUAL_PIXELS, 6}, &tile, &layers); break;
    default: add_pairs((struct pairing){UNEQUAL_PIXELS, MOST_PLANES}, &tile, &layers);
    }
    answer_pairs(&launch, &tile, ANYN_EQUAL);
}
#endif
