/* The histogram's kernels. */
#include "anyn/block.h"
#include "cuda/mail.h"
#include "histogram/kernel.h"
#include "views/stencil.cuh"

/* Where a thread counts: in its copy of its block's counters, or if those are too many for shared
 * memory, straight into the totals. Those are slow to take many additions in one place, so it
 * first counts a run of elements in one slot. */
struct tally {
    bool is_shared;
    const void *lasts;
    uint32_t *copy;
    uint32_t slot, run;
};

DEVICE void end_run(const struct histogram_launch *launch, struct tally *tally)
{
    if (tally->run != 0)
        atomicAdd(launch->counts + tally->slot, (unsigned long long)tally->run);
    tally->run = 0;
}

DEVICE void count_slot(const struct histogram_launch *launch, struct tally *tally, uint32_t slot)
{
    if (tally->is_shared) {
        atomicAdd((uint32_t *)((char *)tally->copy + slot * (4U << launch->copy_bits)), 1U);
        return;
    }
    if (slot != tally->slot)
        end_run(launch, tally);
    tally->slot = slot;
    tally->run++;
}

/* `index` is that of the vector's first element. */
DEVICE uint4 without_gaps(anyn_dtype dtype, struct stencil stencil, uint4 vector, uint32_t index)
{
    if (__builtin_expect(stencil.pitch == 0, true))
        return vector;
    return blank_gaps(vector, stencil, stencil_phase(stencil, index * size_of(dtype)), 0);
}

/* Counts the first `length` elements of a vector. They take each step of a search together. */
DEVICE void count_vector(anyn_dtype dtype, const struct histogram_launch *launch,
                         struct tally *tally, uint4 vector, uint32_t index, int length)
{
    const struct binning *binning = &launch->binning;
    uint32_t slots[VECTOR_BYTES] = {};
    vector = without_gaps(dtype, launch->stencil, vector, index);
    if (dtype == ANYN_U8 || binning->has_line) {
#pragma unroll
        for (int i = 0; i < length; i++) {
            uint64_t bits = element_at(dtype, &vector, i);
            slots[i] = dtype == ANYN_U8 ? bits : slot_by_line(dtype, binning, tally->lasts, bits);
        }
    } else {
#pragma unroll 1
        for (uint32_t left = binning->bins + 1; left > 1; left -= left / 2) {
#pragma unroll
            for (int i = 0; i < length; i++)
                slots[i] = search_step(dtype, tally->lasts, slots[i], left / 2,
                                       rank_of(dtype, binning, element_at(dtype, &vector, i)));
        }
    }
#pragma unroll
    for (int i = 0; i < length; i++)
        count_slot(launch, tally, slots[i]);
}

/* Each vector is replaced by the next tile's as it is used, which keeps a whole tile in flight. */
DEVICE void count_vectors(anyn_dtype dtype, const struct histogram_launch *launch,
                          struct tally *tally, int in_flight)
{
    const int length = VECTOR_BYTES / size_of(dtype);
    const uint4 *vectors = (const uint4 *)(launch->data + (uint64_t)launch->head * size_of(dtype));
    uint32_t step = gridDim.x * HISTOGRAM_THREADS;
    uint32_t first = blockIdx.x * HISTOGRAM_THREADS + threadIdx.x;
    uint4 held[HISTOGRAM_THREAD_VECTORS] = {};
#pragma unroll
    for (int i = 0; i < in_flight; i++)
        if (first + i * step < launch->vectors)
            held[i] = __ldg(vectors + first + i * step);
    for (; first < launch->vectors; first += in_flight * step) {
#pragma unroll
        for (int i = 0; i < in_flight; i++) {
            uint32_t at = first + i * step;
            uint4 vector = held[i];
            if (at + in_flight * step < launch->vectors)
                held[i] = __ldg(vectors + at + in_flight * step);
            if (at < launch->vectors)
                count_vector(dtype, launch, tally, vector, launch->head + at * length, length);
        }
    }
}

