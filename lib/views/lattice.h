/* A strided view that a kernel reads where it lies, as if it were a plain array: aligned words, on
 * a few axes. That covers most slices. A word is 4 bytes, or one larger element. */
#ifndef ANYN_VIEWS_LATTICE_H
#define ANYN_VIEWS_LATTICE_H

#include "views/divisor.h"

/* Each axis adds to the cost of every address, so the last is only for those read by vectors. */
enum { WORD_LATTICE_AXES = 3, LATTICE_AXES = 4 };

/* All zeros means a plain array. Distances are in words, and wrap round at 32 bits. */
struct lattice {
    uint32_t words;
    uint32_t by_vectors; /* each 16 bytes of the plain array lie together, and are aligned */
    uint32_t step;
    /* What is added to the step after each row, after each plane, and so on. */
    struct {
        struct divisor length;
        uint32_t distance;
    } jumps[LATTICE_AXES - 1];
};

SHARED unsigned lattice_word_bytes(unsigned element_bytes)
{
    return element_bytes < 4 ? 4 : element_bytes;
}

/* From word 0, in words. The lattice has at most `axes`. */
SHARED int32_t lattice_offset(struct lattice lattice, int axes, uint32_t word)
{
    uint32_t offset = word * lattice.step;
    for (int i = 0; i < LATTICE_AXES - 1; i++)
        if (i < axes - 1)
            offset += divide_by(lattice.jumps[i].length, word) * lattice.jumps[i].distance;
    return (int32_t)offset;
}

struct view;

/* Of a view with merged axes. Returns false if it is no lattice. */
bool lattice_of(struct lattice *lattice, const struct view *view);

#endif
