/* The CPU's vector loops. Elements of any two types meet as f64s, so only the loops that read them
 * are built for each type (cpu_elements.c), and one loop measures every pair (cpu_gaps.c). */
#ifndef ANYN_COMPARE_CPU_LOOPS_H
#define ANYN_COMPARE_CPU_LOOPS_H

#include "compare/rule.h"

/* A block's arrays stay in the first-level cache. A row is the pairs of one word of marks. */
enum { ROW_PAIRS = 64, BLOCK_ROWS = 8, BLOCK_PAIRS = BLOCK_ROWS * ROW_PAIRS };

struct element_loops {
    /* Writes real_of_element of each. */
    void (*decode)(double *reals, const char *elements, size_t count);

    /* Returns a number of leading pairs, in whole rows, that are finite and have the same bits.
     * With `only_zeros`, they are also zero. */
    size_t (*skip_equal)(const char *a, const char *b, size_t count, bool only_zeros);

    uint64_t (*count_unequal)(const char *a, const char *b, size_t count, uint32_t flags);
};
typedef const struct element_loops *element_loops_function(void);

struct block {
    _Alignas(64) double a[BLOCK_PAIRS];
    double b[BLOCK_PAIRS];

    /* The rest is of the plain pairs; the others, and the padding, count as nothing. A score is
     * score_of's. */
    double squares[BLOCK_PAIRS];
    uint64_t scores[ERRORS][BLOCK_PAIRS], best_scores[ERRORS];
    uint64_t mismatches[BLOCK_ROWS], unequal[BLOCK_ROWS];
    uint64_t others[BLOCK_ROWS]; /* marks the pairs that are not plain, or not squarable */
};

/* Fills in the rest from whole rows of `a` and `b`. */
typedef void gaps_function(struct block *block, size_t rows, const struct rule *rule);

#endif