/* The elements outside the vectors, which is all of them if they are not aligned. */
DEVICE void count_loose(anyn_dtype dtype, const struct histogram_launch *launch,
                        struct tally *tally)
{
    uint32_t skipped = launch->vectors * (VECTOR_BYTES / size_of(dtype));
#pragma unroll 1
    for (uint64_t i = blockIdx.x * HISTOGRAM_THREADS + threadIdx.x; i < launch->count - skipped;
         i += gridDim.x * HISTOGRAM_THREADS) {
        uint32_t index = i < launch->head ? i : i + skipped;
        uint64_t bits = element_at(dtype, launch->data, index);
        count_vector(dtype, launch, tally, make_uint4((uint32_t)bits, bits >> 32, 0, 0), index, 1);
    }
}

/* The totals' atomics are slower than memory, so they need only one vector in flight. */
DEVICE void count_as(anyn_dtype dtype, const struct histogram_launch *launch, struct tally tally)
{
    count_vectors(dtype, launch, &tally, tally.is_shared ? HISTOGRAM_THREAD_VECTORS : 1);
    count_loose(dtype, launch, &tally);
    end_run(launch, &tally);
}

DEVICE void count(const struct histogram_launch *launch, struct tally tally)
{
    switch (launch->binning.dtype) {
    case ANYN_U16: count_as(ANYN_U16, launch, tally); break;
    case ANYN_U32: count_as(ANYN_U32, launch, tally); break;
    case ANYN_U64: count_as(ANYN_U64, launch, tally); break;
    case ANYN_F16: count_as(ANYN_F16, launch, tally); break;
    case ANYN_BF16: count_as(ANYN_BF16, launch, tally); break;
    case ANYN_F32: count_as(ANYN_F32, launch, tally); break;
    case ANYN_F64: count_as(ANYN_F64, launch, tally); break;
    default:
        if (tally.is_shared)
            count_as(ANYN_U8, launch, tally);
    }
}

#define KERNEL extern "C" __global__ void __launch_bounds__(HISTOGRAM_THREADS, 1)

KERNEL histogram_shared(const struct histogram_launch launch)
{
    extern __shared__ uint64_t shared[];
    uint32_t *words = (uint32_t *)shared;
    uint32_t rank_words = (uint32_t)counters_offset(&launch.binning) / sizeof *words;
    uint32_t slots = slot_count(&launch.binning);
    uint32_t copy_mask = (1U << launch.copy_bits) - 1;
    for (uint32_t i = threadIdx.x; i < rank_words + (slots << launch.copy_bits);
         i += HISTOGRAM_THREADS)
        words[i] = i < rank_words ? ((const uint32_t *)launch.binning.lasts)[i] : 0;
    __syncthreads();

    uint32_t *counters = words + rank_words;
    struct tally tally = {true, shared, counters + (threadIdx.x & copy_mask), 0, 0};
    count(&launch, tally);
    __syncthreads();

    /* Each lane starts at another copy, and so in another bank. */
    bool answers_alone = launch.mail && gridDim.x == 1;
    for (uint32_t slot = threadIdx.x; slot < slots; slot += HISTOGRAM_THREADS) {
        uint32_t sum = 0;
        for (uint32_t copy = 0; copy <= copy_mask; copy++)
            sum += counters[(slot << launch.copy_bits) + ((slot + copy) & copy_mask)];
        if (answers_alone)
            launch.mail[slot] = mail_wrap(sum);
        else if (sum != 0)
            atomicAdd(launch.counts + slot, (unsigned long long)sum);
    }
    if (!launch.mail || answers_alone || !anyn_last_block(launch.ticket))
        return;
    for (uint32_t slot = threadIdx.x; slot < slots; slot += HISTOGRAM_THREADS)
        launch.mail[slot] = mail_wrap((int64_t)atomicExch(launch.counts + slot, 0));
}

KERNEL histogram_global(const struct histogram_launch launch)
{
    struct tally tally = {false, launch.binning.lasts, NULL, 0, 0};
    count(&launch, tally);
}
