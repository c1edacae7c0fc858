/* The second look at the lines that are marked as unproven, for all types. A block shares out the
 * columns of an abacus among its lines, so the speed does not depend on the values. */
#include "axes/exact_line.h"
#include "axes/gpu_screen.cuh"
#include "cuda/abacus.cuh"

enum {
    LOG2_UNCARRIED = 28, /* so many elements cannot overflow a limb */
    /* Nor so many a cell: each gives it a leading digit at most, or two ordinary ones. */
    ROUND_A_COLUMN = 1 << (31 - LEADING_DIGIT_BITS)
};

/* Adds the low `parts` times 32 bits of a magnitude. `position` counts from the first word. */
DEVICE void add_magnitude(struct abacus abacus, uint128 magnitude, bool negative, int parts,
                          unsigned position)
{
#pragma unroll
    for (int i = 0; i < 4; i++) {
        int64_t part = (int64_t)(uint32_t)(magnitude >> 32 * i) << position % DIGIT_BITS;
        if (i < parts)
            abacus_add_digits(abacus, negative ? -part : part, 3, position / DIGIT_BITS + 2 * i);
    }
}

DEVICE void count_nonfinite(struct abacus abacus, bool is_nan, bool negative)
{
    abacus_add_digits(abacus, 1, 1, 2 * (is_nan ? NAN_WORD : INF_WORDS + (negative ? LOW : HIGH)));
}

DEVICE void add_element(anyn_dtype dtype, bool squared, struct abacus abacus, uint64_t bits)
{
    bool negative = (is_float(dtype) || is_signed_integer(dtype)) && (bits & sign_bit(dtype));
    uint64_t magnitude = negative ? -bits & all_bits(dtype) : dtype == ANYN_BOOL ? bits != 0 : bits;
    int position = 0;
    if (is_float(dtype)) {
        if (magnitude_of(dtype, bits) >= lowest_nonfinite(dtype)) {
            count_nonfinite(abacus, is_nan(dtype, bits), negative);
            return;
        }
        magnitude = significand_of(dtype, bits);
        position = position_of(dtype, bits, sum_origin(dtype));
    }
    int parts = size_of(dtype) == 8 ? 2 : 1;
    add_magnitude(abacus, magnitude, negative, parts, 32 * SUM_WORDS + position);
    if (squared)
        add_magnitude(abacus, (uint128)magnitude * magnitude, false, 2 * parts,
                      32 * (SUM_WORDS + sum_limbs(dtype)) + 2 * position);
}

/* Every `step`th position of a line, up to `end`. */
struct stretch {
    const char *line;
    uint64_t position, end, step;
};

/* The part of an abacus from this word on. */
DEVICE struct abacus abacus_from(struct abacus abacus, int word, int origin)
{
    abacus.column += 2 * word * abacus.columns;
    abacus.origin = origin;
    return abacus;
}

DEVICE double value_of(anyn_dtype dtype, uint64_t bits)
{
    return dtype == ANYN_F64 ? f64_from_bits(bits) : f32_from_bits((uint32_t)bits);
}

DEVICE bool is_finite(anyn_dtype dtype, uint64_t bits)
{
    return dtype == ANYN_F64 ? isfinite(f64_from_bits(bits))
                             : isfinite(f32_from_bits((uint32_t)bits));
}

