/* A TIFF page is stored in blocks, which are tiles or strips of rows, with the channels either
 * interleaved or each in a plane of blocks of its own. */
#include "core/shared.h"
#include "formats/image/orientation.h"
#include "formats/image/tiff_page.h"

#include <inttypes.h>

struct page {
    TIFF *tiff;
    struct source *source;
    uint64_t width, height; /* as stored */
    unsigned bits, sample_bytes;

    bool is_tiled, is_compressed, is_deflated;
    uint64_t block_width, block_height, block_row_bytes;
    unsigned planes, block_channels;

    unsigned char *samples;
    struct upright upright;
};

static anyn_status choose_dtype(const struct page *page, anyn_dtype *dtype)
{
    static const struct {
        unsigned format, fewest_bits, most_bits;
        anyn_dtype dtype;
    } types[] = {
        {SAMPLEFORMAT_UINT, 1, 8, ANYN_U8},      {SAMPLEFORMAT_UINT, 9, 16, ANYN_U16},
        {SAMPLEFORMAT_UINT, 32, 32, ANYN_U32},   {SAMPLEFORMAT_UINT, 64, 64, ANYN_U64},
        {SAMPLEFORMAT_INT, 8, 8, ANYN_I8},       {SAMPLEFORMAT_INT, 16, 16, ANYN_I16},
        {SAMPLEFORMAT_INT, 32, 32, ANYN_I32},    {SAMPLEFORMAT_INT, 64, 64, ANYN_I64},
        {SAMPLEFORMAT_IEEEFP, 16, 16, ANYN_F16}, {SAMPLEFORMAT_IEEEFP, 32, 32, ANYN_F32},
        {SAMPLEFORMAT_IEEEFP, 64, 64, ANYN_F64},
    };
    unsigned format = tiff_short(page->tiff, TIFFTAG_SAMPLEFORMAT);
    format = format == SAMPLEFORMAT_VOID ? SAMPLEFORMAT_UINT : format; /* as TIFF 6.0 suggests */
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        *dtype = types[i].dtype;
        if (format == types[i].format && page->bits >= types[i].fewest_bits &&
            page->bits <= types[i].most_bits)
            return ANYN_OK;
    }
    return FAIL(ANYN_INVALID, "has %u-bit samples of TIFF format %u, which anyn does not read",
                page->bits, format);
}

