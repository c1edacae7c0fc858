/* A warp's segment of the hard leaves' sieve: striking it, and counting what survives. */
#include "count/kernel.h"
#include "cuda/scan.cuh"

enum {
    /* Four words have a count, in a byte, and each lane sums eight counts. */
    SEGMENT_FOURS = GPU_SEGMENT_WORDS / 4 + 1,
    /* A smaller prime's marks would queue for the same few counts. */
    FIRST_COUNTED_PRIME = 256
};

/* Zeros follow the survivors, to the end of a round of fours. */
struct __align__(16) segment_memory
{
    uint32_t survivors[4 * SEGMENT_FOURS];
    uint8_t counts[SEGMENT_FOURS];
    uint16_t before[4 * SEGMENT_FOURS]; /* each word, or only each lane's 32 */
};

struct hard_segment {
    struct segment_memory *memory; /* shared */
    uint64_t first_word;
    uint32_t words;
};

/* Whole rounds, in each of which a lane takes one. */
DEVICE uint32_t fours_in(struct hard_segment segment)
{
    return (segment.words / (4 * WARP_THREADS) + 1) * WARP_THREADS;
}

DEVICE uint4 four_at(struct hard_segment segment, uint32_t four)
{
    return ((const uint4 *)segment.memory->survivors)[four];
}

/* This and the next return the number of survivors. */
DEVICE uint32_t count_fours(struct hard_segment segment)
{
    uint32_t total = 0;
    __syncwarp();
#pragma unroll 2
    for (uint32_t round = 0; round < fours_in(segment); round += WARP_THREADS) {
        uint4 four = four_at(segment, round + this_lane());
        uint32_t count = __popc(four.x) + __popc(four.y) + __popc(four.z) + __popc(four.w);
        segment.memory->counts[round + this_lane()] = (uint8_t)count;
        total += count;
    }
    __syncwarp();
    return anyn_warp_sum(total);
}

DEVICE uint32_t lay_pattern(struct hard_segment segment, const struct rank *pattern)
{
    uint32_t phase = phase_of(segment.first_word, PATTERN_WORDS);
    for (uint32_t word = this_lane(); word < 4 * fours_in(segment); word += WARP_THREADS)
        segment.memory->survivors[word] =
            word < segment.words ? pattern[(phase + word) % PATTERN_WORDS].bits : 0;
    return count_fours(segment);
}

/* Returns whether it had survived. */
DEVICE bool strike_bit(struct hard_segment segment, uint32_t bit)
{
    uint32_t mask = mask_without(bit);
    uint32_t word = 0;
    if (bit < 32 * segment.words)
        word = atomicAnd(&segment.memory->survivors[bit / 32], mask);
    bool hit = (word & ~mask) != 0;
    if (hit)
        atomicAdd((uint32_t *)segment.memory->counts + bit / 512, UINT32_MAX << (bit / 16 & 24));
    return hit;
}

/* All lanes strike for one prime, each from its own `bit`. Returns how many of `count` are left. */
DEVICE uint32_t strike_stripes(struct hard_segment segment, uint32_t p, uint32_t bit,
                               uint32_t count)
{
    if (p < FIRST_COUNTED_PRIME) {
#pragma unroll 2
        for (uint32_t word = bit / 32; word < segment.words; word += p)
            atomicAnd(&segment.memory->survivors[word], mask_without(bit));
        return count_fours(segment);
    }
    uint32_t lap = 0;
    do
        count -= __popc(__ballot_sync(ALL_LANES, strike_bit(segment, 32 * lap + bit)));
    while ((lap += p) < segment.words);
    __syncwarp();
    return count;
}

/* Each lane that `takes_part` strikes for a prime of its own, and returns its hits. */
DEVICE uint32_t strike_walks(struct hard_segment segment, uint32_t p, uint32_t phase,
                             bool takes_part)
{
    uint32_t end = segment.words * WORD_NUMBERS;
    struct walk walk =
        walk_from(NARROW_PRIME, p, sharpen(NARROW_PRIME, phase, 0), reciprocal(NARROW_PRIME, p));
    uint32_t hits = 0;
    for (walk.at = takes_part ? walk.at : end; __any_sync(ALL_LANES, walk.at < end);
         walk = walk_on(walk))
        hits += strike_bit(segment, near_bit_of(walk.at));
    __syncwarp();
    return hits;
}

/* Gives each word the survivors before it. */
DEVICE void rank_words(struct hard_segment segment)
{
    uint32_t earlier = 0;
    ROLLED
    for (uint32_t round = 0; round < fours_in(segment); round += WARP_THREADS) {
        uint32_t i = round + this_lane();
        uint4 four = four_at(segment, i);
        uint32_t end = earlier + warp_running_sum(segment.memory->counts[i]);
        uint32_t first = end - segment.memory->counts[i];
        uint32_t second = first + __popc(four.x);
        uint32_t third = second + __popc(four.y);
        ((uint2 *)segment.memory->before)[i] =
            make_uint2(first | second << 16, third | (third + __popc(four.z)) << 16);
        earlier = __shfl_sync(ALL_LANES, end, WARP_THREADS - 1);
    }
    __syncwarp();
}

DEVICE uint32_t sum_of_bytes(uint64_t bytes)
{
    return __vsadu4((uint32_t)bytes, 0) + __vsadu4((uint32_t)(bytes >> 32), 0);
}

/* Counts past the segment's zeros are stale, but no leaf comes after them. */
DEVICE void rank_lanes(struct hard_segment segment)
{
    uint32_t mine = sum_of_bytes(((const uint64_t *)segment.memory->counts)[this_lane()]);
    segment.memory->before[this_lane()] = (uint16_t)(warp_running_sum(mine) - mine);
    __syncwarp();
}

/* It follows rank_words if `is_dense`, and otherwise rank_lanes. */
DEVICE uint32_t survivors_before(struct hard_segment segment, uint32_t bit, bool is_dense)
{
    const struct segment_memory *memory = segment.memory;
    if (is_dense)
        return memory->before[bit / 32] + bits_before(memory->survivors[bit / 32], bit);
    uint64_t counts = ((const uint64_t *)memory->counts)[bit / 1024];
    uint4 four = four_at(segment, bit / 128);
    uint32_t words[4] = {four.x, four.y, four.z, four.w};
    uint32_t count = memory->before[bit / 1024] + sum_of_bytes(counts << 8 << (~bit / 128 % 8 * 8));
#pragma unroll
    for (int i = 0; i < 4; i++) /* a shift by 32 or more leaves nothing */
        count += __popc(__funnelshift_lc(0, words[i], max(32 * (i + 1) - (int)(bit % 128), 0)));
    return count;
}
