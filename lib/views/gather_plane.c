/* Copies a plane of a view, for one instruction set. */
#include "views/gather_plane.h"

#include "cpu/loose.h"
#include "cpu/prefetch.h"

#include <stdlib.h>

/* The hardware does not see where the next short row starts. */
enum { ROWS_AHEAD = 8 };

SHARED void copy_line(char *restrict to, const char *restrict from, int64_t stride, uint64_t count,
                      size_t size)
{
#pragma GCC unroll 8
    for (uint64_t i = 0; i < count; i++)
        memcpy(to + i * size, from + (int64_t)i * stride, size);
}

/* For elements that fill cache lines, one in every `spacing`; that is negative if they go down. */
SHARED void copy_close(char *restrict to, const char *restrict from, int spacing, uint64_t count,
                       size_t size)
{
    int64_t stride = spacing * (int64_t)size;
    int64_t ahead = spacing < 0 ? -(int64_t)prefetch_distance() : (int64_t)prefetch_distance();
    uint64_t run = 2 * CACHE_LINE / size;
    uint64_t done = 0;
    /* A run's vectors may read on to the element after its last. */
    for (; done + run < count; done += run) {
        const char *start = from + (int64_t)done * stride;
        for (int64_t line = 0; line < 2 * abs(spacing); line++)
            prefetch((uintptr_t)start + ahead + (spacing < 0 ? -line : line) * CACHE_LINE);
        for (int64_t i = 0; i < (int64_t)run; i++) {
            /* Narrowing a pair is quicker than picking from it, and needs no scalar tail. */
            uint64_t bits = spacing == 2 && size < 8 ? load_loose(start, i, 2 * size)
                                                     : load_loose(start, i * spacing, size);
            store_loose(to + done * size, i, bits, size);
        }
    }
    copy_line(to + done * size, from + (int64_t)done * stride, stride, count - done, size);
}

/* The common strides are constants, which lets their loops be vectorised. */
SHARED void copy_rows(char *to, const char *from, struct plane plane, size_t size)
{
    int64_t step = (int64_t)size;
    for (uint64_t row = 0; row < plane.rows; row++) {
        const char *start = from + (int64_t)row * plane.row_stride;
        char *copy = to + row * plane.row_pitch;
        prefetch((uintptr_t)start + ROWS_AHEAD * plane.row_stride);
        if (plane.column_stride == step)
            memcpy(copy, start, plane.columns * size);
        else if (plane.column_stride == -step)
            copy_close(copy, start, -1, plane.columns, size);
        else if (plane.column_stride == 2 * step)
            copy_close(copy, start, 2, plane.columns, size);
        else
            copy_line(copy, start, plane.column_stride, plane.columns, size);
    }
}

/* Copies as many strips of this width as fit, from `column` on, and returns where they end. A
 * column is too short for the hardware to learn, so a full strip prefetches the next. */
SHARED uint64_t copy_strips(char *to, const char *from, struct plane plane, uint64_t column,
                            uint64_t width, size_t size)
{
    for (; column + width <= plane.columns; column += width) {
        for (uint64_t row = 0; row < plane.rows; row++) {
            const char *start =
                from + (int64_t)row * plane.row_stride + (int64_t)column * plane.column_stride;
            if (width == STRIP)
                prefetch((uintptr_t)start + (STRIP + row % STRIP) * plane.column_stride);
            copy_line(to + row * plane.row_pitch + column * size, start, plane.column_stride, width,
                      size);
        }
    }
    return column;
}

SHARED void copy_columns(char *to, const char *from, struct plane plane, size_t size)
{
    uint64_t column = copy_strips(to, from, plane, 0, STRIP, size);
#pragma GCC unroll 4
    for (uint64_t width = STRIP / 2; width != 0; width--)
        column = copy_strips(to, from, plane, column, width, size);
}

SHARED void copy_plane(char *to, const char *from, struct plane plane, size_t size)
{
    if (plane.by_rows)
        copy_rows(to, from, plane, size);
    else
        copy_columns(to, from, plane, size);
}

/* Gives each size loops with a load of their own. */
plane_copier VARIANT;
void VARIANT(char *to, const char *from, struct plane plane, size_t size)
{
    switch (size) {
    case 1: copy_plane(to, from, plane, 1); break;
    case 2: copy_plane(to, from, plane, 2); break;
    case 4: copy_plane(to, from, plane, 4); break;
    default: copy_plane(to, from, plane, 8); break;
    }
}
