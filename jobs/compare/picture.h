/* A picture of where two arrays mismatch: an image's pixels, or else the last two axes with all
 * others laid over each other. Each cell stands for a block of them, and is red if any is bad. */
#ifndef ANYN_JOBS_COMPARE_PICTURE_H
#define ANYN_JOBS_COMPARE_PICTURE_H

#include "formats/array.h"

#include <stdatomic.h>

struct picture_axis {
    uint64_t extent;     /* in the array */
    uint64_t step, zoom; /* a cell is `step` of those, and `zoom` of the picture's pixels */
    uint64_t cells;
};

/* Start from zeros. */
struct picture {
    struct picture_axis down, across;
    uint64_t layers;
    _Atomic uint64_t *counts; /* of mismatches, for each cell */
    unsigned char *shades;    /* of the background, for each cell */
    struct buffer png;
};

/* Lays the picture out for an array whose count is known. An image gives the background. An image's
 * pixel, and a complex number, is one element here. */
anyn_status picture_start(struct picture *picture, const struct array *array);

/* Adds the marks of elements `first` to `first + count - 1`. Threads may do so at once. */
void picture_mark(struct picture *picture, const uint64_t *marks, uint64_t first, uint64_t count);

/* Makes the PNG. */
anyn_status picture_finish(struct picture *picture);

void picture_free(struct picture *picture);

static inline uint64_t picture_pixels(const struct picture_axis *axis)
{
    return axis->cells * axis->zoom;
}

#endif
