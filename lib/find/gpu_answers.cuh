/* From a tile's sums to its part of the map, or to its best positions. */
#ifndef ANYN_FIND_GPU_ANSWERS_CUH
#define ANYN_FIND_GPU_ANSWERS_CUH

#include "find/gpu_quarters.cuh"
#include "find/gpu_tile.cuh"

DEVICE uint32_t slot_of(const struct score_launch *launch)
{
    return launch->parts == 1 ? blockIdx.x : blockIdx.x / launch->parts;
}

DEVICE uint32_t number_of(const struct score_launch *launch)
{
    return launch->tiles ? launch->tiles[slot_of(launch)] : launch->first + slot_of(launch);
}

DEVICE struct tile tile_of(const struct score_launch *launch)
{
    assume_block(FIND_THREADS);
    const struct scene *scene = &launch->scene;
    uint32_t number = number_of(launch);
    return tile_at(scene, number % scene->tiles_across * TILE_WIDTH,
                   number / scene->tiles_across * TILE_HEIGHT,
                   blockIdx.x - slot_of(launch) * launch->parts, launch->parts);
}

/* Returns whether this block now holds the whole of its tile's sums. */
DEVICE bool pool_parts(sum sums[][OWNED], unsigned count, const struct score_launch *launch)
{
    if (launch->parts == 1)
        return true;
    sum *pooled = (sum *)launch->pool.sums + slot_of(launch) * count * TILE_AREA + threadIdx.x;
#pragma unroll
    for (unsigned i = 0; i < TERMS * OWNED; i++)
        if (i / OWNED < count)
            atomicAdd(&pooled[i * FIND_THREADS], sums[i / OWNED][i % OWNED]);
    __threadfence();
    __syncthreads();
    if (!__syncthreads_or(threadIdx.x == 0 && atomicAdd(&launch->pool.tickets[slot_of(launch)],
                                                        1) == launch->parts - 1))
        return false;
    __threadfence();
#pragma unroll
    for (unsigned i = 0; i < TERMS * OWNED; i++)
        if (i / OWNED < count)
            sums[i / OWNED][i % OWNED] = __ldcg(&pooled[i * FIND_THREADS]);
    return true;
}

DEVICE void write_map(const anyn_value scores[OWNED], const struct score_launch *launch,
                      anyn_dtype dtype, uint64_t first, unsigned count)
{
    char *place = (char *)launch->map + first * size_of(dtype);
#pragma unroll
    for (unsigned i = 0; i < OWNED; i++, place += (uint64_t)launch->scene.across * size_of(dtype))
        if (i < count)
            store_score(place, 0, dtype, scores[i]);
}

DEVICE void write_standings(const anyn_value scores[OWNED], const struct score_launch *launch,
                            const struct tile *tile, anyn_metric metric, unsigned count)
{
    const struct standings *standings = &launch->standings;
    uint64_t ranks[OWNED];
#pragma unroll
    for (unsigned i = 0; i < OWNED; i++)
        ranks[i] = i < count ? rank_of(metric, scores[i]) : NO_RANK;
    struct position first = {tile->left + owned_x(), tile->top + owned_y()};
    struct candidate best = best_in_quarter(ranks, first, USUAL_WIDTH_BITS);
    uint32_t number = standings->ranks ? number_of(launch) : launch->first + slot_of(launch);
    post_quarter(standings, (uint64_t)number * QUARTERS + tile->warp, ranks, best);
}

DEVICE void answer(const anyn_value scores[OWNED], const struct score_launch *launch,
                   const struct tile *tile, anyn_metric metric)
{
    const struct scene *scene = tile->scene;
    uint32_t x = tile->left + owned_x();
    uint32_t y = tile->top + owned_y();
    unsigned count = x < scene->across && y < scene->down ? scene->down - y : 0;
    uint64_t first = (uint64_t)y * scene->across + x;
    if (!launch->map)
        write_standings(scores, launch, tile, metric, count);
    else if (size_of(launch->map_dtype) == 8)
        write_map(scores, launch, ANYN_U64, first, count);
    else
        write_map(scores, launch, metric == ANYN_NCC ? ANYN_F32 : ANYN_U32, first, count);
}

/* ---- ssd and ncc --------------------------------------------------------------------------- */

DEVICE double comoment_of_sums(uint64_t n, sum products, sum a, sum b)
{
    return SUM_BITS == 32 ? small_comoment((double)n, products, a, b) : comoment(n, products, a, b);
}

DEVICE void answer_correlation(sum sums[TERMS][OWNED], const struct score_launch *launch,
                               const struct tile *tile, anyn_metric metric)
{
    struct sample_sums sample = *tile->scene->sums;
    uint64_t n = sample.pixels * colours_of(&tile->scene->sample);
    double spread = comoment_of_sums(n, sample.squares, sample.sum, sample.sum);
    anyn_value scores[OWNED];
#pragma unroll
    for (unsigned i = 0; i < OWNED; i++) {
        if (metric == ANYN_SSD)
            scores[i].u = (sum)ssd_of(sums[PAIRED][i], sums[SQUARES][i], sample.squares);
        else
            scores[i].f = ncc_of(
                comoment_of_sums(n, sums[PAIRED][i], sums[VALUES][i], sample.sum),
                comoment_of_sums(n, sums[SQUARES][i], sums[VALUES][i], sums[VALUES][i]), spread);
    }
    answer(scores, launch, tile, metric);
}

DEVICE void answer_terms(sum sums[TERMS][OWNED], const struct score_launch *launch,
                         const struct tile *tile)
{
    if (launch->scene.metric == ANYN_SSD)
        answer_correlation(sums, launch, tile, ANYN_SSD);
    else
        answer_correlation(sums, launch, tile, ANYN_NCC);
}

#endif
