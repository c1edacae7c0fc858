/* Parts of lines, and copying them to where the CPU's loops can read them. */
#ifndef ANYN_AXES_CPU_PATCH_H
#define ANYN_AXES_CPU_PATCH_H

#include "axes/lines.h"

/* Few enough that a copy stays in the first cache. */
enum {
    COPIED_LANES = 64,
    COPIED_ROWS = 64,
    COPY_BYTES = COPIED_LANES * COPIED_ROWS * sizeof(uint64_t)
};

/* Some consecutive positions of a run, in each of several lines. */
struct patch {
    const char *data;
    const int64_t *offsets;
    size_t lines, positions;
    int64_t stride;
};

/* From position `at`, as far as its run goes or `end`. */
static inline struct patch patch_at(const struct lines *lines, const int64_t *offsets, size_t count,
                                    uint64_t at, uint64_t end)
{
    struct line_axis run = lines->reduced[0];
    return (struct patch){lines->data + locate_position(lines, at), offsets, count,
                          min_u64(run.extent - at % run.extent, end - at), run.stride};
}

/* The steps are in elements of `to`. */
void copy_patch(const struct lines *lines, char *to, size_t line_step, size_t position_step,
                struct patch patch);

#endif
