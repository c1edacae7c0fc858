#include "formats/image/png_writer.h"

#include <png.h>

anyn_status png_encode(struct buffer *png, const struct colour *pixels, uint32_t width,
                       uint32_t height)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = width,
        .height = height,
        .format = PNG_FORMAT_RGB,
        .flags = PNG_IMAGE_FLAG_FAST,
    };
    png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
    TRY(buffer_reserve(png, bytes));
    if (!png_image_write_to_memory(&image, png->data, &bytes, 0, pixels, 0, NULL))
        return FAIL(ANYN_NO_MEMORY, "cannot make a PNG: %s", image.message);
    png->size = bytes;
    return ANYN_OK;
}
