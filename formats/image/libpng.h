/* libpng, loaded when the first PNG is read or made. */
#ifndef ANYN_FORMATS_IMAGE_LIBPNG_H
#define ANYN_FORMATS_IMAGE_LIBPNG_H

#include "formats/loader.h"

#include <png.h>

/* clang-format off */
#define FOR_EACH_PNG_CALL(X)                                                                       \
    X(png_longjmp) X(png_get_io_ptr) X(png_error) X(png_set_user_limits)                           \
    X(png_set_chunk_malloc_max) X(png_set_crc_action) X(png_set_keep_unknown_chunks)               \
    X(png_read_info) X(png_get_image_height) X(png_get_image_width) X(png_get_channels)            \
    X(png_get_bit_depth) X(png_get_rowbytes) X(png_read_row) X(png_read_end) X(png_get_PLTE)       \
    X(png_get_tRNS) X(png_get_color_type) X(png_set_packing) X(png_set_expand)                     \
    X(png_set_interlace_handling) X(png_read_update_info) X(png_get_valid) X(png_set_longjmp_fn)   \
    X(png_create_read_struct) X(png_create_info_struct) X(png_set_read_fn)                         \
    X(png_destroy_read_struct) X(png_set_IHDR) X(png_set_filter) X(png_set_compression_level)      \
    X(png_write_info) X(png_write_row) X(png_write_end) X(png_create_write_struct)                 \
    X(png_set_write_fn) X(png_destroy_write_struct)
/* clang-format on */

extern struct libpng {
    FOR_EACH_PNG_CALL(CALL_POINTER)
} libpng;

anyn_status libpng_load(void);

#endif
