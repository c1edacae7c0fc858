/* The sieve's kernels: the large primes, or tests, mark a window, blocks sieve its segments, and
 * the primes that are left are listed. */
#include "cuda/mail.h"
#include "cuda/scan.cuh"
#include "primes/sieve_segment.cuh"
#include "primes/sieve_tests.cuh"

/* Returns this thread's part of the segment's count. A warp takes a tile at a time. */
DEVICE uint32_t count_and_store(struct segment segment, const struct gpu_window *window)
{
    enum { TILE_FOURS = TILE_WORDS / 4 };
    uint32_t total = 0;
    for (uint32_t tile = threadIdx.x / WARP_THREADS; tile < tiles_in(segment);
         tile += SEGMENT_WARPS) {
        uint32_t count = 0;
#pragma unroll
        for (uint32_t round = 0; round < TILE_FOURS; round += WARP_THREADS) {
            uint32_t i = tile * TILE_FOURS + round + this_lane();
            uint4 four = ((const uint4 *)segment_words)[i];
            count += __popc(four.x) + __popc(four.y) + __popc(four.z) + __popc(four.w);
            if (window->words)
                ((uint4 *)(window->words + segment.offset))[i] = four;
        }
        total += count;
        if (window->tile_counts) {
            count = anyn_warp_sum(count);
            if (this_lane() == 0)
                window->tile_counts[segment.offset / TILE_WORDS + tile] = count;
        }
    }
    __syncthreads();
    return total;
}

/* A window that is to be listed has a block for each segment. */
extern "C" __global__ void __launch_bounds__(SEGMENT_THREADS)
    sieve_segments(const struct segments_launch launch)
{
    const struct gpu_window *window = &launch.window;
    uint32_t address = segment_address();
    uint32_t count = 0;
    for (uint32_t i = blockIdx.x; i < launch.segments; i += gridDim.x) {
        struct segment segment = segment_of(window, i, address);
        sieve_segment(segment, &launch);
        count += count_and_store(segment, window);
    }
    count = anyn_block_sum(count);
    if (threadIdx.x == 0) {
        if (window->segment_counts)
            window->segment_counts[blockIdx.x] = count;
        launch.mail[blockIdx.x] = mail_wrap(count);
    }
}

extern "C" __global__ void __launch_bounds__(TESTING_THREADS)
    sieve_tests(const struct tests_launch launch)
{
    uint32_t offset = blockIdx.x * launch.block_words;
    struct stretch stretch = part_of(launch.stretch, offset, launch.block_words);
    test_stretch(stretch);
    if (threadIdx.x >= word_count(stretch))
        return;
    if (launch.marks)
        launch.marks[offset + threadIdx.x] = tested_words[threadIdx.x];
    else
        launch.mail[offset + threadIdx.x] = mail_wrap(tested_words[threadIdx.x]);
}

/* The set bits of a block's tile, in order, so that its threads can share them evenly. */
static __shared__ uint16_t tile_bits[32 * TILE_WORDS];

/* Returns how many there are. */
DEVICE uint32_t gather_bits(const uint32_t *tile)
{
    __shared__ uint32_t warp_counts[TILE_WORDS / WARP_THREADS];
    uint32_t word = __ldcs(&tile[threadIdx.x]);
    uint32_t end = warp_running_sum(__popc(word));
    if (this_lane() == WARP_THREADS - 1)
        warp_counts[threadIdx.x / WARP_THREADS] = end;
    __syncthreads();
    uint32_t total = 0;
#pragma unroll
    for (uint32_t warp = 0; warp < TILE_WORDS / WARP_THREADS; warp++) {
        end += warp < threadIdx.x / WARP_THREADS ? warp_counts[warp] : 0;
        total += warp_counts[warp];
    }
    while (word != 0) {
        uint32_t highest = 31 - __clz(word);
        tile_bits[--end] = (uint16_t)(32 * threadIdx.x + highest);
        word ^= 1U << highest;
    }
    __syncthreads();
    return total;
}

DEVICE uint64_t tile_start(const struct gpu_window *window, uint32_t tile)
{
    return (first_word(window->stretch) + tile * TILE_WORDS) * WORD_NUMBERS;
}

/* A prime that misses most segments marks the whole window, in the L2 cache. */
extern "C" __global__ void __launch_bounds__(TILE_WORDS)
    sieve_marks(const struct marks_launch launch)
{
    /* The smaller primes wait for their marks, and the larger ones for their phases. A prime that
     * is above any grid's size shuffles the tiles, so that the two overlap. */
    uint32_t tile = (uint32_t)(blockIdx.x * 1000003ULL % gridDim.x);
    uint32_t count = gather_bits(launch.primes.words + tile * TILE_WORDS);
    uint32_t start = (uint32_t)tile_start(&launch.primes, tile);
    uint64_t byte = 4 * first_word(launch.stretch);
    uint32_t end = (uint32_t)word_count(launch.stretch) * WORD_NUMBERS;
    uint32_t origin = pattern_origin(byte);
    for (uint32_t i = threadIdx.x; i - this_lane() < count; i += TILE_WORDS) {
        struct walk walk = {end, 0, 0};
        if (i < count)
            walk = quick_walk(WIDE_PRIME, byte, start + number_of(tile_bits[i]));
        for (; walk.at < end; walk = walk_on(walk))
            if (!is_in_pattern(origin, walk.at, SPOKES - 1))
                atomicAnd(&launch.marks[bit_of(walk.at) / 32], mask_without(bit_of(walk.at)));
        __syncwarp();
    }
}

/* The primes in the window before a tile: those of earlier segments, and of tiles in its own. */
DEVICE uint32_t rank_of(const struct gpu_window *window, uint32_t tile)
{
    uint32_t segment_tiles = window->segment_words / TILE_WORDS;
    uint32_t segment = tile / segment_tiles;
    uint32_t rank = 0;
    for (uint32_t i = threadIdx.x; i < segment; i += TILE_WORDS)
        rank += window->segment_counts[i];
    for (uint32_t i = segment * segment_tiles + threadIdx.x; i < tile; i += TILE_WORDS)
        rank += window->tile_counts[i];
    return anyn_block_sum(rank);
}

extern "C" __global__ void __launch_bounds__(TILE_WORDS) sieve_list(const struct list_launch launch)
{
    uint32_t tile = launch.first_tile + blockIdx.x;
    uint32_t first = rank_of(&launch.window, tile) - launch.first_rank; /* it may wrap around */
    uint32_t count = gather_bits(launch.window.words + tile * TILE_WORDS);
    uint64_t start = tile_start(&launch.window, tile);
    for (uint32_t i = threadIdx.x; i < count; i += TILE_WORDS)
        if (first + i < launch.room)
            launch.primes[first + i] = start + number_of(tile_bits[i]);
}
