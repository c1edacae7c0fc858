/* The CPU's vector loops. Those that read elements are built for each type (cpu_elements.c). Any
 * two types can also meet as f64s, in one loop that measures all there is to know (cpu_gaps.c). */
#ifndef ANYN_COMPARE_CPU_LOOPS_H
#define ANYN_COMPARE_CPU_LOOPS_H

#include "compare/partial.h"

/* A block's arrays stay in the first-level cache. A row is the pairs of one word of marks. */
enum { ROW_PAIRS = 64, BLOCK_ROWS = 8, BLOCK_PAIRS = BLOCK_ROWS * ROW_PAIRS };

/* Conditions become masks, since a branch would keep a loop from being vectorised. */
SHARED uint64_t mask_of(bool condition)
{
    return -(uint64_t)condition;
}

/* Entry i is bit i: a load, where a shift by the lane would not be vectorised. */
extern const uint64_t lane_bits[ROW_PAIRS];

/* NOLINTNEXTLINE(*performance.Padding): each of its two parts starts a cache line on purpose */
struct block {
    /* The findings, from the plain pairs alone. The squares are either loose or summed. */
    _Alignas(64) double squares[BLOCK_PAIRS];
    uint64_t mismatches[BLOCK_ROWS];
    size_t unequal, loose_squares;
    int64_t sum;
    int sum_position;

    /* The rest is for gaps_function. A score is score_of's. */
    _Alignas(64) double a[BLOCK_PAIRS];
    double b[BLOCK_PAIRS];
    uint64_t scores[ERRORS][BLOCK_PAIRS], best_scores[ERRORS];
    uint64_t nonfinite[BLOCK_ROWS];
    uint64_t others[BLOCK_ROWS];      /* marks the finite pairs that are not plain */
    uint64_t unsquarable[BLOCK_ROWS]; /* marks the plain ones whose squares are left out */
};

struct nonfinite {
    uint64_t pairs, mismatches, matched_nans;
};

struct element_loops {
    /* Writes real_of_element of each, and says whether all are sure to be exact. */
    bool (*decode)(double *reals, const char *elements, size_t count);

    /* Returns a number of leading pairs, in whole rows, that are finite and have the same bits.
     * With `only_zeros`, they are also zero. */
    size_t (*skip_equal)(const char *a, const char *b, size_t count, bool only_zeros);

    /* Fills in a whole block's findings, unless it returns false. `worst` has the gap of each
     * error's witness so far; that of a relative error that has none yet is all zeros. */
    bool (*screen)(struct block *block, const char *a, const char *b, const struct rule *rule,
                   const struct gap *worst);

    /* Counts a whole block's pairs that hold a NaN or an infinity, and makes them zeros. */
    struct nonfinite (*take_nonfinite)(uint64_t *a, uint64_t *b, uint32_t flags);

    uint64_t (*count_unequal)(const char *a, const char *b, size_t count, uint32_t flags);
};
typedef const struct element_loops *element_loops_function(void);

/* Fills in a block from whole rows of `a` and `b`. */
typedef void gaps_function(struct block *block, size_t rows, const struct rule *rule);

#endif
