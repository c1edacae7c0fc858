/* Cuts one allocation into parts. A first pass with no memory measures it. */
#ifndef ANYN_FIND_ARENA_H
#define ANYN_FIND_ARENA_H

#include "core/shared.h"

struct arena {
    char *memory; /* NULL while only measuring */
    size_t used;
};

/* Gives NULL for no bytes. */
static inline void *take(struct arena *arena, size_t bytes)
{
    enum { ALIGNMENT = 256 };
    size_t start = arena->used;
    arena->used += divide_up(bytes, ALIGNMENT) * ALIGNMENT;
    return arena->memory && bytes != 0 ? arena->memory + start : NULL;
}

#endif