/* For aligned f32 or f64 along one axis, whose digits the floating-point unit finds. */
DEVICE void add_float_stretch(anyn_dtype dtype, enum work work, const struct lines *lines,
                              struct abacus abacus, struct stretch stretch)
{
    abacus.columns = exact_columns(dtype, work); /* as it was, but now a constant */
    const int loads = words_in_batch(size_of(dtype));
    const int precision = fraction_bits(dtype) + 1;
    const struct abacus sums = abacus_from(abacus, SUM_WORDS, sum_origin(dtype));
    const struct abacus squares =
        abacus_from(abacus, SUM_WORDS + sum_limbs(dtype), 2 * sum_origin(dtype));
    const int64_t step = (int64_t)stretch.step * lines->reduced[0].stride;
    const char *from = stretch.line + (int64_t)stretch.position * lines->reduced[0].stride;
    const int apart = (int)stretch.step;
    for (int left = (int)(stretch.end - stretch.position); left > 0; left -= loads * apart) {
        uint64_t batch[BATCH_BYTES / sizeof(float)] = {};
        bool has_nonfinite = false;
#pragma unroll
        for (int i = 0; i < loads; i++, from += step) {
            asm("" : "+l"(from)); /* or each address would be multiplied out afresh */
            if (i * apart < left)
                batch[i] = dtype == ANYN_F64 ? __ldg((const uint64_t *)from)
                                             : __ldg((const uint32_t *)from);
        }
#pragma unroll
        for (int i = 0; i < loads; i++)
            has_nonfinite |= !is_finite(dtype, batch[i]);
#pragma unroll
        for (int i = 0; i < loads && has_nonfinite; i++) {
            if (!is_finite(dtype, batch[i])) {
                count_nonfinite(abacus, is_nan(dtype, batch[i]), batch[i] & sign_bit(dtype));
                batch[i] = 0;
            }
        }
#pragma unroll
        for (int i = 0; i < loads; i++)
            abacus_add(sums, value_of(dtype, batch[i]), precision);
#pragma unroll
        for (int i = 0; i < loads && work == ADD_SQUARES; i++) {
            double value = value_of(dtype, batch[i]);
            if (dtype == ANYN_F64)
                abacus_add_f64_square(squares, batch[i]);
            else
                abacus_add(squares, value * value, 2 * precision);
        }
    }
}

/* For any type and layout. A zero adds nothing. */
DEVICE void add_any_stretch(const struct axes_launch *launch, struct abacus abacus,
                            struct stretch stretch)
{
    const struct query *query = &launch->lines.query;
    for (uint64_t at = stretch.position; at < stretch.end;) {
        uint64_t batch[QUAD];
#pragma unroll
        for (int i = 0; i < QUAD; i++, at += stretch.step)
            batch[i] = at < stretch.end ? load_at(launch, stretch.line, at) : 0;
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            add_element(query->dtype, query->work == ADD_SQUARES, abacus, batch[i]);
    }
}

DEVICE void add_stretch(const struct axes_launch *launch, struct abacus abacus,
                        struct stretch stretch)
{
    const struct lines *lines = &launch->lines;
    const anyn_dtype dtype = lines->query.dtype;
    const enum work work = lines->query.work;
    bool usual = lines->reduced_count == 1 && launch->loading != BY_BYTES;
    if (usual && dtype == ANYN_F32) {
        add_float_stretch(ANYN_F32, work, lines, abacus, stretch);
    } else if (usual && dtype == ANYN_F64 && work == ADD_SQUARES) {
        add_float_stretch(ANYN_F64, ADD_SQUARES, lines, abacus, stretch);
    } else if (usual && dtype == ANYN_F64) {
        add_float_stretch(ANYN_F64, ADD_FLOATS, lines, abacus, stretch);
    } else {
        add_any_stretch(launch, abacus, stretch);
    }
}

/* Takes what a line's columns hold of one word. To meet no conflict, each starts at its own. */
DEVICE int64_t take_word(struct abacus abacus, unsigned word, unsigned apart)
{
    int *low = abacus.cells + 2 * word * abacus.columns;
    int *high = low + abacus.columns;
    int64_t total = 0;
    for (unsigned i = 0; i < abacus.columns; i += apart) {
        unsigned column = (threadIdx.x + i) & (abacus.columns - 1);
        total += low[column] + (int64_t)high[column] * (1 << DIGIT_BITS);
        low[column] = high[column] = 0;
    }
    return total;
}

