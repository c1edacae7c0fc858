/* A block sieves a segment in shared memory. Its speed is that of the atomic marks, 32 a clock if
 * they fall in 32 banks and under 10 if they fall at random. So primes take one of three ways:
 *
 *   up to 37          patterns, with no marks at all
 *   up to some 6,000  a warp each, in stripes that never meet in a bank
 *   the rest          a thread each, which walks the wheel */
#include "cuda/warp.cuh"
#include "primes/primality.h"
#include "primes/sieve_kernel.h"
#include "primes/wheel_multiples.h"

enum { SEGMENT_WARPS = SEGMENT_THREADS / WARP_THREADS };

extern __shared__ __align__(16) uint32_t segment_words[];

struct segment {
    struct stretch stretch;
    uint64_t byte;    /* its first, counted from 0 */
    uint32_t words;   /* that hold some of the stretch */
    uint32_t offset;  /* of its first word in the window */
    uint32_t address; /* of segment_words */
};

DEVICE uint32_t tiles_in(struct segment segment)
{
    return (segment.words + TILE_WORDS - 1) / TILE_WORDS;
}

/* What is left of the last tile is cleared. */
DEVICE void lay_patterns(struct segment segment, const struct sieve_tables *tables,
                         const uint32_t *marks)
{
    uint32_t at[GPU_PATTERNS];
    uint32_t step[GPU_PATTERNS];
#pragma unroll
    for (int i = 0; i < GPU_PATTERNS; i++) {
        at[i] = phase_of(segment.byte / 4 + threadIdx.x, tables->periods[i]);
        step[i] = phase_of(SEGMENT_THREADS, tables->periods[i]);
    }
#pragma unroll 4
    for (uint32_t word = threadIdx.x; word < segment.words; word += SEGMENT_THREADS) {
        uint32_t bits = marks ? __ldcg(&marks[segment.offset + word]) : UINT32_MAX;
#pragma unroll
        for (int i = 0; i < GPU_PATTERNS; i++) {
            bits &= __ldg(&tables->patterns[i][at[i]]);
            at[i] = min(at[i] + step[i], at[i] + step[i] - tables->periods[i]);
        }
        segment_words[word] = bits;
    }
    if (segment.words + threadIdx.x < tiles_in(segment) * TILE_WORDS)
        segment_words[segment.words + threadIdx.x] = 0;
}

/* `address` is in shared memory. */
DEVICE void mark(uint32_t address, uint32_t mask)
{
    asm volatile("red.shared.and.b32 [%0], %1;" ::"r"(address), "r"(mask) : "memory");
}

/* Each lane takes a stripe, and starts it in its own bank. All step by p words and wrap around at
 * the end of the lap, so they stay in different banks. A mark that would be past the segment goes
 * to the same bank of a spare row, which is cheaper than a branch. */
DEVICE void sieve_by_stripes(struct segment segment, uint32_t p)
{
    struct stripe stripe = stripe_of(p, phase_of(segment.byte, p), this_lane());
    uint32_t lap_bytes = STRIPES * 4 * p;
    uint32_t offsets[STRIPES] = {4 * stripe.word};
#pragma unroll
    for (int i = 1; i < STRIPES; i++)
        offsets[i] = min(offsets[i - 1] + 4 * p, offsets[i - 1] + 4 * p - lap_bytes);
    uint32_t lap = segment.address;
    uint32_t left = (4 * segment.words + ROW_BYTES - 1) / ROW_BYTES * ROW_BYTES;
#pragma unroll 1
    for (; left > lap_bytes; left -= lap_bytes, lap += lap_bytes) {
#pragma unroll
        for (int i = 0; i < STRIPES; i++)
            mark(lap + offsets[i], stripe.mask);
    }
#pragma unroll
    for (int i = 0; i < STRIPES; i++)
        mark(lap + min(offsets[i], left | offsets[i] % ROW_BYTES), stripe.mask);
}

/* Neighbouring primes have nearly as many marks, so a warp's lanes finish together. The lightest
 * warps in the stripes are the heaviest here. */
DEVICE void sieve_by_walks(struct segment segment, const uint32_t *primes, uint32_t limit)
{
    const uint4 *fours = (const uint4 *)primes + (SEGMENT_THREADS - 1 - threadIdx.x);
    uint32_t end = segment.words * WORD_NUMBERS;
    for (uint4 next = __ldg(fours); next.x <= limit;) {
        uint32_t four[4] = {next.x, next.y, next.z, next.w};
        next = __ldg(fours += SEGMENT_THREADS);
        struct walk walks[4];
        if (has_quick_phase(segment.byte, four[0])) {
#pragma unroll
            for (int i = 0; i < 4; i++)
                walks[i] = quick_walk(NARROW_PRIME, segment.byte, four[i]);
        } else {
#pragma unroll
            for (int i = 0; i < 4; i++)
                walks[i] = any_walk(segment.byte, four[i]);
        }
#pragma unroll
        for (int i = 0; i < 4; i++)
            for (struct walk walk = walks[i]; walk.at < end; walk = walk_on(walk))
                mark(segment.address + near_bit_of(walk.at) / 32 * 4,
                     mask_without(near_bit_of(walk.at)));
    }
}

/* The sieving primes clear their own bits. That can only befall the first thousand, since the
 * others are far above the root of any segment that holds them. */
DEVICE void restore_own_primes(struct segment segment, const uint32_t *primes, uint32_t mine)
{
    if (segment.stretch.lo > primes[SEGMENT_THREADS - 1])
        return;
    if (mine >= segment.stretch.lo && mine <= segment.stretch.hi) {
        uint32_t bit = bit_of(mine - (uint32_t)segment.byte * TURN);
        atomicOr(&segment_words[bit / 32], ~mask_without(bit));
    }
    __syncthreads();
}

DEVICE void sieve_segment(struct segment segment, const struct segments_launch *launch)
{
    const uint32_t *primes = launch->tables.primes;
    uint32_t mine = primes[threadIdx.x];
    /* A root that is a little too large does no harm. */
    uint32_t limit = min(launch->limit, (uint32_t)(sqrtf((float)segment.stretch.hi) * 1.000001F));
    lay_patterns(segment, &launch->tables, launch->marks);
    uint32_t patterned = __syncthreads_count(mine <= launch->tables.last_pattern_prime);
    uint32_t striped = __syncthreads_count(mine <= min(limit, launch->last_striped));
    striped = (max(striped, patterned) + 3) / 4 * 4; /* the walks load primes in fours */

    for (uint32_t i = patterned + threadIdx.x / WARP_THREADS; i < striped; i += SEGMENT_WARPS)
        sieve_by_stripes(segment, primes[i]);
    sieve_by_walks(segment, primes + striped, limit);
    if (threadIdx.x == 0) {
        atomicAnd(&segment_words[0], first_word_mask(segment.stretch));
        atomicAnd(&segment_words[segment.words - 1], last_word_mask(segment.stretch));
    }
    __syncthreads();
    restore_own_primes(segment, primes, mine);
}

/* A thread takes a byte, and so seldom more than one or two survivors. */
DEVICE void test_survivors(struct segment segment)
{
    uint8_t *bytes = (uint8_t *)segment_words;
    for (uint32_t byte = threadIdx.x; byte < 4 * segment.words; byte += SEGMENT_THREADS) {
        for (uint32_t bits = bytes[byte]; bits != 0; bits &= bits - 1) {
            uint32_t spoke = __ffs(bits) - 1;
            if (!is_prime((segment.byte + byte) * TURN + number_of_spoke(spoke)))
                bytes[byte] &= mask_without(spoke);
        }
    }
    __syncthreads();
}
