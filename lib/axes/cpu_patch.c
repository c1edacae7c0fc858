#include "axes/cpu_patch.h"

SHARED void copy_sized(size_t size, char *to, size_t line_step, size_t position_step,
                       struct patch patch, bool side_by_side)
{
    for (size_t at = 0; side_by_side && at < patch.positions; at++)
#pragma GCC unroll 4
        for (size_t line = 0; line < patch.lines; line++)
            memcpy(to + (line * line_step + at * position_step) * size,
                   patch.data + (patch.offsets[line] + (int64_t)at * patch.stride), size);
    for (size_t line = 0; !side_by_side && line < patch.lines; line++) {
        const char *from = patch.data + patch.offsets[line];
#pragma GCC unroll 4
        for (size_t at = 0; at < patch.positions; at++)
            memcpy(to + (line * line_step + at * position_step) * size,
                   from + (int64_t)at * patch.stride, size);
    }
}

/* Reads in the order of memory, unless that would make the inner loop very short. */
void copy_patch(const struct lines *lines, char *to, size_t line_step, size_t position_step,
                struct patch patch)
{
    bool side_by_side = patch.lines >= 8 && (lie_side_by_side(lines) || patch.positions < 8);
    switch (size_of(lines->query.dtype)) {
    case 1: copy_sized(1, to, line_step, position_step, patch, side_by_side); break;
    case 2: copy_sized(2, to, line_step, position_step, patch, side_by_side); break;
    case 4: copy_sized(4, to, line_step, position_step, patch, side_by_side); break;
    default: copy_sized(8, to, line_step, position_step, patch, side_by_side); break;
    }
}
