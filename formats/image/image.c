#include "formats/image/image.h"

#include "core/shared.h"

#include <inttypes.h>

anyn_status image_check_claim(const struct image *image, uint64_t fewest_bits, uint64_t pixels,
                              uint64_t file_bytes)
{
    uint128 claimed = (uint128)image->width * image->height;
    if (claimed == 0)
        return FAIL(ANYN_INVALID, "has no pixels");
    if (claimed > MAX_PIXELS)
        return FAIL(ANYN_INVALID, "claims %" PRIu64 " x %" PRIu64 " pixels, past the limit of %d",
                    image->width, image->height, MAX_PIXELS);
    if (claimed * fewest_bits / pixels / 8 > file_bytes)
        return FAIL(ANYN_INVALID,
                    "cut short: %" PRIu64 " bytes cannot hold its %" PRIu64 " x %" PRIu64 " pixels",
                    file_bytes, image->width, image->height);
    return ANYN_OK;
}

static uint64_t most_bytes = MAX_HELD_BYTES;

void image_limit_bytes(uint64_t bytes)
{
    most_bytes = min_u64(bytes, MAX_HELD_BYTES);
}

anyn_status image_allocate(struct image *image)
{
    uint64_t bytes = image->height * image_row_bytes(image);
    if (bytes > most_bytes)
        return FAIL(ANYN_OVERFLOW, "its samples take %" PRIu64 " bytes, past the limit of %" PRIu64,
                    bytes, most_bytes);
    image->samples = calloc(bytes, 1);
    return image->samples ? ANYN_OK : out_of_memory();
}

anyn_status image_add(struct array_file *file, struct image *image)
{
    struct array *array;
    TRY(array_file_add(file, NULL, &array));
    array->dtype = image->dtype;
    array->shape = (struct shape){3, {image->height, image->width, image->channels}};
    array->count = image->height * image->width * image->channels;
    array->is_image = true;
    array->is_cmyk = image->is_cmyk;
    array->white = image->white;
    array->orientation = image->orientation;
    array->big_endian = image->big_endian;
    array->held = (char *)image->samples;
    image->samples = NULL;
    return ANYN_OK;
}

anyn_status image_list(struct array_file *file, image_decoder *decode)
{
    struct buffer bytes = {0};
    struct image image = {0};
    anyn_status status = source_load_whole(&file->source, MAX_HELD_BYTES, "an image", &bytes);
    if (status == ANYN_OK)
        status = decode(&image, &bytes);
    if (status == ANYN_OK)
        status = image_add(file, &image);
    free(image.samples);
    free(bytes.data);
    return status;
}