/* YCbCr is how JPEG stores RGB. Elsewhere its blocks have a layout of their own. */
static anyn_status ask_for_rgb(const struct page *page)
{
    if (tiff_short(page->tiff, TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_YCBCR)
        return ANYN_OK;
    if (tiff_short(page->tiff, TIFFTAG_COMPRESSION) != COMPRESSION_JPEG || page->planes > 1)
        return FAIL(ANYN_INVALID, "is a YCbCr TIFF, which anyn reads only if JPEG-compressed");
    libtiff.TIFFSetField(page->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    return ANYN_OK;
}

static anyn_status measure_blocks(struct page *page, const struct image *image)
{
    TIFF *tiff = page->tiff;
    page->planes =
        tiff_short(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? image->channels : 1;
    page->block_channels = image->channels / page->planes;
    page->is_tiled = libtiff.TIFFIsTiled(tiff);
    page->block_width = page->is_tiled ? tiff_long(tiff, TIFFTAG_TILEWIDTH) : page->width;
    page->block_height = page->is_tiled
                             ? tiff_long(tiff, TIFFTAG_TILELENGTH)
                             : min_u64(tiff_long(tiff, TIFFTAG_ROWSPERSTRIP), page->height);
    page->block_row_bytes = divide_up(page->block_width * page->block_channels * page->bits, 8);
    uint128 bytes = (uint128)page->block_height * page->block_row_bytes;
    if (bytes == 0 || bytes > MAX_HELD_BYTES)
        return FAIL(ANYN_INVALID,
                    "its strips or tiles are empty, or past the limit of %" PRIu64 " bytes",
                    MAX_HELD_BYTES);
    return ANYN_OK;
}

static void turn_upright(struct page *page, struct image *image)
{
    page->upright = upright_of(tiff_short(page->tiff, TIFFTAG_ORIENTATION), page->width,
                               page->height, image->channels * page->sample_bytes);
    page->samples = image->samples;
    image->width = page->upright.width;
    image->height = page->upright.height;
}

/* Packed samples start from the high bit. */
static uint16_t unpack(const unsigned char *row, uint64_t index, unsigned bits)
{
    unsigned value = 0;
    for (uint64_t bit = index * bits; bit < (index + 1) * bits; bit++)
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    return value;
}

static void place_row(const struct page *page, const unsigned char *row, uint64_t pixels,
                      unsigned char *to)
{
    bool is_packed = page->bits % 8 != 0;
    size_t pixel_bytes = page->block_channels * page->sample_bytes;
    if (!is_packed && page->upright.x_step == (ptrdiff_t)pixel_bytes) {
        memcpy(to, row, pixels * pixel_bytes);
        return;
    }
    for (uint64_t x = 0; x < pixels; x++) {
        unsigned char *pixel = to + (ptrdiff_t)x * page->upright.x_step;
        if (!is_packed)
            memcpy(pixel, row + x * pixel_bytes, pixel_bytes);
        for (unsigned channel = 0; is_packed && channel < page->block_channels; channel++) {
            uint16_t value = unpack(row, x * page->block_channels + channel, page->bits);
            memcpy(pixel + channel * page->sample_bytes, &value, page->sample_bytes);
        }
    }
}

/* Some writers pad the last strip to the others' height. libtiff allows that, but its quicker
 * inflater then leaves up to 64 KiB of the rows that count unwritten. */
static void allow_padding(const struct page *page, uint64_t rows)
{
    if (page->is_deflated && !page->is_tiled && rows < tiff_long(page->tiff, TIFFTAG_ROWSPERSTRIP))
        libtiff.TIFFSetField(page->tiff, TIFFTAG_DEFLATE_SUBCODEC, DEFLATE_SUBCODEC_ZLIB);
}

static anyn_status read_block(const struct page *page, uint32_t index, unsigned char *block,
                              unsigned plane, uint64_t x, uint64_t y)
{
    uint64_t rows = min_u64(page->block_height, page->height - y);
    tmsize_t bytes = (page->is_tiled ? page->block_height : rows) * page->block_row_bytes;
    /* libtiff would take whatever bytes follow a short block for its pixels. */
    if (!page->is_compressed && libtiff.TIFFGetStrileByteCount(page->tiff, index) < (uint64_t)bytes)
        return FAIL(ANYN_INVALID, "has a strip or tile that is too short for its pixels");
    allow_padding(page, rows);
    tmsize_t got = page->is_tiled ? libtiff.TIFFReadEncodedTile(page->tiff, index, block, bytes)
                                  : libtiff.TIFFReadEncodedStrip(page->tiff, index, block, bytes);
    if (got != bytes || libtiff_complained())
        return ANYN_INVALID;
    unsigned char *corner = page->samples + page->upright.origin + plane * page->sample_bytes +
                            (ptrdiff_t)x * page->upright.x_step;
    for (uint64_t row = 0; row < rows; row++)
        place_row(page, block + row * page->block_row_bytes,
                  min_u64(page->block_width, page->width - x),
                  corner + (ptrdiff_t)(y + row) * page->upright.y_step);
    return ANYN_OK;
}

static anyn_status read_blocks(const struct page *page, unsigned char *block)
{
    libtiff_listen(true);
    uint32_t index = 0;
    for (unsigned plane = 0; plane < page->planes; plane++)
        for (uint64_t y = 0; y < page->height; y += page->block_height)
            for (uint64_t x = 0; x < page->width; x += page->block_width)
                TRY(read_block(page, index++, block, plane, x, y));
    if (!page->is_deflated)
        return ANYN_OK;
    uint64_t padded_rows =
        page->is_tiled ? page->block_height : tiff_long(page->tiff, TIFFTAG_ROWSPERSTRIP);
    return tiff_check_deflated(
        page->tiff, page->source, index, page->block_height * page->block_row_bytes,
        min_u64(padded_rows, MAX_HELD_BYTES / page->block_row_bytes) * page->block_row_bytes);
}

anyn_status tiff_read_samples(TIFF *tiff, struct source *source, struct image *image)
{
    unsigned compression = tiff_short(tiff, TIFFTAG_COMPRESSION);
    struct page page = {
        .tiff = tiff,
        .source = source,
        .width = tiff_long(tiff, TIFFTAG_IMAGEWIDTH),
        .height = tiff_long(tiff, TIFFTAG_IMAGELENGTH),
        .bits = tiff_short(tiff, TIFFTAG_BITSPERSAMPLE),
        .is_compressed = compression != COMPRESSION_NONE,
        .is_deflated =
            compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE,
    };
    if (tiff_long(tiff, TIFFTAG_IMAGEDEPTH) > 1)
        return FAIL(ANYN_INVALID, "is a TIFF volume; anyn reads stacks that are saved as pages");
    *image = (struct image){page.height, page.width,
                            .channels = tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL)};
    TRY(choose_dtype(&page, &image->dtype));
    page.sample_bytes = anyn_dtype_size(image->dtype);
    TRY(measure_blocks(&page, image));
    TRY(ask_for_rgb(&page));
    /* Some of the codecs have no best ratio. */
    TRY(image_check_claim(image, page.is_compressed ? 0 : image->channels * page.bits, 1,
                          source->size));
    TRY(image_allocate(image));
    turn_upright(&page, image);

    /* A tile may be far larger than its image. */
    struct image block = {page.block_height, page.block_row_bytes, 1, .dtype = ANYN_U8};
    if (!page.is_compressed && block.height * block.width > source->size)
        return FAIL(ANYN_INVALID, "cut short: %" PRIu64 " bytes cannot hold one of its tiles",
                    source->size);
    TRY(image_allocate(&block));
    anyn_status status = read_blocks(&page, block.samples);
    free(block.samples);
    return status;
}
