/* libpng's one-call writer cannot be let past a million pixels a side. */
#include "formats/image/png_writer.h"

#include "formats/image/libpng.h"

enum { QUICK_LEVEL = 3 };

static void give_up(png_structp png, const char *cause)
{
    set_message("cannot make a PNG: %s", cause);
    libpng.png_longjmp(png, 1);
}

/* libpng's default prints. */
static void ignore_warning(png_structp png, const char *cause)
{
    (void)png;
    (void)cause;
}

static void write_bytes(png_structp png, png_bytep bytes, size_t count)
{
    if (buffer_append(libpng.png_get_io_ptr(png), bytes, count) != ANYN_OK)
        libpng.png_error(png, "out of memory");
}

/* libpng's default takes the buffer for a FILE. */
static void flush_nothing(png_structp png)
{
    (void)png;
}

static anyn_status write_or_give_up(png_structp png, png_infop info, const struct colour *pixels,
                                    uint32_t width, uint32_t height, const atomic_bool *stop)
{
    if (setjmp(*libpng.png_set_longjmp_fn(png, longjmp, sizeof(jmp_buf))))
        return ANYN_NO_MEMORY;
    libpng.png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    libpng.png_set_IHDR(png, info, width, height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                        PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    libpng.png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_NONE);
    libpng.png_set_compression_level(png, QUICK_LEVEL);
    libpng.png_write_info(png, info);
    for (size_t y = 0; y < height; y++) {
        if (stop && *stop)
            return FAIL(ANYN_CANCELLED, "cancelled");
        libpng.png_write_row(png, (png_const_bytep)(pixels + y * width));
    }
    libpng.png_write_end(png, NULL);
    return ANYN_OK;
}

anyn_status png_encode(struct buffer *bytes, const struct colour *pixels, uint32_t width,
                       uint32_t height, const atomic_bool *stop)
{
    if (width > PNG_UINT_31_MAX || height > PNG_UINT_31_MAX)
        return FAIL(ANYN_OVERFLOW, "a PNG has fewer than 2^31 pixels a side");
    TRY(libpng_load());
    png_structp png =
        libpng.png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, ignore_warning);
    png_infop info = libpng.png_create_info_struct(png);
    libpng.png_set_write_fn(png, bytes, write_bytes, flush_nothing);
    anyn_status status =
        info ? write_or_give_up(png, info, pixels, width, height, stop) : out_of_memory();
    libpng.png_destroy_write_struct(&png, &info);
    return status;
}
