/* Making a PNG file's bytes. */
#ifndef ANYN_FORMATS_IMAGE_PNG_WRITER_H
#define ANYN_FORMATS_IMAGE_PNG_WRITER_H

#include "formats/buffer.h"

struct colour {
    unsigned char red, green, blue;
};

/* Into an empty buffer, from pixels with the top row first. Free the buffer even if this fails. */
anyn_status png_encode(struct buffer *bytes, const struct colour *pixels, uint32_t width,
                       uint32_t height);

#endif
