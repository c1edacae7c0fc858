/* The test on a GPU, for one width of limb. Each hurdle drops most of the numbers that reach it,
 * and a warp that took them straight on would run the costliest for the sake of one lane. So it
 * keeps a queue before each hurdle, and takes that only when there is a number for every lane. */
#include "cuda/mail.h"
#include "cuda/warp.cuh"
#include "primes/primality.h"
#include "primes/primality_kernel.h"

struct candidate {
    limb n;
    uint32_t place; /* in the array */
};

/* It holds less than a warp's worth before each push. The last in are the first out. */
struct queue {
    limb numbers[2 * WARP_THREADS];
    uint32_t places[2 * WARP_THREADS];
};

DEVICE void push(struct queue *queue, unsigned *length, struct candidate candidate, bool passed)
{
    unsigned passers = __ballot_sync(ALL_LANES, passed);
    unsigned slot = *length + __popc(passers & ((1U << this_lane()) - 1));
    if (passed) {
        queue->numbers[slot] = candidate.n;
        queue->places[slot] = candidate.place;
    }
    *length += __popc(passers);
}

/* If there are too few to go round, the other lanes repeat the last, and `is_own` is false. */
DEVICE struct candidate pop(const struct queue *queue, unsigned *length, bool *is_own)
{
    unsigned left = max(*length, WARP_THREADS) - WARP_THREADS;
    unsigned slot = min(left + this_lane(), *length - 1);
    *is_own = this_lane() < *length;
    *length = left;
    __syncwarp();
    struct candidate candidate = {queue->numbers[slot], queue->places[slot]};
    __syncwarp();
    return candidate;
}

/* From this instruction, the compiler knows that the loops which follow keep the warp together. */
DEVICE int longest_in_warp(limb n)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(ALL_LANES, bit_length(n));
#else
    return anyn_warp_max(bit_length(n));
#endif
}

DEVICE limb bits_at(const struct numbers *numbers, bool are_limbs, uint32_t place)
{
    if (place >= (uint32_t)numbers->count)
        return NO_CANDIDATE;
    if (are_limbs)
        return ((const limb *)numbers->data)[place];
    const uint8_t *bytes = (const uint8_t *)numbers->data + (uint64_t)place * numbers->size;
    limb bits = 0;
    ROLLED
    for (int i = numbers->size - 1; i >= 0; i--)
        bits = bits << 8 | bytes[i];
    return bits;
}

struct warp {
    struct queue *queues;
    unsigned lengths[HURDLES];
    uint32_t primes; /* that this lane has found */
};

/* Every flag is written here, in order, and those of larger primes again once they are proved. */
DEVICE void admit(struct warp *warp, const struct numbers *numbers, struct candidate candidate)
{
    bool passed = !has_tiny_factor(candidate.n);
    bool prime = false;
    if (__any_sync(ALL_LANES, is_small(candidate.n))) {
        prime = is_small(candidate.n) && is_small_prime((uint32_t)candidate.n, !passed);
        passed &= !is_small(candidate.n);
        warp->primes += prime;
    }
    if (numbers->flags && candidate.place < (uint32_t)numbers->count)
        numbers->flags[candidate.place] = prime;
    push(&warp->queues[0], &warp->lengths[0], candidate, passed);
}

DEVICE void take_hurdle(struct warp *warp, const struct numbers *numbers, int hurdle)
{
    bool is_own;
    limb passed;
    struct candidate candidate = pop(&warp->queues[hurdle], &warp->lengths[hurdle], &is_own);
    int bits = hurdle == LATER_FACTORS ? LIMB_BITS : longest_in_warp(candidate.n);
    try_hurdle((enum hurdle)hurdle, &passed, 1, &candidate.n, bits);
    if (hurdle + 1 < HURDLES) {
        push(&warp->queues[hurdle + 1], &warp->lengths[hurdle + 1], candidate, is_own && passed);
    } else if (is_own && passed) {
        warp->primes++;
        if (numbers->flags)
            numbers->flags[candidate.place] = 1;
    }
}

/* Warps take the array's rows in turn, which spreads any dense stretch of primes over all of them.
 */
DEVICE uint32_t count_primes(const struct numbers *numbers, struct queue *queues)
{
    bool are_limbs = numbers->size == sizeof(limb) && (uint64_t)numbers->data % sizeof(limb) == 0;
    uint32_t stride = gridDim.x * TEST_THREADS;
    uint32_t place = blockIdx.x * TEST_THREADS + threadIdx.x;
    limb upcoming = bits_at(numbers, are_limbs, place);
    struct warp warp = {queues};
    for (;;) {
        bool dry;
        do {
            dry = __all_sync(ALL_LANES, place >= (uint32_t)numbers->count);
            if (dry)
                break;
            struct candidate candidate = {candidate_of(upcoming, (limb)numbers->largest), place};
            place += stride;
            upcoming = bits_at(numbers, are_limbs, place);
            admit(&warp, numbers, candidate);
        } while (warp.lengths[0] < WARP_THREADS);
        /* A queue that nothing more can reach is taken however short it is. */
        FULLY_UNROLLED
        for (int hurdle = 0; hurdle < HURDLES; hurdle++) {
            if (warp.lengths[hurdle] >= (dry ? 1 : WARP_THREADS))
                take_hurdle(&warp, numbers, hurdle);
            dry &= warp.lengths[hurdle] == 0;
        }
        if (dry)
            return warp.primes;
    }
}

/* Turing has room for only 1,024 threads. */
enum { RESIDENT_BLOCKS = __CUDA_ARCH__ == 750 ? 4 : TEST_BLOCKS_PER_MULTIPROCESSOR };

extern "C" __global__ void __launch_bounds__(TEST_THREADS, RESIDENT_BLOCKS)
    test_numbers(const struct test_launch launch)
{
    __shared__ struct queue queues[TEST_THREADS / WARP_THREADS][HURDLES];
    __shared__ uint32_t primes;
    if (threadIdx.x == 0)
        primes = 0;
    __syncthreads();
    atomicAdd(&primes, count_primes(&launch.numbers, queues[threadIdx.x / WARP_THREADS]));
    __syncthreads();
    if (threadIdx.x == 0)
        launch.mail[blockIdx.x] = mail_wrap(primes);
}
