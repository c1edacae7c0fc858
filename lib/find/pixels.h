/* Reading the pixels of an image whose pitch is its true one. */
#ifndef ANYN_FIND_PIXELS_H
#define ANYN_FIND_PIXELS_H

#include "core/dtype.h"

/* Of a pixel; or of the sample's corner in the image. A side has fewer than 2^31. */
struct position {
    uint32_t x, y;
};

SHARED uint64_t area_of(const anyn_image *image)
{
    return image->width * image->height;
}

/* The channels that are scored. */
SHARED unsigned colours_of(const anyn_image *image)
{
    return image->channels - image->has_alpha;
}

SHARED unsigned value_bytes(const anyn_image *image)
{
    return image->dtype == ANYN_U8 ? 1 : 2;
}

SHARED uint64_t pixel_bytes(const anyn_image *image)
{
    return (uint64_t)image->channels * value_bytes(image);
}

SHARED const uint8_t *pixel_at(const anyn_image *image, uint64_t x, uint64_t y)
{
    return (const uint8_t *)image->data + (int64_t)y * image->pitch + x * pixel_bytes(image);
}

/* Byte by byte, since a u16 may lie at an odd address. */
SHARED uint32_t channel_of(const anyn_image *image, const uint8_t *pixel, size_t channel)
{
    return image->dtype == ANYN_U8 ? pixel[channel]
                                   : pixel[2 * channel] | (uint32_t)pixel[2 * channel + 1] << 8;
}

SHARED bool is_scored(const anyn_image *sample, const uint8_t *pixel)
{
    return !sample->has_alpha || channel_of(sample, pixel, colours_of(sample)) != 0;
}

/* Whether a pixel of the sample counts towards `equal`. */
SHARED bool is_equal(const anyn_image *sample, const uint8_t *in_sample, const uint8_t *in_image)
{
    bool equal = is_scored(sample, in_sample);
    for (unsigned i = 0; i < colours_of(sample) * value_bytes(sample); i++)
        equal &= in_sample[i] == in_image[i];
    return equal;
}

#endif
