/* The shape that every hot loop has. A block is small enough to stay in the first-level cache for
 * several passes. A pass goes through its rows, and keeps a running result for each lane of a row:
 * the loop over lanes becomes a few vector instructions, and the results stay in registers. */
#ifndef ANYN_REDUCE_CPU_BLOCK_H
#define ANYN_REDUCE_CPU_BLOCK_H

#include "cpu/element.h"
#include "cpu/prefetch.h"
#include "reduce/rule.h"

enum {
    ELEMENT_BITS = 8 * DTYPE_BYTES,
    LOG2_BLOCK_LENGTH = 13 - __builtin_ctz(DTYPE_BYTES),
    BLOCK_LENGTH = 1 << LOG2_BLOCK_LENGTH,
    BLOCK_BYTES = BLOCK_LENGTH * DTYPE_BYTES,
    ROW_BYTES = CACHE_LINE,
    LANES = ROW_BYTES / DTYPE_BYTES
};
_Static_assert(BLOCK_BYTES / ROW_BYTES <= 128, "a lane's count, or sum of bytes, could overflow");

#define SIGN_BIT ((element)((element)1 << (ELEMENT_BITS - 1)))
#define MAGNITUDE_BITS ((element)(SIGN_BIT - 1))

/* A pass over a block. Compilers vectorise more surely, and sooner, one loop at a time. */
#define PASS static __attribute__((noinline, unused))

struct block {
    const char *data;
    size_t length;  /* in elements; zeros or copies follow them to the end of the last row */
    uint64_t first; /* the index of the first */

    /* Memory must stay busy through all the passes, so each asks for its share of a later block. */
    struct hints hints; /* one a row */
};

SHARED size_t row_count(const struct block *block)
{
    return divide_up(block->length, LANES);
}

/* A pass calls this once for each row. */
SHARED const char *fetch_row(const struct block *block, size_t row)
{
    give_hint(block->hints, row);
    return block->data + row * ROW_BYTES;
}

SHARED void end_pass(struct block *block)
{
    block->hints.offset += row_count(block) * block->hints.step;
}

SHARED element element_in(const char *row, size_t lane)
{
    return ((const loose_element *)row)[lane];
}

SHARED signed_element lower(signed_element a, signed_element b)
{
    return a < b ? a : b;
}

SHARED signed_element higher(signed_element a, signed_element b)
{
    return a > b ? a : b;
}

SHARED signed_element lowest_lane(const signed_element *lanes)
{
    signed_element lowest = MAGNITUDE_BITS;
    for (size_t lane = 0; lane < LANES; lane++)
        lowest = lower(lowest, lanes[lane]);
    return lowest;
}

SHARED signed_element highest_lane(const signed_element *lanes)
{
    signed_element highest = (signed_element)SIGN_BIT;
    for (size_t lane = 0; lane < LANES; lane++)
        highest = higher(highest, lanes[lane]);
    return highest;
}

#endif
