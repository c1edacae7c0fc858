/* A block sieves a segment in shared memory. Its speed is that of the atomic marks, 32 a clock if
 * they fall in 32 banks and under 10 if they fall at random. So primes take one of three ways:
 *
 *   up to 37          patterns, with no marks at all
 *   up to some 5,000  a warp each, in stripes that never meet in a bank
 *   the rest          a thread each, which walks the wheel */
#include "cuda/warp.cuh"
#include "primes/sieve_kernel.h"
#include "primes/wheel_multiples.h"

enum {
    SEGMENT_WARPS = SEGMENT_THREADS / WARP_THREADS,
    THREAD_WALKS = 4,                   /* one 16-byte load of primes */
    FEWEST_TURNS = 3,                   /* that repay setting a turn up */
    STRIPE_STARTERS = 12 * WARP_THREADS /* about the stripes' share of the work */
};

extern __shared__ __align__(16) uint32_t segment_words[];

struct segment {
    struct stretch stretch;
    uint64_t byte;    /* its first, counted from 0 */
    uint32_t words;   /* that hold some of the stretch */
    uint32_t offset;  /* of its first word in the window */
    uint32_t address; /* of segment_words */
};

/* The shuffle keeps the compiler from working this out anew for every prime. */
DEVICE uint32_t segment_address(void)
{
    return __shfl_sync(ALL_LANES, (uint32_t)__cvta_generic_to_shared(segment_words), 0);
}

DEVICE struct segment segment_of(const struct gpu_window *window, uint32_t number, uint32_t address)
{
    uint32_t offset = number * window->segment_words;
    struct stretch stretch = part_of(window->stretch, offset, window->segment_words);
    struct segment segment = {stretch, 4 * first_word(stretch), (uint32_t)word_count(stretch),
                              offset, address};
    return segment;
}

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

DEVICE void mark_bit(struct segment segment, uint32_t bit)
{
    mark(segment.address + bit / 32 * 4, mask_without(bit));
}

/* Each turn's marks are p bytes after the last one's, which takes half the instructions that
 * walking there does. Returns the walk at the first turn that is not wholly inside. */
DEVICE struct walk sieve_by_turns(struct segment segment, struct walk walk)
{
    uint32_t bits[SPOKES];
    struct walk ahead = walk;
#pragma unroll
    for (int i = 0; i < SPOKES; i++, ahead = walk_on(ahead))
        bits[i] = near_bit_of(ahead.at);
#pragma unroll 1
    for (; bits[SPOKES - 1] < 32 * segment.words; walk.at += TURN * walk.stride) {
#pragma unroll
        for (int i = 0; i < SPOKES; i++) {
            mark_bit(segment, bits[i]);
            bits[i] += SPOKES * walk.stride;
        }
    }
    __syncwarp();
    return walk;
}

/* Neighbouring primes have nearly as many marks, so a warp's walks go in lockstep until all have
 * left the segment. Those that are out mark the spare row. A loop for each would be no shorter, and
 * on some cards ptxas lets the lanes of such loops drift apart, which triples the time. */
DEVICE void finish_walks(struct segment segment, struct walk walks[THREAD_WALKS])
{
    uint32_t spare = (segment.words + this_lane()) * WORD_NUMBERS;
    uint32_t nearest;
    do {
        nearest = UINT32_MAX;
#pragma unroll
        for (int i = 0; i < THREAD_WALKS; i++) {
            walks[i].at = min(walks[i].at, spare);
            mark_bit(segment, near_bit_of(walks[i].at));
            walks[i] = walk_on(walks[i]);
            nearest = min(nearest, walks[i].at);
        }
    } while (__any_sync(ALL_LANES, nearest < segment.words * WORD_NUMBERS));
}

DEVICE void sieve_by_walks(struct segment segment, const uint32_t *primes, uint32_t limit)
{
    const uint4 *fours = (const uint4 *)primes + threadIdx.x;
    for (uint4 next = __ldg(fours); __any_sync(ALL_LANES, next.x <= limit);) {
        uint32_t mine[THREAD_WALKS] = {next.x, next.y, next.z, next.w};
        next = __ldg(fours += SEGMENT_THREADS);
        struct walk walks[THREAD_WALKS];
        if (has_quick_phase(segment.byte, mine[0])) {
#pragma unroll
            for (int i = 0; i < THREAD_WALKS; i++)
                walks[i] = quick_walk(NARROW_PRIME, segment.byte, mine[i]);
        } else {
#pragma unroll
            for (int i = 0; i < THREAD_WALKS; i++)
                walks[i] = any_walk(segment.byte, mine[i]);
        }
        if (__any_sync(ALL_LANES, mine[0] * FEWEST_TURNS < 4 * segment.words)) {
#pragma unroll
            for (int i = 0; i < THREAD_WALKS; i++)
                walks[i] = sieve_by_turns(segment, walks[i]);
        }
        finish_walks(segment, walks);
    }
}

DEVICE uint32_t take_ticket(uint32_t *tickets)
{
    return __shfl_sync(ALL_LANES, this_lane() == 0 ? atomicInc(tickets, UINT32_MAX) : 0, 0);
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
    __shared__ uint32_t tickets;
    const uint32_t *primes = launch->tables.primes;
    uint32_t mine = primes[threadIdx.x];
    /* A root that is a little too large does no harm. */
    uint32_t limit = min(launch->limit, (uint32_t)(sqrtf((float)segment.stretch.hi) * 1.000001F));
    if (threadIdx.x == 0)
        tickets = 0;
    lay_patterns(segment, &launch->tables, launch->marks);
    uint32_t patterned = __syncthreads_count(mine <= launch->tables.last_pattern_prime);
    uint32_t striped = __syncthreads_count(mine <= min(limit, launch->last_striped));
    striped = (max(striped, patterned) + THREAD_WALKS - 1) / THREAD_WALKS * THREAD_WALKS;

    /* Walks are dealt out and stripes are taken as they come, which evens out the warps' loads.
     * Stripes need more marks and walks more arithmetic, so some warps start with each. */
    bool walks_next = threadIdx.x < SEGMENT_THREADS - STRIPE_STARTERS;
    ROLLED
    for (int half = 0; half < 2; half++, walks_next = !walks_next) {
        if (__any_sync(ALL_LANES, walks_next))
            sieve_by_walks(segment, primes + striped, limit);
        else
            for (uint32_t i; (i = patterned + take_ticket(&tickets)) < striped;)
                sieve_by_stripes(segment, primes[i]);
    }
    if (threadIdx.x == 0) {
        atomicAnd(&segment_words[0], first_word_mask(segment.stretch));
        atomicAnd(&segment_words[segment.words - 1], last_word_mask(segment.stretch));
    }
    __syncthreads();
    restore_own_primes(segment, primes, mine);
}
