/* Decoding the page that libtiff is on, in two steps. */
#ifndef ANYN_FORMATS_IMAGE_TIFF_PAGE_H
#define ANYN_FORMATS_IMAGE_TIFF_PAGE_H

#include "formats/image/image.h"
#include "formats/image/libtiff.h"

/* The value of a tag that is one 16-bit number, or its default. */
static inline unsigned tiff_short(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    libtiff.TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static inline uint32_t tiff_long(TIFF *tiff, uint32_t tag)
{
    uint32_t value = 0;
    libtiff.TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

/* The stored samples, upright and each in whole bytes. The caller frees them, even on failure. */
anyn_status tiff_read_samples(TIFF *tiff, struct source *source, struct image *image);

/* For a deflated page that has been read: whether each block's checksum is right, and comes within
 * `most_bytes`. The usual block inflates to `block_bytes`. */
anyn_status tiff_check_deflated(TIFF *tiff, struct source *source, uint64_t blocks,
                                uint64_t block_bytes, uint64_t most_bytes);

/* Gives them the meaning that they have in every other format: black is 0, gray has at least 8
 * bits, a palette is RGB and alpha is straight. */
anyn_status tiff_interpret_samples(TIFF *tiff, struct image *image);

#endif
