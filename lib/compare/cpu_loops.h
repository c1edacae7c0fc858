/* The CPU's vector loops, each of which is one pass over a block of pairs. Those that read elements
 * are built for each type (cpu_elements.c). The rest work on f64s (cpu_gaps.c). */
#ifndef ANYN_COMPARE_CPU_LOOPS_H
#define ANYN_COMPARE_CPU_LOOPS_H

#include "compare/partial.h"
#include "cpu/misses.h"
#include "cpu/prefetch.h"

/* A block's arrays stay in the first-level cache. A row is the pairs of one word of marks. */
enum { ROW_PAIRS = 64, BLOCK_ROWS = 8, BLOCK_PAIRS = BLOCK_ROWS * ROW_PAIRS };

/* Conditions become masks, since a branch would keep a loop from being vectorised. */
SHARED uint64_t mask_of(bool condition)
{
    return -(uint64_t)condition;
}

/* Unlike fmax, this is one instruction. */
SHARED double larger(double a, double b)
{
    return a > b ? a : b;
}

/* Sets the top bit if a size is below SMALLEST_SQUARABLE, but not zero. The others are junk. */
SHARED uint64_t tiny_sign(double size)
{
    return (f64_bits(size) - f64_bits(SMALLEST_SQUARABLE)) & -f64_bits(size);
}

/* Memory must stay busy through the passes, so two of them each ask for an array's next block. */
struct ahead {
    uintptr_t address;
    size_t element_bytes;
};

SHARED void prefetch_element(struct ahead ahead, size_t i)
{
    prefetch(ahead.address + i * ahead.element_bytes);
}

/* The gaps of some pairs. Those that are left out, or that fill the last row, are two zeros. */
struct block {
    _Alignas(CACHE_LINE) uint64_t steps[BLOCK_PAIRS]; /* within a type, packed at its width */
    double sizes[BLOCK_PAIRS];
    double references[BLOCK_PAIRS];
    union {
        double rests[BLOCK_PAIRS]; /* of the squares, once some digits have been taken */
        uint64_t scores[BLOCK_PAIRS];
    };

    size_t length; /* in pairs, and whole rows */
    struct ahead a_ahead, b_ahead;

    struct misses misses; /* of the blocks before, whose squares needed too many digits */

    uint64_t unequal, most_steps;
    double largest_size;
    bool has_tiny_size; /* one is below SMALLEST_SQUARABLE, but not zero */
};

struct nonfinite {
    uint64_t pairs, mismatches, matched_nans;
};

struct element_loops {
    /* Writes the elements as f64s, or as a type that holds them all: i32, i64 or f32. Returns
     * whether they are sure to be exact. */
    bool (*convert)(void *to, anyn_dtype as, const char *elements, size_t count);

    uint64_t (*count_unequal)(const char *a, const char *b, size_t count, uint32_t flags);

    /* Returns a number of leading pairs, in whole rows, that are finite and have the same bits.
     * With `only_zeros`, they are also zero. */
    size_t (*skip_equal)(const char *a, const char *b, size_t count, bool only_zeros);

    /* Counts the pairs that hold a NaN or an infinity, and copies them all with zeros for those. */
    struct nonfinite (*remove_nonfinite)(uint64_t (*copies)[BLOCK_PAIRS], const char *a,
                                         const char *b, size_t length, uint32_t flags);

    /* Sets the steps, their most, and the count of unequal pairs. Returns whether all are finite,
     * without which those mean nothing. The loops below need it to have run. */
    bool (*measure_steps)(struct block *block, const char *a, const char *b, uint32_t flags);

    /* Sets the rest of the block, but for `rests`. */
    void (*measure_sizes)(struct block *block, const char *a, const char *b);

    /* Marks the pairs that are more than the rule's ulps apart, or that differ as it counts bits.
     */
    void (*mark_steps)(uint64_t *marks, const struct block *block, const char *a, const char *b,
                       const struct rule *rule);

    /* For integers of up to 16 bits, which need no sizes; or NULL. Sums the squares, and returns
     * false if a pair has a larger relative error than `steepest`, which is zeros if there is none.
     */
    bool (*sum_small_squares)(uint64_t *sum, const struct block *block, const char *b,
                              struct gap steepest);

    /* The position of a value that is in an array of whole rows, as wide as the elements. */
    size_t (*find)(const void *array, uint64_t value);
};
typedef const struct element_loops *element_loops_function(void);

struct gap_loops {
    /* For two types: sets the whole block, but for `rests`. Returns whether all pairs are finite
     * and plain, without which it means nothing. */
    bool (*measure_reals)(struct block *block, const double *a, const double *b,
                          const struct rule *rule);

    /* Marks the pairs that are not plain, and makes them zeros. */
    void (*remove_large)(uint64_t *marks, double *a, double *b, size_t length, double limit);

    /* Takes the marks off pairs that are within the rule's allowance. */
    void (*excuse)(uint64_t *marks, const struct block *block, const struct rule *rule);

    /* Adds the squares to a comparison's. Returns false only if no pair has a larger relative error
     * than the one whose score is given. */
    bool (*add_squares)(int64_t *limbs, struct block *block, uint64_t best_ratio_score);

    /* Sets each pair's score for its relative error, and returns the best. */
    uint64_t (*score_ratios)(struct block *block);
};
typedef const struct gap_loops *gap_loops_function(void);

#endif
