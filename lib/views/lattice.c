#include "views/lattice.h"

#include "views/words.h"

bool lattice_of(struct lattice *lattice, const struct view *view)
{
    unsigned word_bytes = lattice_word_bytes(size_of(view->dtype));
    unsigned widest = widest_word(view);
    struct view words;
    if (widest < word_bytes || view->count > DIVISION_LIMIT ||
        view_span(view).bytes / word_bytes > INT32_MAX)
        return false;
    cut_into_words(&words, view, word_bytes);
    if (words.axes > (widest == VECTOR_BYTES ? LATTICE_AXES : WORD_LATTICE_AXES))
        return false;

    *lattice = (struct lattice){.words = words.count, .by_vectors = widest == VECTOR_BYTES};
    uint32_t length = 1;
    uint32_t reach = 0; /* of the next axis within */
    for (int i = 0; i < words.axes; i++) {
        int axis = words.axes - 1 - i;
        uint32_t step = words.strides[axis] / word_bytes;
        if (i == 0) {
            lattice->step = step;
        } else {
            lattice->jumps[i - 1].length = divisor_of(length);
            lattice->jumps[i - 1].distance = step - reach;
        }
        length *= words.shape[axis];
        reach = step * words.shape[axis];
    }
    return true;
}
