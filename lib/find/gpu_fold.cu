/* Into the folded search of fold.h, and from its map to the caller's, or to the standings. */
#include "find/gpu_quarters.cuh"

/* A block takes part of a row. The sample's come first. */
KERNEL(FIND_THREADS) find_fold(struct fold_launch launch)
{
    assume_block(FIND_THREADS);
    uint32_t sample_blocks = folding_blocks(&launch.folded.sample);
    bool is_sample = blockIdx.x < sample_blocks;
    anyn_image to = is_sample ? launch.folded.sample : launch.folded.image;
    anyn_image from = is_sample ? launch.given.sample : launch.given.image;
    uint32_t block = blockIdx.x - (is_sample ? 0 : sample_blocks);
    uint32_t blocks_across = divide_up(to.width, FOLDED_PIXELS);
    uint32_t left = block % blocks_across * FOLDED_PIXELS;
    fold_pixels(launch.fold, &to, &from,
                (struct position){left + threadIdx.x, block / blocks_across},
                min_u64(left + FOLDED_PIXELS, to.width), FIND_THREADS);
}

/* A warp takes a quarter. */
KERNEL(FIND_THREADS) find_unfold(struct fold_launch launch)
{
    assume_block(FIND_THREADS);
    const struct scene *scene = &launch.given;
    const struct standings *standings = &launch.standings;
    unsigned bits = standings->width_bits;
    unsigned warp = threadIdx.x / WARP_THREADS;
    struct position corner = {(blockIdx.x % scene->tiles_across * 2 + warp % 2) << bits,
                              (blockIdx.x / scene->tiles_across * 2 + warp / 2) *
                                  (QUARTER_AREA >> bits)};
    struct position first = in_quarter(corner, this_lane(), bits);
    uint64_t ranks[LANE_RANKS];
#pragma unroll
    for (unsigned i = 0; i < LANE_RANKS; i++) {
        struct position at = in_quarter(first, i * WARP_THREADS, bits);
        ranks[i] = NO_RANK;
        if (at.x >= scene->across || at.y >= scene->down)
            continue;
        struct position place = folded_position(launch.fold, at.x, at.y);
        anyn_value score = load_score(
            launch.folded_map, (uint64_t)place.y * launch.folded.across + place.x, launch.dtype);
        if (launch.map)
            store_score(launch.map, (uint64_t)at.y * scene->across + at.x, launch.dtype, score);
        ranks[i] = rank_of(scene->metric, score);
    }
    if (!launch.map)
        post_quarter(standings, (uint64_t)blockIdx.x * QUARTERS + warp, ranks,
                     best_in_quarter(ranks, first, bits));
}
