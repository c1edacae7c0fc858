/* Cuts one allocation into parts. A first pass with no memory measures it. */
#ifndef ANYN_CORE_ARENA_H
#define ANYN_CORE_ARENA_H

#include "core/shared.h"

enum { ARENA_ALIGNMENT = 256 };

struct arena {
    char *memory; /* NULL while only measuring */
    size_t used;
};

/* Gives NULL for no bytes. */
static inline void *arena_take(struct arena *arena, size_t bytes)
{
    size_t start = arena->used;
    arena->used += divide_up(bytes, ARENA_ALIGNMENT) * ARENA_ALIGNMENT;
    return arena->memory && bytes != 0 ? arena->memory + start : NULL;
}

#endif
