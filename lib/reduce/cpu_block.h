/* The shape that every hot loop has. A block is small enough to stay in the first-level cache for
 * several passes. A pass goes through its rows, and keeps a running result for each lane of a row:
 * the loop over lanes becomes a few vector instructions, and the results stay in registers. */
#ifndef ANYN_REDUCE_CPU_BLOCK_H
#define ANYN_REDUCE_CPU_BLOCK_H

#include "cpu/prefetch.h"
#include "reduce/rule.h"

/* Vector code is only as dense as its types are narrow, so these have the element's own width. */
#if DTYPE_BYTES == 1
typedef uint8_t word;
typedef int8_t signed_word;
enum { LOG2_BLOCK_LENGTH = 13 };
#elif DTYPE_BYTES == 2
typedef uint16_t word;
typedef int16_t signed_word;
enum { LOG2_BLOCK_LENGTH = 12 };
#elif DTYPE_BYTES == 4
typedef uint32_t word;
typedef int32_t signed_word;
enum { LOG2_BLOCK_LENGTH = 11 };
#else
typedef uint64_t word;
typedef int64_t signed_word;
enum { LOG2_BLOCK_LENGTH = 10 };
#endif

enum {
    WORD_BITS = 8 * DTYPE_BYTES,
    BLOCK_LENGTH = 1 << LOG2_BLOCK_LENGTH,
    BLOCK_BYTES = BLOCK_LENGTH * DTYPE_BYTES,
    ROW_BYTES = CACHE_LINE,
    LANES = ROW_BYTES / DTYPE_BYTES
};
_Static_assert(BLOCK_BYTES / ROW_BYTES <= 128, "a lane's count, or sum of bytes, could overflow");

#define SIGN_BIT ((word)((word)1 << (WORD_BITS - 1)))
#define MAGNITUDE_BITS ((word)(SIGN_BIT - 1))

/* A pass over a block. Compilers vectorise more surely, and sooner, one loop at a time. */
#define PASS static __attribute__((noinline, unused))

struct block {
    const char *data;
    size_t length;  /* in elements; zeros or copies follow them to the end of the last row */
    uint64_t first; /* the index of the first */

    /* Memory must stay busy through all the passes, so each asks for its share of a later block. */
    uintptr_t ahead;
    size_t ahead_per_row;
};

SHARED size_t row_count(const struct block *block)
{
    return divide_up(block->length, LANES);
}

/* A pass calls this once for each row. */
SHARED const char *fetch_row(const struct block *block, size_t row)
{
    prefetch(block->ahead + row * block->ahead_per_row);
    return block->data + row * ROW_BYTES;
}

SHARED void end_pass(struct block *block)
{
    block->ahead += row_count(block) * block->ahead_per_row;
}

SHARED word word_at(const char *row, size_t lane)
{
    word bits;
    memcpy(&bits, row + lane * sizeof bits, sizeof bits);
    return bits;
}

SHARED signed_word lower(signed_word a, signed_word b)
{
    return a < b ? a : b;
}

SHARED signed_word higher(signed_word a, signed_word b)
{
    return a > b ? a : b;
}

SHARED signed_word lowest_lane(const signed_word *lanes)
{
    signed_word lowest = MAGNITUDE_BITS;
    for (size_t lane = 0; lane < LANES; lane++)
        lowest = lower(lowest, lanes[lane]);
    return lowest;
}

SHARED signed_word highest_lane(const signed_word *lanes)
{
    signed_word highest = (signed_word)SIGN_BIT;
    for (size_t lane = 0; lane < LANES; lane++)
        highest = higher(highest, lanes[lane]);
    return highest;
}

#endif
