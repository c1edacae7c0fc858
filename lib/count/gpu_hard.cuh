/* A warp takes a task of hard leaves, a segment at a time, and never waits for another warp.
 *
 * Its lanes first look after a prime each, and find their phases and leaves. Then they all serve
 * one prime after another: they share its leaves, and strike its multiples in 32 stripes. */
#include "count/kernel.h"
#include "cuda/scan.cuh"

enum {
    /* Four words have a count, in a byte, and each lane sums eight counts. */
    SEGMENT_FOURS = GPU_SEGMENT_WORDS / 4 + 1,
    /* A smaller prime's marks would queue for the same few counts. */
    FIRST_COUNTED_PRIME = 256
};

static __shared__ __align__(16) uint32_t survivors[4 * SEGMENT_FOURS];
static __shared__ __align__(8) uint8_t four_counts[SEGMENT_FOURS];
/* Before each word, or only before each lane's 32. */
static __shared__ __align__(8) uint16_t ranks_before[4 * SEGMENT_FOURS];

/* Zeros follow its words, to the end of a round of fours. */
struct hard_segment {
    uint64_t first_word;
    uint32_t words;
};

DEVICE uint32_t fours_in(struct hard_segment segment)
{
    return (segment.words / (4 * WARP_THREADS) + 1) * WARP_THREADS;
}

DEVICE uint32_t count_fours(struct hard_segment segment)
{
    uint32_t total = 0;
    __syncwarp();
    for (uint32_t i = this_lane(); i < fours_in(segment); i += WARP_THREADS) {
        uint4 four = ((const uint4 *)survivors)[i];
        uint32_t count = __popc(four.x) + __popc(four.y) + __popc(four.z) + __popc(four.w);
        four_counts[i] = (uint8_t)count;
        total += count;
    }
    __syncwarp();
    return anyn_warp_sum(total);
}

/* This and `strike` return the number of survivors. */
DEVICE uint32_t lay_pattern(struct hard_segment segment, const struct rank *pattern)
{
    uint32_t phase = phase_of(segment.first_word, PATTERN_WORDS);
    for (uint32_t word = this_lane(); word < 4 * fours_in(segment); word += WARP_THREADS)
        survivors[word] = word < segment.words ? pattern[(phase + word) % PATTERN_WORDS].bits : 0;
    return count_fours(segment);
}

DEVICE uint32_t strike(struct hard_segment segment, uint32_t p, uint32_t phase, uint32_t count)
{
    uint32_t bit = first_strike(p, phase, this_lane(), STRIPES);
    uint32_t mask = mask_without(bit);
    if (p < FIRST_COUNTED_PRIME) {
        for (uint32_t word = bit / 32; word < segment.words; word += p)
            atomicAnd(&survivors[word], mask);
        return count_fours(segment);
    }
    uint32_t lap = 0;
    do {
        uint32_t word = lap + bit / 32;
        bool hit = word < segment.words && (atomicAnd(&survivors[word], mask) & ~mask) != 0;
        if (hit)
            atomicSub((uint32_t *)four_counts + word / 16, 1U << word / 4 % 4 * 8);
        count -= __popc(__ballot_sync(ALL_LANES, hit));
    } while ((lap += p) < segment.words);
    __syncwarp();
    return count;
}

