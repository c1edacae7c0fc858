/* What a GPU must know of a block of a view, beyond what it would of plain arrays. */
#ifndef ANYN_VIEWS_ARRANGEMENT_H
#define ANYN_VIEWS_ARRANGEMENT_H

#include "views/lattice.h"
#include "views/ranking.h"
#include "views/stencil.h"

/* A block that has any of the things below has at most this many bytes in all its arrays, and
 * DIVISION_LIMIT elements in each. */
#define ARRANGED_BYTES ((uint64_t)1 << 32)

struct arrangement {
    /* With a lattice, no array needs staging, and all have one type. */
    struct lattice lattices[2];
    /* A stencil is that of all arrays. None needs staging, and there is no ranking or lattice. */
    struct stencil stencil;
    /* If this is not NULL, each lead is the tie with the lowest rank, and is given as that rank. */
    const struct ranking *ranking;
};

#endif
