/* Takes a block of any two types through the vector loops, as far as its caller asks. */
#ifndef ANYN_COMPARE_CPU_METER_H
#define ANYN_COMPARE_CPU_METER_H

#include "compare/backends.h"
#include "compare/cpu_loops.h"

struct meter {
    struct block block;
    uint64_t copies[2][BLOCK_PAIRS]; /* of pairs that are padded, cleaned or converted */

    const struct rule *rule;
    const struct element_loops *a_loops, *b_loops;
    const struct element_loops *step_loops; /* for elements as wide as the block's steps */
    const struct element_loops *f64_loops;
    const struct gap_loops *gap_loops;

    /* The last block. */
    struct pairs pairs;
    const char *a, *b; /* as the loops read them */
    struct nonfinite nonfinite;
    uint64_t large[BLOCK_ROWS]; /* marks finite pairs that are left out, since they are not plain */
    bool has_large, has_sizes;
};

void meter_start(struct meter *meter, const struct rule *rule);

/* Counts the unequal ones among any number of pairs. */
uint64_t meter_count(struct meter *meter, struct pairs pairs);

/* Moves on to a block of up to BLOCK_PAIRS, and measures its steps. */
void meter_steps(struct meter *meter, struct pairs pairs);

/* Measures the block's sizes, unless that has been done. */
void meter_sizes(struct meter *meter);

/* Marks the block's finite mismatches. */
void meter_mark(struct meter *meter, uint64_t *marks);

SHARED struct witness witness_at(const struct rule *rule, struct pairs pairs, uint64_t i)
{
    return (struct witness){pairs.first + i, element_at(rule->a_dtype, pairs.a, i),
                            element_at(rule->b_dtype, pairs.b, i)};
}

struct verdict judge_at(const struct rule *rule, struct pairs pairs, uint64_t i);

#endif
