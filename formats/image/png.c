/* PNG, through libpng. */
#include "formats/image/image.h"
#include "formats/image/libpng.h"

enum { DEFLATE_BEST_RATIO = 1032, RGB = 3 };

struct input {
    const struct buffer *bytes;
    size_t position;
};

static bool recognises(const struct source *source, const struct reading *reading)
{
    (void)reading;
    return source_starts_with(source, "\x89PNG", 4);
}

static void give_up(png_structp png, const char *cause)
{
    set_message("cannot be read as PNG: %s", cause);
    libpng.png_longjmp(png, 1);
}

/* A warning starts with its chunk's name. libpng only warns when it drops the transparency, and
 * when the pixels' checksum or their number is wrong but it has had the last row. */
static void judge_warning(png_structp png, const char *cause)
{
    bool loses_alpha = strstr(cause, "tRNS: ") || strstr(cause, "tRNS must");
    if ((loses_alpha && !strstr(cause, "with alpha channel")) ||
        (strstr(cause, "IDAT: ") && !strstr(cause, "Extra compressed data")))
        give_up(png, cause);
}

static void read_bytes(png_structp png, png_bytep out, size_t count)
{
    struct input *input = libpng.png_get_io_ptr(png);
    if (count > input->bytes->size - input->position)
        libpng.png_error(png, "it is cut short");
    memcpy(out, input->bytes->data + input->position, count);
    input->position += count;
}

static anyn_status read_header(png_structp png, png_infop info, struct image *image,
                               size_t file_bytes)
{
    libpng.png_set_user_limits(png, PNG_UINT_31_MAX,
                               PNG_UINT_31_MAX); /* ours give the better message */
    libpng.png_set_chunk_malloc_max(png,
                                    0); /* which would also limit the chunks that are passed over */
    /* By default a damaged tRNS chunk is dropped, and the alpha channel with it. */
    libpng.png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    /* Leaves every chunk that does not make up the pixels unparsed. */
    libpng.png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    libpng.png_read_info(png, info);
    image->height = libpng.png_get_image_height(png, info);
    image->width = libpng.png_get_image_width(png, info);
    unsigned pixel_bits = libpng.png_get_channels(png, info) * libpng.png_get_bit_depth(png, info);
    return image_check_claim(image, pixel_bits, DEFLATE_BEST_RATIO, file_bytes);
}

static void read_rows(png_structp png, png_infop info, const struct image *image, int passes)
{
    size_t row_bytes = libpng.png_get_rowbytes(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (uint64_t y = 0; y < image->height; y++)
            libpng.png_read_row(png, image->samples + y * row_bytes, NULL);
    libpng.png_read_end(png, info);
}

/* In place, from the end. libpng's own expansion would take an index past the palette for black. */
static anyn_status expand_palette(png_structp png, png_infop info, struct image *image)
{
    png_colorp colours = NULL;
    png_bytep alphas = NULL;
    int colour_count = 0;
    int alpha_count = 0;
    libpng.png_get_PLTE(png, info, &colours, &colour_count);
    libpng.png_get_tRNS(png, info, &alphas, &alpha_count, NULL);
    unsigned char *samples = image->samples;
    size_t channels = image->channels;
    for (size_t pixel = image->height * image->width; pixel-- != 0;) {
        int index = samples[pixel];
        if (index >= colour_count)
            return FAIL(ANYN_INVALID, "cannot be read as PNG: colour %d is not in its palette",
                        index);
        memcpy(samples + pixel * channels, &colours[index], RGB);
        if (channels > RGB)
            samples[pixel * channels + RGB] = index < alpha_count ? alphas[index] : UINT8_MAX;
    }
    return ANYN_OK;
}

static anyn_status read_pixels(png_structp png, png_infop info, struct image *image)
{
    bool has_palette = libpng.png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
    if (has_palette)
        libpng.png_set_packing(png); /* an index to a byte */
    else
        libpng.png_set_expand(png); /* gray to 8 bits, and transparency to alpha */
    int passes = libpng.png_set_interlace_handling(png);
    libpng.png_read_update_info(png, info);
    image->channels = has_palette ? RGB + (libpng.png_get_valid(png, info, PNG_INFO_tRNS) != 0)
                                  : libpng.png_get_channels(png, info);
    image->dtype = libpng.png_get_bit_depth(png, info) == 16 ? ANYN_U16 : ANYN_U8;
    image->big_endian = true;
    TRY(image_allocate(image));
    read_rows(png, info, image, passes);
    return has_palette ? expand_palette(png, info, image) : ANYN_OK;
}

static anyn_status read_or_give_up(png_structp png, png_infop info, struct image *image,
                                   size_t file_bytes)
{
    if (setjmp(*libpng.png_set_longjmp_fn(png, longjmp, sizeof(jmp_buf))))
        return ANYN_INVALID;
    TRY(read_header(png, info, image, file_bytes));
    return read_pixels(png, info, image);
}

static anyn_status decode(struct image *image, const struct buffer *bytes)
{
    struct input input = {bytes, 0};
    png_structp png =
        libpng.png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, judge_warning);
    png_infop info = libpng.png_create_info_struct(png);
    libpng.png_set_read_fn(png, &input, read_bytes);
    anyn_status status = info ? read_or_give_up(png, info, image, bytes->size) : out_of_memory();
    libpng.png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static anyn_status list_arrays(struct array_file *file, const struct reading *reading)
{
    (void)reading;
    TRY(libpng_load());
    return image_list(file, decode);
}

const struct format png_format = {.recognises = recognises, .list_arrays = list_arrays};