/* Adds a piece of a line to `ours`, from zero. The whole block calls this and the next. */
DEVICE void accumulate(int64_t *ours, const struct axes_launch *launch, struct abacus abacus,
                       const char *line, uint32_t piece, bool marked)
{
    const struct lines *lines = &launch->lines;
    const int limbs = sum_limbs(lines->query.dtype);
    const unsigned rank = threadIdx.x / launch->abreast;
    const uint64_t step = (uint64_t)launch->pieces * launch->team;
    const uint64_t round = step * (ROUND_A_COLUMN / (AXES_THREADS / abacus.columns));
    for (uint64_t start = 0; start < lines->positions; start += round) {
        struct stretch stretch = {line, start + piece * launch->team + rank,
                                  min_u64(start + round, lines->positions), step};
        if (marked)
            add_stretch(launch, abacus, stretch);
        __syncthreads();
        for (unsigned w = rank; marked && w < exact_words(&lines->query); w += launch->team)
            ours[w] = (start != 0 ? ours[w] : 0) + take_word(abacus, w, launch->abreast);
        __syncthreads();
        if (marked && rank == 0 && lines->positions >> LOG2_UNCARRIED) {
            exact_carry(ours + SUM_WORDS, limbs);
            if (lines->query.work == ADD_SQUARES)
                exact_carry(ours + SUM_WORDS + limbs, 2 * limbs);
        }
    }
}

/* Says whether this piece was the last, in which case `ours` then has the whole line. */
DEVICE bool pool_pieces(int64_t *ours, const struct axes_launch *launch, uint64_t bundle,
                        uint64_t line, bool marked)
{
    const unsigned words = exact_words(&launch->lines.query);
    const unsigned rank = threadIdx.x / launch->abreast;
    uint64_t *shelved = launch->shelf->accumulators + line * words;
    __syncthreads();
    for (unsigned w = rank; marked && w < words; w += launch->team)
        if (ours[w] != 0)
            atomicAdd((unsigned long long *)&shelved[w], (unsigned long long)ours[w]);
    if (!is_last_of(&launch->shelf->tickets[0][bundle], launch->pieces))
        return false;
    for (unsigned w = rank; marked && w < words; w += launch->team) {
        ours[w] = (int64_t)from_shelf(&shelved[w]);
        shelved[w] = 0;
    }
    __syncthreads();
    return true;
}

/* Returns the troubles of this thread's line. */
DEVICE unsigned answer_exactly(const struct axes_launch *launch, struct abacus abacus,
                               struct task task)
{
    const struct lines *lines = &launch->lines;
    const struct query *query = &lines->query;
    const unsigned seat = threadIdx.x % launch->abreast;
    const uint64_t line = task.bundle * launch->abreast + seat;
    const struct spot spot = locate_line(lines, min_u64(line, lines->count - 1));
    const bool marked = line < lines->count && is_marked(lines, spot);
    int64_t *ours = (int64_t *)abacus.cells + (abacus.columns + seat) * exact_words(query);
    if (!__syncthreads_or(marked))
        return 0;
    accumulate(ours, launch, abacus, lines->data + spot.offset, task.piece, marked);
    if (launch->pieces > 1 && !pool_pieces(ours, launch, task.bundle, line, marked))
        return 0;
    if (!marked || threadIdx.x >= launch->abreast)
        return 0;
    struct exact_line sums = {(uint64_t)ours[NAN_WORD], (uint64_t *)ours + INF_WORDS,
                              ours + SUM_WORDS, ours + SUM_WORDS + sum_limbs(query->dtype)};
    struct answer answer = exact_answer(query, sums, lines->repeats);
    put_answer(lines->out, query->out_bytes, spot.slot, answer.bits);
    return answer.trouble;
}

extern "C" __global__ void __launch_bounds__(AXES_THREADS, RESIDENT_BLOCKS)
    exactly(const IN_PLACE struct axes_launch launch)
{
    extern __shared__ int4 shared[];
    await_last_kernel();
    if (launch.stamp != 0 && !is_stamped(&launch))
        return;
    const struct query *query = &launch.lines.query;
    const unsigned tasks = max(launch.screened, 1U);
    struct abacus abacus = abacus_start((int *)shared, exact_words(query),
                                        exact_columns(query->dtype, query->work), 0, AXES_THREADS);
    unsigned troubles = 0;
    for (uint64_t errand = blockIdx.x; errand < exact_errands(&launch); errand += gridDim.x) {
        if (launch.screened &&
            !__syncthreads_or(stays_marked(&launch, errand * AXES_THREADS + threadIdx.x)))
            continue;
        ROLLED
        for (unsigned i = 0; i < tasks; i++)
            troubles |= answer_exactly(&launch, abacus, task_of(&launch, errand * tasks + i));
    }
    report_troubles(&launch, troubles);
}
