#include "tests/fuzz/file.h"

#include <endian.h>
#include <zlib.h>

/* Otherwise libpng would refuse nearly every change before the project's code saw it. */
static void mend_png_checksums(char *png, size_t size)
{
    enum { SIGNATURE = 8, FIELD = 4, FRAME = 3 * FIELD }; /* a length, a type and a checksum */
    if (size < SIGNATURE || memcmp(png, "\x89PNG", FIELD) != 0)
        return;
    for (size_t at = SIGNATURE; size - at >= FRAME;) {
        uint32_t length;
        memcpy(&length, png + at, FIELD);
        length = be32toh(length);
        if (length > size - at - FRAME)
            return;
        uint32_t checksum = htobe32(crc32(0, (const Bytef *)png + at + FIELD, FIELD + length));
        at += FRAME + length;
        memcpy(png + at - FIELD, &checksum, FIELD);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct format *const formats[] = {&png_format, &jpeg_format, &tiff_format,
                                                   &pnm_format, &pfm_format,  NULL};
    struct input input = input_split(data, size);
    mend_png_checksums(input.content, input.content_bytes);
    return try_file(input, formats);
}
