/* What the entry points need from each device. */
#ifndef ANYN_COMPARE_BACKENDS_H
#define ANYN_COMPARE_BACKENDS_H

#include "compare/partial.h"
#include "core/placement.h"

struct arrangement;

/* Consecutive pairs, at any addresses. `first` is the index of the first in the whole arrays. */
struct pairs {
    const char *a, *b;
    uint64_t count, first;
};

SHARED struct pairs pairs_from(struct pairs pairs, const struct rule *rule, uint64_t start,
                               uint64_t most)
{
    struct pairs part = {pairs.a + start * size_of(rule->a_dtype),
                         pairs.b + start * size_of(rule->b_dtype),
                         min_u64(pairs.count - start, most), pairs.first + start};
    return part;
}

/* These add one pair or more to a started comparison. `threads` is the most to use, or 0 for all.
 */
void compare_on_cpu(struct comparison *comparison, struct pairs pairs, unsigned threads);

/* For all work that involves a GPU: as the worker, or only as the holder of an array.
 * `arrangement` is for a block of views, whose `first` is 0; or NULL. */
anyn_status compare_with_gpu(struct comparison *comparison, struct pairs pairs,
                             const struct placement *placement,
                             const struct arrangement *arrangement);

/* There may be no pairs here. */
anyn_status compare_enqueue(const struct terms *terms, struct pairs pairs, anyn_report *report,
                            anyn_workspace *workspace, const anyn_options *options);

/* These do arithmetic on the host, and so set the floating-point mode for it. */
void mark_on_cpu(uint64_t *marks, const struct terms *terms, struct pairs pairs);
void merge_on_cpu(struct comparison *comparison, const struct comparison *other);
void report_on_cpu(struct comparison *comparison, anyn_report *report);

#endif