DEVICE void rank_words(struct hard_segment segment)
{
    uint32_t earlier = 0;
    for (uint32_t i = this_lane(); i < fours_in(segment); i += WARP_THREADS) {
        uint4 four = ((const uint4 *)survivors)[i];
        uint32_t end = earlier + warp_running_sum(four_counts[i]);
        uint32_t first = end - four_counts[i];
        uint32_t second = first + __popc(four.x);
        uint32_t third = second + __popc(four.y);
        ((uint2 *)ranks_before)[i] =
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
DEVICE void rank_lanes(void)
{
    uint32_t mine = sum_of_bytes(((const uint64_t *)four_counts)[this_lane()]);
    ranks_before[this_lane()] = (uint16_t)(warp_running_sum(mine) - mine);
    __syncwarp();
}

DEVICE uint32_t survivors_before(uint32_t bit, bool is_dense)
{
    if (is_dense)
        return ranks_before[bit / 32] + bits_before(survivors[bit / 32], bit);
    uint64_t counts = ((const uint64_t *)four_counts)[bit / 1024];
    uint4 four = ((const uint4 *)survivors)[bit / 128];
    uint32_t words[4] = {four.x, four.y, four.z, four.w};
    uint32_t count = ranks_before[bit / 1024] + sum_of_bytes(counts << 8 << (~bit / 128 % 8 * 8));
#pragma unroll
    for (int i = 0; i < 4; i++) /* a shift by 32 or more leaves nothing */
        count += __popc(__funnelshift_lc(0, words[i], max(32 * (i + 1) - (int)(bit % 128), 0)));
    return count;
}

/* Adds this lane's leaves to `sum`, and returns the signs of all. */
DEVICE int32_t sum_leaves(int64_t *sum, const struct tables *tables, const struct leaves *leaves,
                          struct estimate start, uint32_t index, bool is_dense)
{
    if (leaves->of_primes) {
#pragma unroll 4
        for (uint32_t i = leaves->first + this_lane(); i < leaves->end; i += WARP_THREADS) {
            uint32_t offset = offset_of(leaves, start, __ldg(&tables->primes[i]));
            *sum += survivors_before(near_bit_after(offset), is_dense);
        }
        return (int32_t)(leaves->end - leaves->first);
    }
    int32_t signs = 0;
    /* A lane keeps to one spoke. */
    uint32_t m = number_of(leaves->first + this_lane());
#pragma unroll 4
    for (uint32_t i = leaves->first + this_lane(); i < leaves->end; i += WARP_THREADS) {
        int32_t sign = sign_at(tables->factors, i, index);
        uint32_t offset = offset_of(leaves, start, m);
        *sum += (int64_t)sign * (int32_t)survivors_before(near_bit_after(offset), is_dense);
        signs += sign;
        m += WORD_NUMBERS;
    }
    return anyn_warp_sum(signs);
}

DEVICE struct leaves leaves_of_lane(const struct leaves *mine, uint32_t lane)
{
    struct leaves leaves = *mine;
    leaves.first = __shfl_sync(ALL_LANES, mine->first, lane);
    leaves.end = __shfl_sync(ALL_LANES, mine->end, lane);
    leaves.of_primes = __ballot_sync(ALL_LANES, mine->of_primes) >> lane & 1;
    leaves.top = __shfl_sync(ALL_LANES, mine->top, lane);
    leaves.rest.low = __shfl_sync(ALL_LANES, mine->rest.low, lane);
    leaves.rest.value = __shfl_sync(ALL_LANES, mine->rest.value, lane);
    return leaves;
}

DEVICE int32_t visit_segment(int64_t *sum, const struct hard_launch *launch,
                             struct hard_segment segment, struct leaves leaves, uint32_t index)
{
    const struct tables *tables = &launch->memory.tables;
    struct estimate start = start_of(segment.first_word);
    int32_t signs;
    if (leaves.end - leaves.first >= fours_in(segment)) {
        rank_words(segment);
        signs = sum_leaves(sum, tables, &leaves, start, index, true);
    } else {
        rank_lanes();
        signs = sum_leaves(sum, tables, &leaves, start, index, false);
    }
    __syncwarp();
    return signs;
}

DEVICE uint64_t sum_segment(const struct hard_launch *launch, struct hard_segment segment,
                            struct ledger *ledgers, uint32_t end)
{
    const struct tables *tables = &launch->memory.tables;
    uint32_t count = lay_pattern(segment, tables->pattern);
    int64_t sum = 0;
    for (uint32_t first = SMALL_PRIMES; first < end; first += WARP_THREADS) {
        uint32_t index = min(first + this_lane(), end - 1);
        uint32_t p = tables->primes[index];
        uint32_t phase = phase_of(4 * segment.first_word, p);
        struct leaves leaves =
            leaves_in(tables, launch->piece.of_primes, index, segment.first_word * WORD_NUMBERS,
                      (segment.first_word + segment.words) * WORD_NUMBERS);
        uint32_t busy = __ballot_sync(ALL_LANES, leaves.first < leaves.end);
        struct ledger mine = {0, 0};
        uint32_t lanes = min(end - first, WARP_THREADS);
        for (uint32_t lane = 0; lane < lanes; lane++) {
            if (busy >> lane & 1) {
                int32_t signs = visit_segment(&sum, launch, segment, leaves_of_lane(&leaves, lane),
                                              first + lane);
                mine.signs = lane == this_lane() ? signs : mine.signs;
            }
            mine.survivors = lane == this_lane() ? count : mine.survivors;
            count = strike(segment, __shfl_sync(ALL_LANES, p, lane),
                           __shfl_sync(ALL_LANES, phase, lane), count);
        }
        if (this_lane() < lanes)
            sum += book_segment(tables, ledgers, index, leaves.beyond, mine);
    }
    return sum;
}

DEVICE uint64_t sum_task(const struct hard_launch *launch, uint32_t number)
{
    struct task task = task_of(&launch->schedule, launch->first_task + number);
    struct ledger *ledgers = launch->ledgers + (size_t)number * launch->ledger_count;
    uint32_t end = hard_primes_end(&launch->memory.tables, task.first_word);
    uint64_t sum = 0;
    for (uint32_t i = SMALL_PRIMES + this_lane(); i < launch->ledger_count; i += WARP_THREADS)
        ledgers[i].survivors = ledgers[i].signs = 0;
    for (uint64_t word = task.first_word; word < task.end_word; word += GPU_SEGMENT_WORDS) {
        struct hard_segment segment = {word,
                                       (uint32_t)min_u64(task.end_word - word, GPU_SEGMENT_WORDS)};
        sum += sum_segment(launch, segment, ledgers, end);
    }
    return sum;
}
