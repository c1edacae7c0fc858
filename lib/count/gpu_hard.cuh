/* A warp takes a task of hard leaves, a segment at a time, and never waits for another warp.
 *
 * Its lanes first look after a prime each, and find their phases and leaves. Then they go through
 * those primes in order, and share each one's leaves and marks. */
#include "count/gpu_segment.cuh"

DEVICE int32_t leaf_value(struct hard_segment segment, const struct leaves *leaves, uint32_t m,
                          bool is_dense)
{
    uint32_t offset = offset_of(leaves, start_of(segment.first_word), m);
    return (int32_t)survivors_before(segment, near_bit_after(offset), is_dense);
}

/* Adds this lane's leaves to `sum`, and returns the signs of all. */
DEVICE int32_t sum_leaves(int64_t *sum, const struct tables *tables, struct hard_segment segment,
                          const struct leaves *leaves, uint32_t index, bool is_dense)
{
    uint32_t first = leaves->first + this_lane();
    if (leaves->of_primes) {
#pragma unroll 2
        for (uint32_t i = first; i < leaves->end; i += WARP_THREADS)
            *sum += (uint32_t)leaf_value(segment, leaves, __ldg(&tables->primes[i]), is_dense);
        return (int32_t)(leaves->end - leaves->first);
    }
    int32_t signs = 0;
    uint32_t m = number_of(first); /* a lane keeps to one spoke */
#pragma unroll 2
    for (uint32_t i = first; i < leaves->end; i += WARP_THREADS, m += WORD_NUMBERS) {
        int32_t sign = sign_at(tables->factors, i, index);
        *sum += (int64_t)sign * leaf_value(segment, leaves, m, is_dense);
        signs += sign;
    }
    return anyn_warp_sum(signs);
}

/* All but `beyond`, which only their own lane needs. */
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

/* As sum_leaves, after ranking the survivors as finely as so many leaves repay. A vote tells the
 * compiler that all lanes go the same way. */
DEVICE int32_t visit_segment(int64_t *sum, const struct tables *tables, struct hard_segment segment,
                             struct leaves leaves, uint32_t index)
{
    int32_t signs;
    if (__any_sync(ALL_LANES, leaves.end - leaves.first >= fours_in(segment))) {
        rank_words(segment);
        signs = sum_leaves(sum, tables, segment, &leaves, index, true);
    } else {
        rank_lanes(segment);
        signs = sum_leaves(sum, tables, segment, &leaves, index, false);
    }
    __syncwarp();
    return signs;
}

/* Large primes have few marks each, so it pays to strike for a run of them at once. But each hit
 * must go to its least prime. That is sure if no survivor is a multiple of two: if the segment is
 * below their cubes, and holds no product of two. Returns the shortest run that pays. */
DEVICE uint32_t shortest_run(struct hard_segment segment, uint32_t p)
{
    uint64_t square = p * p;
    uint64_t start = segment.first_word * WORD_NUMBERS;
    uint64_t end = start + segment.words * WORD_NUMBERS;
    bool are_apart = __all_sync(ALL_LANES, square >= end) ||
                     __all_sync(ALL_LANES, square < start && square * p >= end);
    float marks = __fdividef((float)(32 * segment.words), (float)__shfl_sync(ALL_LANES, p, 0));
    /* A step of the walks costs about what a prime's stripes do. */
    return are_apart ? 2 + (uint32_t)marks : UINT32_MAX;
}

/* For the `lanes` primes from index `first`. `*count` follows the segment's survivors. */
DEVICE uint64_t sum_primes(const struct hard_launch *launch, struct hard_segment segment,
                           struct ledger *ledgers, uint32_t first, uint32_t lanes, uint32_t *count,
                           struct edge low, struct edge high)
{
    const struct tables *tables = &launch->memory.tables;
    uint32_t index = first + min(this_lane(), lanes - 1);
    uint32_t p = tables->primes[index];
    uint32_t phase = phase_of(4 * segment.first_word, p);
    /* The shuffle keeps this in a register. */
    uint32_t stripe = __shfl_sync(ALL_LANES, number_of(this_lane()), this_lane());
    struct leaves leaves = leaves_in(tables, launch->piece.of_primes, index, low, high);
    uint32_t busy = __ballot_sync(ALL_LANES, leaves.first < leaves.end);
    uint32_t shortest = shortest_run(segment, p);
    struct ledger mine = {0, 0};
    int64_t sum = 0;
    for (uint32_t lane = 0; lane < lanes;) {
        if (busy >> lane & 1) {
            int32_t signs =
                visit_segment(&sum, tables, segment, leaves_of_lane(&leaves, lane), first + lane);
            mine.signs = lane == this_lane() ? signs : mine.signs;
        }
        /* The run ends at the next prime that has leaves. */
        uint32_t end = min(lanes, lane + 1 + __clz((int)__brev(busy >> lane >> 1)));
        if (__any_sync(ALL_LANES, end - lane >= shortest)) {
            bool takes_part = this_lane() - lane < end - lane;
            uint32_t hits = strike_walks(segment, p, phase, takes_part);
            uint32_t earlier = warp_running_sum(hits) - hits;
            mine.survivors = takes_part ? *count - earlier : mine.survivors;
            *count -= anyn_warp_sum(hits);
            lane = end;
        }
        for (; lane < end; lane++) {
            uint32_t striker = __shfl_sync(ALL_LANES, p, lane);
            uint32_t bit =
                first_strike(striker, __shfl_sync(ALL_LANES, phase, lane), stripe, STRIPES);
            mine.survivors = lane == this_lane() ? *count : mine.survivors;
            *count = strike_stripes(segment, striker, bit, *count);
        }
    }
    return sum +
           (this_lane() < lanes ? book_segment(tables, ledgers, index, leaves.beyond, mine) : 0);
}

DEVICE uint64_t sum_task(const struct hard_launch *launch, uint32_t number)
{
    __shared__ struct segment_memory memory;
    /* The shuffle keeps the compiler from working the address out anew for every mark. */
    uint32_t address = __shfl_sync(ALL_LANES, (uint32_t)__cvta_generic_to_shared(&memory), 0);
    struct task task = task_of(&launch->schedule, launch->first_task + number);
    struct ledger *ledgers = launch->ledgers + (size_t)number * launch->ledger_count;
    uint32_t end =
        __shfl_sync(ALL_LANES, hard_primes_end(&launch->memory.tables, task.first_word), 0);
    uint64_t sum = 0;
    for (uint32_t i = SMALL_PRIMES + this_lane(); i < launch->ledger_count; i += WARP_THREADS)
        ledgers[i].survivors = ledgers[i].signs = 0;
    for (uint64_t word = task.first_word; word < task.end_word; word += GPU_SEGMENT_WORDS) {
        struct hard_segment segment = {(struct segment_memory *)__cvta_shared_to_generic(address),
                                       word,
                                       (uint32_t)min_u64(task.end_word - word, GPU_SEGMENT_WORDS)};
        struct edge low = edge_of(word);
        struct edge high = edge_of(word + segment.words);
        uint32_t count = lay_pattern(segment, launch->memory.tables.pattern);
        for (uint32_t first = SMALL_PRIMES; first < end; first += WARP_THREADS)
            sum += sum_primes(launch, segment, ledgers, first, min(end - first, WARP_THREADS),
                              &count, low, high);
    }
    return sum;
}
