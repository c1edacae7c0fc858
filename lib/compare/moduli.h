/* Comparing complex arrays number by number, as assert_close must. The public comparison takes real
 * and imaginary parts apart. */
#ifndef ANYN_COMPARE_MODULI_H
#define ANYN_COMPARE_MODULI_H

#include "compare/moduli_rule.h"
#include "core/placement.h"

/* The views are of floats, and have one shape, with a last axis of (real, imaginary) side by side.
 * Of the comparison, only the tolerance and ANYN_NAN_DIFFERS count. Indices count complex numbers.
 */
anyn_status compare_moduli(struct misses *misses, const anyn_view *a, const anyn_view *b,
                           const anyn_comparison *comparison, const anyn_options *options);

/* `count` complex numbers in each of two plain arrays. */
struct complex_pairs {
    const char *a, *b;
    uint64_t count, first;
};

/* These add to `misses`. The second is for all work that involves a GPU. */
void moduli_on_cpu(struct misses *misses, const struct rule *rule, struct complex_pairs pairs);
anyn_status moduli_with_gpu(struct misses *misses, const struct rule *rule,
                            struct complex_pairs pairs, const struct placement *placement);

#endif
