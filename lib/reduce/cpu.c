/* The CPU's reduction of one element type: cut the array into blocks, and make only the passes over
 * each that the question needs. docs/internals/cpu.md has the tour. */
#include "reduce/cpu_extremes.h"
#include "reduce/cpu_floats.h"
#include "reduce/cpu_integers.h"
#include "reduce/cpu_kernel.h"

SHARED bool wants_extremes(uint32_t figures)
{
    return figures & (NEEDS_LOW | NEEDS_HIGH);
}

SHARED bool wants_sums(uint32_t figures)
{
    return figures & NEEDS_SUM & (is_float(DTYPE) ? ANYN_STATS : ~ANYN_NONFINITE);
}

/* Those that an ordinary block gets. */
static unsigned pass_count(uint32_t figures)
{
    return wants_extremes(figures) + wants_sums(figures) + ((figures & NEEDS_SQUARES) != 0);
}

/* What one block hands to the next. */
struct progress {
    struct partial *partial;
    struct extreme leaders[SIDES];
    struct guess guess;
};

static void add_sums(struct progress *progress, struct block *block)
{
    if (is_float(DTYPE))
        add_floats(progress->partial, block, &progress->guess);
    else
        add_integers(progress->partial, block);
}

static void add_block(struct progress *progress, struct block *block)
{
    if (wants_extremes(progress->partial->question.figures))
        add_extremes(progress->partial, progress->leaders, block);
    if (wants_sums(progress->partial->question.figures))
        add_sums(progress, block);
}

static void pad(word *copy, size_t length, word filler)
{
    for (size_t lane = 0; lane < LANES; lane++)
        copy[length + lane] = filler;
}

/* A block that ends within a row is copied, and padded with what cannot change the answer. */
static void add_ragged_block(struct progress *progress, struct block block)
{
    _Alignas(CACHE_LINE) word copy[BLOCK_LENGTH + LANES];
    block.data = memcpy(copy, block.data, block.length * DTYPE_BYTES);
    if (wants_extremes(progress->partial->question.figures)) {
        pad(copy, block.length, copy[0]);
        add_extremes(progress->partial, progress->leaders, &block);
    }
    if (wants_sums(progress->partial->question.figures)) {
        pad(copy, block.length, 0);
        add_sums(progress, &block);
    }
}

/* A long array starts with a short block, so that no later load straddles two cache lines. */
static size_t first_block_length(const char *data, uint64_t count)
{
    size_t to_line = -(uintptr_t)data % CACHE_LINE / DTYPE_BYTES;
    return to_line != 0 && count > 2 * BLOCK_LENGTH ? to_line : BLOCK_LENGTH;
}

reduce_kernel VARIANT;
void VARIANT(struct partial *partial, const char *data, uint64_t count, uint64_t first)
{
    uint32_t figures = partial->question.figures;
    unsigned passes = pass_count(figures);
    struct progress progress = {partial, {{0, ANYN_NO_INDEX}, {0, ANYN_NO_INDEX}}, first_guess()};
    partial->count += count;
    if (passes == 0)
        return;
    size_t ahead_per_row = (ROW_BYTES + passes - 1) / passes;
    size_t distance = prefetch_distance() + (passes > 1 ? BLOCK_BYTES : 0);
    size_t length = first_block_length(data, count);
    for (uint64_t done = 0; done < count; done += length, length = BLOCK_LENGTH) {
        const char *start = data + done * DTYPE_BYTES;
        struct block block = {start, min_u64(length, count - done), first + done,
                              (uintptr_t)start + distance, ahead_per_row};
        if (block.length % LANES == 0)
            add_block(&progress, &block);
        else
            add_ragged_block(&progress, block);
        if (is_decided(DTYPE, partial, progress.leaders, block.first + block.length))
            break;
    }
    settle_extremes(partial, progress.leaders, data, count, first);
    if (figures & NEEDS_SUM)
        exact_carry(partial->sum, sum_limbs(DTYPE));
    if (figures & NEEDS_SQUARES)
        exact_carry(partial->squares, 2 * sum_limbs(DTYPE));
}
