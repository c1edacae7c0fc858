/* zlib, loaded when the first npz or deflated TIFF is read. */
#ifndef ANYN_FORMATS_LIBZ_H
#define ANYN_FORMATS_LIBZ_H

#include "formats/loader.h"

#include <zlib.h>

/* clang-format off */
#define FOR_EACH_ZLIB_CALL(X)                                                                      \
    X(inflateInit2_) X(inflate) X(crc32_z) X(inflateReset) X(inflateEnd)
/* clang-format on */

extern struct libz {
    FOR_EACH_ZLIB_CALL(CALL_POINTER)
} libz;

anyn_status libz_load(void);

/* inflateInit2, which is a macro. */
static inline int libz_start(z_stream *stream, int window_bits)
{
    return libz.inflateInit2_(stream, window_bits, ZLIB_VERSION, sizeof *stream);
}

#endif
