/* A block takes a part of a group of rows. Its lanes hold neighbouring primes in registers and go
 * through the rows, so a leaf loads only its rank, and a warp's ranks share few cache lines. */
#include "count/kernel.h"
#include "cuda/warp.cuh"

enum { LANE_PRIMES = 4, WARP_PRIMES = LANE_PRIMES * WARP_THREADS };

/* For the indices from `first`, which is the same in every lane. */
DEVICE uint64_t sum_row(const struct rank *primality, const struct row *row, uint32_t first,
                        const uint64_t divisors[LANE_PRIMES])
{
    uint32_t last = first + WARP_PRIMES - 1;
    uint32_t weight = (first >= row->direct) + (first >= row->mirrored);
    uint32_t sum = 0; /* no count is above 2^28 */
    if (last < row->end && weight == (last >= row->direct) + (last >= row->mirrored)) {
#pragma unroll
        for (int i = 0; i < LANE_PRIMES; i++)
            sum += easy_leaf(primality, row->numerator, divisors[i]);
        return sum * weight;
    }
#pragma unroll
    for (int i = 0; i < LANE_PRIMES; i++) {
        uint32_t index = first + i * WARP_THREADS + this_lane();
        weight = index < row->end ? (index >= row->direct) + (index >= row->mirrored) : 0;
        sum += weight * easy_leaf(primality, weight != 0 ? row->numerator : 0, divisors[i]);
    }
    return sum;
}

DEVICE uint64_t sum_group(const struct tables *tables, struct groups groups, uint32_t group,
                          uint32_t part)
{
    static_assert((int)GROUP_ROWS == WARP_THREADS, "each lane looks after a row");
    __shared__ struct row rows[GROUP_ROWS];
    if (threadIdx.x < GROUP_ROWS)
        rows[threadIdx.x] = row_in_group(tables, groups, group, threadIdx.x);
    __syncthreads();
    uint64_t sum = threadIdx.x < GROUP_ROWS && part == 0 ? rows[threadIdx.x].rest : 0;
    uint32_t my_end = rows[this_lane()].end;
    uint32_t my_start = row_start(&rows[this_lane()]);
    bool has_leaves = my_start < my_end;
    uint32_t start = anyn_warp_min(has_leaves ? my_start : 1U << 31);
    uint32_t end = anyn_warp_max(has_leaves ? my_end : 0);
    start += (part * COUNT_THREADS + threadIdx.x) / WARP_THREADS * WARP_PRIMES;
    for (; start < end; start += groups.parts * COUNT_THREADS * LANE_PRIMES) {
        uint64_t divisors[LANE_PRIMES];
#pragma unroll
        for (int i = 0; i < LANE_PRIMES; i++)
            divisors[i] =
                __ldcg(&tables->divisors[min(start + i * WARP_THREADS + this_lane(), end - 1)]);
        uint32_t reached = __ballot_sync(ALL_LANES, has_leaves && my_start < start + WARP_PRIMES &&
                                                        start < my_end);
        for (; reached != 0; reached ^= 1U << top_bit(reached))
            sum += sum_row(tables->primality, &rows[top_bit(reached)], start, divisors);
    }
    return groups.per_prime == 0 ? sum : -sum;
}
