/* What a TIFF page's samples mean. */
#include "core/dtype.h"
#include "formats/image/tiff_page.h"

enum { RGB = 3 };

static uint64_t pixel_count(const struct image *image)
{
    return image->height * image->width;
}

static bool has_levels(const struct image *image)
{
    return image->dtype == ANYN_U8 || image->dtype == ANYN_U16;
}

static unsigned level_at(const struct image *image, uint64_t i)
{
    return image->dtype == ANYN_U8 ? image->samples[i] : ((const uint16_t *)image->samples)[i];
}

static void set_level(struct image *image, uint64_t i, unsigned level)
{
    if (image->dtype == ANYN_U8)
        image->samples[i] = level;
    else
        ((uint16_t *)image->samples)[i] = level;
}

/* A palette always has 16 bits, but most were made from 8: by a shift, or by repeating the byte. */
static bool came_from_bytes(const uint16_t *const palette[RGB], unsigned entries)
{
    for (int channel = 0; channel < RGB; channel++) {
        for (unsigned i = 0; i < entries; i++) {
            unsigned low = palette[channel][i] & 0xff;
            if (low != 0 && low != palette[channel][i] >> 8)
                return false;
        }
    }
    return true;
}

static anyn_status expand_palette(TIFF *tiff, struct image *image, unsigned bits)
{
    const uint16_t *palette[RGB];
    if (!has_levels(image) || image->channels != 1 ||
        !libtiff.TIFFGetField(tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
        return FAIL(ANYN_INVALID, "has a kind of TIFF palette that anyn does not read");
    bool is_narrow = came_from_bytes(palette, 1U << bits);
    struct image colours = {image->height, image->width, RGB,
                            .dtype = is_narrow ? ANYN_U8 : ANYN_U16};
    TRY(image_allocate(&colours));
    for (uint64_t i = 0; i < pixel_count(image); i++)
        for (int channel = 0; channel < RGB; channel++)
            set_level(&colours, i * RGB + channel,
                      palette[channel][level_at(image, i)] >> (is_narrow ? 8 : 0));
    free(image->samples);
    *image = colours;
    return ANYN_OK;
}

static void invert_gray(struct image *image, unsigned white)
{
    for (uint64_t i = 0; i < pixel_count(image) * image->channels; i += image->channels)
        set_level(image, i, white - level_at(image, i));
}

static void divide_by_alpha(struct image *image, uint64_t sample, uint64_t alpha, uint64_t white)
{
    if (has_levels(image)) {
        uint64_t opacity = level_at(image, alpha);
        if (opacity != 0)
            set_level(image, sample,
                      min_u64((level_at(image, sample) * white + opacity / 2) / opacity, white));
    } else {
        float *samples = (float *)image->samples;
        if (samples[alpha] != 0)
            samples[sample] /= samples[alpha];
    }
}

static anyn_status straighten_alpha(TIFF *tiff, struct image *image, unsigned white)
{
    uint16_t extras = 0;
    const uint16_t *kinds;
    libtiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    if (extras == 0 || extras >= image->channels || kinds[0] != EXTRASAMPLE_ASSOCALPHA)
        return ANYN_OK;
    if (!has_levels(image) && image->dtype != ANYN_F32)
        return FAIL(ANYN_INVALID,
                    "has premultiplied alpha in %s; anyn undoes that in u8, u16 and f32",
                    anyn_dtype_name(image->dtype));
    uint64_t colours = image->channels - extras;
    for (uint64_t pixel = 0; pixel < pixel_count(image) * image->channels; pixel += image->channels)
        for (uint64_t colour = 0; colour < colours; colour++)
            divide_by_alpha(image, pixel + colour, pixel + colours, white);
    return ANYN_OK;
}

anyn_status tiff_interpret_samples(TIFF *tiff, struct image *image)
{
    unsigned bits = tiff_short(tiff, TIFFTAG_BITSPERSAMPLE);
    uint16_t photometric = PHOTOMETRIC_MINISBLACK; /* libtiff has no default for it */
    libtiff.TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    if (photometric == PHOTOMETRIC_PALETTE)
        return expand_palette(tiff, image, bits);

    unsigned white = (1U << min_u64(bits, 16)) - 1;
    image->white = image->dtype == ANYN_U16 ? white : 0;
    if (photometric == PHOTOMETRIC_MINISWHITE && has_levels(image))
        invert_gray(image, white);
    TRY(straighten_alpha(tiff, image, white));
    for (uint64_t i = 0; bits < 8 && i < pixel_count(image) * image->channels; i++)
        image->samples[i] = scale_to_byte(image->samples[i], white);
    return ANYN_OK;
}
