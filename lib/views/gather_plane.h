/* What the build compiles gather_plane.c into, once for each instruction set. */
#ifndef ANYN_VIEWS_GATHER_PLANE_H
#define ANYN_VIEWS_GATHER_PLANE_H

#include "core/shared.h"

/* The columns that are read side by side when each lies along memory. With a stride that is a power
 * of two they all fall in one set of the cache, which has at least this many ways. */
enum { STRIP = 8 };

struct plane {
    uint64_t rows, columns;
    int64_t row_stride, column_stride;
    uint64_t row_pitch; /* of the copy, in bytes */
    bool by_rows;
};

typedef void plane_copier(char *to, const char *from, struct plane plane, size_t element_bytes);

#endif
