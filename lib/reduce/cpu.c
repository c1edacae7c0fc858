/* The CPU's reduction of one element type: cut the array into blocks, and make only the passes over
 * each that the question needs. docs/internals/cpu.md has the tour. */
#include "reduce/cpu_extremes.h"
#include "reduce/cpu_floats.h"
#include "reduce/cpu_integers.h"
#include "reduce/cpu_kernel.h"

enum { LONGEST_RAGGED = BLOCK_LENGTH / 4 };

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
    struct partial *partial, *slack;
    struct extreme leaders[SIDES];
    struct guess *guess;
};

static void add_sums(struct progress *progress, struct block *block)
{
    if (is_float(DTYPE))
        add_floats(progress->partial, progress->slack, *block, progress->guess);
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

static void pad(element *copy, size_t length, element filler)
{
    for (size_t lane = 0; lane < LANES; lane++)
        copy[length + lane] = filler;
}

/* A block that ends within a row is copied, and padded with what cannot change the answer. */
static void add_ragged_block(struct progress *progress, struct block block)
{
    _Alignas(CACHE_LINE) element copy[LONGEST_RAGGED + LANES];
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

/* The end of an array is copied if it is ragged, so the whole rows before it go first, unless they
 * are quicker to copy too than to take as a block. */
static size_t block_length(uint64_t left)
{
    return left >= BLOCK_LENGTH    ? BLOCK_LENGTH
           : left > LONGEST_RAGGED ? left / LANES * LANES
                                   : left;
}

/* A long array starts with a short block, so that no later load straddles two cache lines. */
static size_t first_block_length(const char *data, uint64_t count)
{
    size_t to_line = -(uintptr_t)data % CACHE_LINE / DTYPE_BYTES;
    return to_line != 0 && count > 2 * BLOCK_LENGTH ? to_line : block_length(count);
}

static void carry_sums(struct partial *partial)
{
    if (partial->question.figures & NEEDS_SUM)
        exact_carry(partial->sum, sum_limbs(DTYPE));
    if (partial->question.figures & NEEDS_SQUARES)
        exact_carry(partial->squares, 2 * sum_limbs(DTYPE));
}

static struct hints hints_at(const struct piece *piece, uint64_t done_bytes, unsigned passes,
                             size_t share)
{
    uintptr_t start = (uintptr_t)piece->data;
    if (piece->pages > 1)
        return hints_across(start, done_bytes, piece->pages, share);
    if (piece->pages == 0)
        return hints_along(piece->elsewhere + done_bytes, share);
    return hints_along(start + done_bytes + prefetch_distance() + (passes > 1 ? BLOCK_BYTES : 0),
                       share);
}

reduce_kernel VARIANT;
void VARIANT(struct partial *partial, struct partial *slack, struct guess *guess,
             const struct piece *piece)
{
    unsigned passes = pass_count(partial->question.figures);
    uint64_t count = piece->count;
    struct progress progress = {partial, slack, {{0, ANYN_NO_INDEX}, {0, ANYN_NO_INDEX}}, guess};
    partial->count += count;
    if (passes == 0)
        return;
    if (!guess->is_made)
        *guess = first_guess();
    size_t share = (ROW_BYTES + passes - 1) / passes;
    size_t length = first_block_length(piece->data, count);
    for (uint64_t done = 0; done < count; done += length, length = block_length(count - done)) {
        struct block block = {piece->data + done * DTYPE_BYTES, length, piece->first + done,
                              hints_at(piece, done * DTYPE_BYTES, passes, share)};
        if (block.length % LANES == 0)
            add_block(&progress, &block);
        else
            add_ragged_block(&progress, block);
        if (is_decided(DTYPE, partial, progress.leaders, block.first + block.length))
            break;
    }
    settle_extremes(partial, progress.leaders, piece->data, count, piece->first);
    carry_sums(partial);
    if (guess->is_wide)
        carry_sums(slack);
}
