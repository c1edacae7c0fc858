/* libtiff, loaded when the first TIFF file is met, and what it complains of. */
#ifndef ANYN_FORMATS_IMAGE_LIBTIFF_H
#define ANYN_FORMATS_IMAGE_LIBTIFF_H

#include "formats/loader.h"

#include <stdbool.h>
#include <tiffio.h>

/* clang-format off */
#define FOR_EACH_TIFF_CALL(X)                                                                      \
    X(TIFFClientOpen) X(TIFFClose) X(TIFFSetErrorHandler) X(TIFFSetWarningHandler)                 \
    X(TIFFLastDirectory) X(TIFFReadDirectory) X(TIFFScanlineSize64)                                \
    X(TIFFGetField) X(TIFFGetFieldDefaulted) X(TIFFSetField) X(TIFFIsTiled)                        \
    X(TIFFGetStrileByteCount) X(TIFFReadEncodedStrip) X(TIFFReadEncodedTile) X(TIFFReverseBits)
/* clang-format on */

extern struct libtiff {
    FOR_EACH_TIFF_CALL(CALL_POINTER)
} libtiff;

anyn_status libtiff_load(void);

/* The first complaint that this thread hears after this call becomes its message. Warnings count
 * while pixels are decoded, because a codec that warns has made some up. */
void libtiff_listen(bool decoding_pixels);

/* Keeps the present message, as if it were that complaint. */
void libtiff_keep_message(void);

bool libtiff_complained(void);

/* Whether the latest directory lost a tag that its pixels depend on. The message says which. */
bool libtiff_dropped_tag(void);

#endif
