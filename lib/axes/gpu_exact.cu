/* The second look at the lines that are marked as unproven, for all types. Each thread has an exact
 * accumulator of its own in shared memory, so the block is as large as that allows. */
#include "axes/exact_line.h"
#include "axes/gpu_tasks.cuh"

/* So many additions cannot overflow a limb. */
enum { LOG2_UNCARRIED = 28, LOADS_IN_FLIGHT = 4 };

DEVICE uint64_t load_sized(const void *data, unsigned size, uint64_t index)
{
    return size == 4   ? ((const uint32_t *)data)[index]
           : size == 8 ? ((const uint64_t *)data)[index]
           : size == 2 ? ((const uint16_t *)data)[index]
                       : ((const uint8_t *)data)[index];
}

/* What depends on the type, worked out once. */
struct format {
    anyn_dtype dtype;
    int size, limbs, origin;
    bool squared;
};

DEVICE void add_element(struct format format, int64_t *words, uint64_t bits)
{
    anyn_dtype dtype = format.dtype;
    bool negative = (is_float(dtype) || is_signed_integer(dtype)) && (bits & sign_bit(dtype));
    uint64_t magnitude = negative ? -bits & all_bits(dtype) : dtype == ANYN_BOOL ? bits != 0 : bits;
    int position = 0;
    if (is_float(dtype)) {
        if (magnitude_of(dtype, bits) >= lowest_nonfinite(dtype)) {
            words[is_nan(dtype, bits) ? NAN_WORD : INF_WORDS + (negative ? LOW : HIGH)]++;
            return;
        }
        magnitude = significand_of(dtype, bits);
        position = position_of(dtype, bits, format.origin);
    }
    /* In two steps, a u64 needs no 65th bit for its sign. */
    int64_t *sum = words + SUM_WORDS;
    int64_t lower = (int64_t)(magnitude & INT64_MAX);
    exact_add(sum, negative ? -lower : lower, position);
    if (magnitude >> 63)
        exact_add(sum, negative ? -1 : 1, 63);
    if (format.squared) {
        uint128 square = (uint128)magnitude * magnitude;
#pragma unroll 1
        for (int at = 2 * position; square != 0; square >>= 48, at += 48)
            exact_add(sum + format.limbs, (int64_t)square & 0xffffffffffff, at);
    }
}

DEVICE void carry(struct format format, int64_t *words)
{
    exact_carry(words + SUM_WORDS, format.limbs);
    if (format.squared)
        exact_carry(words + SUM_WORDS + format.limbs, 2 * format.limbs);
}

/* Adds every `step`th element of a line, from `position` on. */
DEVICE void add_elements(const struct axes_launch *launch, struct format format, int64_t *words,
                         const char *line, uint64_t position, uint64_t step)
{
    const struct lines *lines = &launch->lines;
    for (uint32_t done = 0; position < lines->query.length;) {
        uint64_t loaded[LOADS_IN_FLIGHT] = {};
#pragma unroll
        for (int i = 0; i < LOADS_IN_FLIGHT; i++, position += step) {
            if (position >= lines->query.length)
                continue;
            const char *address = line + locate_position(lines, position);
            loaded[i] = launch->loading == BY_BYTES ? load_by_bytes(address, format.size)
                                                    : load_sized(address, format.size, 0);
        }
#pragma unroll
        for (int i = 0; i < LOADS_IN_FLIGHT; i++)
            add_element(format, words, loaded[i]);
        done += LOADS_IN_FLIGHT;
        if (lines->query.length >> LOG2_UNCARRIED &&
            (done % (1 << LOG2_UNCARRIED) == 0 || position >= lines->query.length))
            carry(format, words);
    }
}

/* The shelf holds an accumulator for each line that has pieces, and starts as zeros. */
extern "C" __global__ void __launch_bounds__(AXES_THREADS)
    exactly(const IN_PLACE struct axes_launch launch)
{
    extern __shared__ int64_t accumulators[];
    const struct lines *lines = &launch.lines;
    const struct query *query = &lines->query;
    const struct format format = {query->dtype, size_of(query->dtype), sum_limbs(query->dtype),
                                  sum_origin(query->dtype), query->work == ADD_SQUARES};
    const unsigned words = exact_words(query);
    const unsigned team = 1U << launch.log2_team;
    const unsigned rank = threadIdx.x % team;
    int64_t *mine = accumulators + threadIdx.x * words;
    int64_t *leaders = mine - rank * words;
    unsigned troubles = 0;
    for (uint64_t i = blockIdx.x; i < launch.bundles * launch.pieces; i += gridDim.x) {
        struct task task = task_of(&launch, i);
        uint64_t line = (task.bundle * blockDim.x + threadIdx.x) >> launch.log2_team;
        struct spot spot = locate_line(lines, min_u64(line, lines->count - 1));
        bool marked = line < lines->count && load_sized(lines->out, query->out_bytes, spot.slot) ==
                                                 unproven_mark(query->out_bytes);
        if (!__syncthreads_or(marked))
            continue;
        for (unsigned w = 0; w < words; w++)
            mine[w] = 0;
        if (marked)
            add_elements(&launch, format, mine, lines->data + spot.offset,
                         (uint64_t)task.piece * team + rank, (uint64_t)launch.pieces * team);
        __syncthreads();

        uint64_t *shelved = launch.shelf + line * words;
        for (unsigned w = rank; marked && team * launch.pieces > 1 && w < words; w += team) {
            int64_t total = 0;
            for (unsigned other = 0; other < team; other++)
                total += leaders[other * words + w];
            leaders[w] = total;
            if (launch.pieces > 1 && total != 0)
                atomicAdd((unsigned long long *)&shelved[w], (unsigned long long)total);
        }
        if (launch.pieces > 1 && !is_last_piece(&launch, task))
            continue;
        for (unsigned w = rank; marked && launch.pieces > 1 && w < words; w += team)
            leaders[w] = (int64_t)from_shelf(&shelved[w]);
        __syncthreads();

        if (marked && rank == 0) {
            struct exact_line sums = {(uint64_t)mine[NAN_WORD], (uint64_t *)mine + INF_WORDS,
                                      mine + SUM_WORDS, mine + SUM_WORDS + format.limbs};
            struct answer answer = exact_answer(query, sums);
            put_answer(lines->out, query->out_bytes, spot.slot, answer.bits);
            troubles |= answer.trouble;
        }
    }
    report_troubles(&launch, troubles);
}
