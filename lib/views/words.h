/* A view, with merged axes, as the aligned words that a GPU can load. Each run of consecutive
 * bytes, be it an element or a row, is cut into them. */
#ifndef ANYN_VIEWS_WORDS_H
#define ANYN_VIEWS_WORDS_H

#include "core/view.h"
#include "cuda/tiles.h"

/* The axes that are left when a last one that lies along memory is taken as one run. */
static inline int axes_of_runs(const struct view *view)
{
    return view->axes - (view->strides[view->axes - 1] == size_of(view->dtype));
}

static inline uint64_t run_bytes(const struct view *view)
{
    return size_of(view->dtype) *
           (axes_of_runs(view) < view->axes ? view->shape[view->axes - 1] : 1);
}

/* In bytes, from 1 to 16. */
static inline unsigned widest_word(const struct view *view)
{
    uint64_t multiples = (uintptr_t)view->data | run_bytes(view) | VECTOR_BYTES;
    for (int axis = 0; axis < axes_of_runs(view); axis++)
        multiples |= view->strides[axis];
    return multiples & -multiples;
}

/* `words` gets only its axes and count. The view has fewer axes than ANYN_MAX_AXES. */
static inline void cut_into_words(struct view *words, const struct view *view, unsigned word_bytes)
{
    words->axes = axes_of_runs(view);
    words->count = view->count * size_of(view->dtype) / word_bytes;
    memcpy(words->shape, view->shape, words->axes * sizeof *view->shape);
    memcpy(words->strides, view->strides, words->axes * sizeof *view->strides);
    if (run_bytes(view) != word_bytes || words->axes == 0) {
        words->shape[words->axes] = run_bytes(view) / word_bytes;
        words->strides[words->axes++] = word_bytes;
    }
}

#endif
