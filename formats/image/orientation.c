#include "formats/image/orientation.h"

#include "core/shared.h"

/* Orientations 1 to 4 start at the corners, clockwise from the top left; 5 to 8 do too, but store
 * columns in place of rows. */
struct upright upright_of(unsigned orientation, uint64_t width, uint64_t height, size_t pixel_bytes)
{
    unsigned corner = (orientation - 1) % 4;
    bool by_columns = orientation > 4;
    struct upright upright = {.width = by_columns ? height : width,
                              .height = by_columns ? width : height};
    ptrdiff_t across = (ptrdiff_t)pixel_bytes;
    ptrdiff_t down = (ptrdiff_t)upright.width * across;
    if (corner == 1 || corner == 2) {
        upright.origin += down - across;
        across = -across;
    }
    if (corner >= 2) {
        upright.origin += (ptrdiff_t)(upright.height - 1) * down;
        down = -down;
    }
    upright.x_step = by_columns ? down : across;
    upright.y_step = by_columns ? across : down;
    return upright;
}

/* ---- Exif ---------------------------------------------------------------------------------- */

struct fields {
    const unsigned char *bytes;
    size_t size;
    bool big_endian;
};

/* 0 past the end. */
static uint32_t field_at(struct fields fields, uint64_t offset, unsigned length)
{
    uint32_t value = 0;
    for (unsigned i = 0; i < length && offset + length <= fields.size; i++)
        value = value << 8 | fields.bytes[offset + (fields.big_endian ? i : length - 1 - i)];
    return value;
}

/* Exif is a small TIFF file, whose first directory has the tag. */
static uint16_t orientation_in(struct fields tiff)
{
    enum { ORIENTATION_TAG = 274, ENTRY_BYTES = 12, VALUE_OFFSET = 8 };
    tiff.big_endian = field_at(tiff, 0, 1) == 'M';
    uint64_t directory = field_at(tiff, 4, 4);
    for (uint64_t i = 0; i < field_at(tiff, directory, 2); i++) {
        uint64_t entry = directory + 2 + i * ENTRY_BYTES;
        if (field_at(tiff, entry, 2) == ORIENTATION_TAG)
            return field_at(tiff, entry + VALUE_OFFSET, 2);
    }
    return 0;
}

/* A segment is its marker, and then a length that counts itself. */
uint16_t exif_orientation(const struct buffer *jpeg)
{
    enum { FIRST_MARKER = 0xffc0, START_OF_SCAN = 0xffda, APPLICATION_1 = 0xffe1 };
    static const char signature[6] = "Exif";
    struct fields file = {(const unsigned char *)jpeg->data, jpeg->size, true};
    for (size_t at = 2, end;; at = end) {
        uint32_t marker = field_at(file, at, 2);
        size_t start = at + 4 + sizeof signature;
        end = min_u64(at + 2 + field_at(file, at + 2, 2), file.size);
        if (marker < FIRST_MARKER || marker == START_OF_SCAN)
            return 0;
        if (marker == APPLICATION_1 && start <= end &&
            memcmp(file.bytes + at + 4, signature, sizeof signature) == 0)
            return orientation_in((struct fields){file.bytes + start, end - start, false});
    }
}
