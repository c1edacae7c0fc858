/* The tag by which TIFF and Exif say how stored rows are to be shown: from 1, as they are, to 8. */
#ifndef ANYN_FORMATS_IMAGE_ORIENTATION_H
#define ANYN_FORMATS_IMAGE_ORIENTATION_H

#include "formats/buffer.h"

#include <stdbool.h>

/* Where a stored pixel goes in the upright image: `origin` plus its x and y steps, in bytes. */
struct upright {
    uint64_t width, height;
    ptrdiff_t origin, x_step, y_step;
};

static inline bool orientation_turns(unsigned orientation)
{
    return orientation >= 2 && orientation <= 8;
}

/* From the size as stored. */
struct upright upright_of(unsigned orientation, uint64_t width, uint64_t height,
                          size_t pixel_bytes);

/* That of a JPEG file. Exif that is missing or damaged gives 0. */
uint16_t exif_orientation(const struct buffer *jpeg);

#endif
