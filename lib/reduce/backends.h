/* What the entry points need from each device. `first` is the index of data[0] in the whole array.
 * Each adds `count` elements, one or more and at any address, to a started partial. */
#ifndef ANYN_REDUCE_BACKENDS_H
#define ANYN_REDUCE_BACKENDS_H

#include "core/placement.h"
#include "reduce/rule.h"

struct arrangement;
struct view;

/* `threads` is the most to use, or 0 for all. */
void reduce_on_cpu(struct partial *partial, const void *data, uint64_t count, uint64_t first,
                   unsigned threads);

/* The same, but it may only estimate the sums of floats that are widely spread. It then adds how
 * many those were to `slack`, a started partial, and the most by which each sum could be off. */
void estimate_on_cpu(struct partial *partial, struct partial *slack, const void *data,
                     uint64_t count, uint64_t first, unsigned threads);

/* The same on the calling thread, in the default floating-point mode, for a view of which
 * lies_in_rows is true. Its indices start at 0. */
void estimate_rows_on_cpu(struct partial *partial, struct partial *slack, const struct view *rows);

/* Whether an estimate finishes with the figures that the exact partial would. */
bool estimate_is_proved(const struct partial *estimate, const struct partial *slack);

/* Makes a started partial one that finishes with a whole array's figures, but is not for merging.
 */
void settle_on_cpu(struct partial *partial, const void *data, uint64_t count, unsigned threads);

/* For all work that involves a GPU: as the worker, or only as the holder of the data.
 * `arrangement` is for a block of a view, whose `first` is 0; or NULL. */
anyn_status reduce_with_gpu(struct partial *partial, const void *data, uint64_t count,
                            uint64_t first, const struct placement *placement,
                            const struct arrangement *arrangement);

/* `count` may be 0 here. */
anyn_status reduce_enqueue(struct question question, const void *data, uint64_t count,
                           anyn_result *result, anyn_workspace *workspace,
                           const anyn_options *options);

/* Turns the indices of `chunk`, the partial of `data` alone, from Fortran storage order into the
 * lowest logical ones that tie. It passes over those that cannot improve on `whole`. */
void reorder_fortran(struct partial *chunk, const struct partial *whole, const void *data,
                     uint64_t first, const uint64_t *shape, int axes);

#endif
