/* Making a PNG file's bytes. */
#ifndef ANYN_FORMATS_IMAGE_PNG_WRITER_H
#define ANYN_FORMATS_IMAGE_PNG_WRITER_H

#include "formats/buffer.h"

#include <stdatomic.h>

struct colour {
    unsigned char red, green, blue;
};

/* Into an empty buffer, from pixels with the top row first. Free the buffer even if this fails.
 * Once `stop`, which may be NULL, is true, it soon ends as ANYN_CANCELLED. */
anyn_status png_encode(struct buffer *bytes, const struct colour *pixels, uint32_t width,
                       uint32_t height, const atomic_bool *stop);

#endif
