/* What the image formats share. An image is decoded whole, and becomes an array of height x width x
 * channels with the top row first. */
#ifndef ANYN_FORMATS_IMAGE_IMAGE_H
#define ANYN_FORMATS_IMAGE_IMAGE_H

#include "formats/format.h"

enum { MAX_PIXELS = 1 << 30 };

struct image {
    uint64_t height, width, channels;
    anyn_dtype dtype;
    bool big_endian, is_cmyk;
    uint16_t white, orientation; /* as in struct array */
    unsigned char *samples;
};

static inline size_t image_row_bytes(const struct image *image)
{
    return image->width * image->channels * anyn_dtype_size(image->dtype);
}

/* A gray level of fewer than 8 bits, on the scale of 0 to 255. */
static inline unsigned scale_to_byte(unsigned level, unsigned white)
{
    return (level * UINT8_MAX + white / 2) / white;
}

/* For a whole process, before it reads anything. A larger image is then ANYN_OVERFLOW. */
void image_limit_bytes(uint64_t bytes);

/* Refuses a size past the limit, or one that needs at least `fewest_bits` for every `pixels` of it
 * and so cannot be in `file_bytes`. */
anyn_status image_check_claim(const struct image *image, uint64_t fewest_bits, uint64_t pixels,
                              uint64_t file_bytes);

/* For an image whose claim has been checked. */
anyn_status image_allocate(struct image *image);

/* Hands the samples over to a new, unnamed array. */
anyn_status image_add(struct array_file *file, struct image *image);

/* Starts from zeros. The caller frees the samples, also after a failure. */
typedef anyn_status image_decoder(struct image *image, const struct buffer *bytes);

/* The list_arrays of a format with one image a file. */
anyn_status image_list(struct array_file *file, image_decoder *decode);

#endif
