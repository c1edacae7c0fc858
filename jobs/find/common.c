#include "jobs/find/common.h"

#include "core/dtype.h"
#include "core/plural.h"
#include "formats/image/image.h"
#include "jobs/shared/digits.h"

#include <stdarg.h>

void find_note(struct find_notes *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notes->texts[notes->count++], sizeof *notes->texts, format, arguments);
    va_end(arguments);
}

void replace_values(struct find_side *side, void *values, anyn_dtype dtype)
{
    free(side->owned);
    side->pixels.data = side->owned = values;
    side->pixels.dtype = dtype;
}

/* ---- Types --------------------------------------------------------------------------------- */

/* White stays white. What was not wholly transparent does not become so. */
static void scale_to_8_bits(struct find_side *side)
{
    anyn_image *pixels = &side->pixels;
    uint8_t levels[UINT16_MAX + 1];
    for (unsigned level = 0; level <= UINT16_MAX; level++)
        levels[level] = scale_to_byte(min_u64(level, side->white), side->white);
    const uint16_t *from = side->owned;
    uint8_t *to = side->owned;
    for (uint64_t left = pixel_count_of(pixels); left != 0; left--) {
        for (unsigned colour = colours_of(pixels); colour != 0; colour--)
            *to++ = levels[*from++];
        if (pixels->has_alpha)
            *to++ = *from++ != 0;
    }
    pixels->dtype = ANYN_U8;
}

/* Widens the range to hold the side's values, alpha apart. */
static anyn_status widen_range(const anyn_image *pixels, int128 *lowest, int128 *highest)
{
    int64_t size = size_of(pixels->dtype);
    anyn_view colours = {pixels->data, pixels->dtype, 2,
                         (uint64_t[]){pixel_count_of(pixels), colours_of(pixels)},
                         (int64_t[]){size * pixels->channels, size}};
    anyn_result result;
    TRY(anyn_reduce_view(&colours, ANYN_MIN | ANYN_MAX, &result, NULL));
    int128 min = integer_value(result.min, pixels->dtype);
    int128 max = integer_value(result.max, pixels->dtype);
    *lowest = min < *lowest ? min : *lowest;
    *highest = max > *highest ? max : *highest;
    return ANYN_OK;
}

/* No score changes when both sides lose the same amount. `truth` is the value of a true bool. */
static anyn_status shift_into(struct find_side *side, anyn_dtype dtype, uint64_t zero,
                              uint64_t truth)
{
    const anyn_image *pixels = &side->pixels;
    if (pixels->dtype == dtype && zero == 0)
        return ANYN_OK;
    uint64_t count = pixel_count_of(pixels) * pixels->channels;
    void *values = malloc(count * size_of(dtype));
    if (!values)
        return out_of_memory();
    for (uint64_t i = 0; i < count;) {
        for (unsigned channel = 0; channel < pixels->channels; channel++, i++) {
            uint64_t bits = element_at(pixels->dtype, pixels->data, i);
            if (is_signed_integer(pixels->dtype))
                bits = sign_extend(pixels->dtype, bits);
            else if (pixels->dtype == ANYN_BOOL)
                bits = bits != 0 ? truth : 0;
            put_element(dtype, values, i, channel < colours_of(pixels) ? bits - zero : bits != 0);
        }
    }
    replace_values(side, values, dtype);
    return ANYN_OK;
}

static anyn_status match_by_value(struct find_side sides[SIDES], struct find_notes *notes)
{
    int128 lowest = UINT64_MAX;
    int128 highest = INT64_MIN;
    for (int side = 0; side < SIDES; side++)
        TRY(widen_range(&sides[side].pixels, &lowest, &highest));
    if (highest - lowest > UINT16_MAX)
        return FAIL(ANYN_INVALID,
                    "the values run from %s to %s, but find takes at most 65,536 levels",
                    grouped(integer_digits(lowest)).text, grouped(integer_digits(highest)).text);
    if (sides[SAMPLE].pixels.dtype != sides[IMAGE].pixels.dtype)
        find_note(notes, "The sample is %s and the image %s; they were compared by value.",
                  anyn_dtype_name(sides[SAMPLE].pixels.dtype),
                  anyn_dtype_name(sides[IMAGE].pixels.dtype));
    anyn_dtype dtype = highest - lowest > UINT8_MAX ? ANYN_U16 : ANYN_U8;
    bool fits = lowest >= 0 && holds_integer(dtype, highest);
    for (int side = 0; side < SIDES; side++)
        TRY(shift_into(&sides[side], dtype, fits ? 0 : (uint64_t)lowest, 1));
    return ANYN_OK;
}

/* A picture of 1 bit reads as black and white, and NumPy holds the same as bool. But one whose
 * values are only 0 and 1 is a mask too. */
static anyn_status match_mask(struct find_side sides[SIDES], int mask, struct find_notes *notes)
{
    const struct find_side *picture = &sides[!mask];
    int128 lowest = 0;
    int128 highest = 0;
    TRY(widen_range(&picture->pixels, &lowest, &highest));
    if (highest <= 1)
        return match_by_value(sides, notes);
    find_note(notes, "The %s is bool, and true was taken as white.", side_name(mask));
    return shift_into(&sides[mask], picture->pixels.dtype, 0, picture->white);
}

anyn_status find_match_types(struct find_side sides[SIDES], struct find_notes *notes)
{
    for (int side = 0; side < SIDES; side++) {
        anyn_dtype dtype = sides[side].pixels.dtype;
        anyn_dtype other = sides[!side].pixels.dtype;
        bool has_levels = dtype == ANYN_U8 || dtype == ANYN_U16;
        if (dtype == other && has_levels)
            return ANYN_OK;
        if (sides[side].is_image && has_levels && other == ANYN_BOOL)
            return match_mask(sides, !side, notes);
        if (sides[side].is_image && dtype == ANYN_U16 && other == ANYN_U8) {
            scale_to_8_bits(&sides[side]);
            find_note(notes, "The %s was scaled from %d bits to the %s's 8.", side_name(side),
                      (int)highest_bit(sides[side].white) + 1, side_name(!side));
            return ANYN_OK;
        }
    }
    return match_by_value(sides, notes);
}

/* ---- Channels ------------------------------------------------------------------------------ */

/* The luma of BT.601, with weights that add up to 2^16 so that a gray stays as it is. */
SHARED void write_luma(void *values, uint64_t pixels, bool has_alpha, anyn_dtype dtype)
{
    static const uint32_t weights[] = {19595, 38470, 7471};
    for (uint64_t from = 0, to = 0; pixels != 0; pixels--) {
        uint32_t sum = 1 << 15;
        for (unsigned colour = 0; colour < 3; colour++)
            sum += weights[colour] * element_at(dtype, values, from++);
        put_element(dtype, values, to++, sum >> 16);
        if (has_alpha)
            put_element(dtype, values, to++, element_at(dtype, values, from++));
    }
}

static void make_gray(struct find_side *side)
{
    anyn_image *pixels = &side->pixels;
    if (pixels->dtype == ANYN_U8)
        write_luma(side->owned, pixel_count_of(pixels), pixels->has_alpha, ANYN_U8);
    else
        write_luma(side->owned, pixel_count_of(pixels), pixels->has_alpha, ANYN_U16);
    pixels->channels -= 2;
}

anyn_status find_match_colours(struct find_side sides[SIDES], struct find_notes *notes)
{
    unsigned colours[SIDES] = {colours_of(&sides[SAMPLE].pixels), colours_of(&sides[IMAGE].pixels)};
    if (colours[SAMPLE] == colours[IMAGE])
        return ANYN_OK;
    for (int side = 0; side < SIDES; side++) {
        if (colours[side] == 3 && colours[!side] == 1) {
            make_gray(&sides[side]);
            find_note(notes, "The %s is gray, so the %s was made gray too (BT.601 luma).",
                      side_name(!side), side_name(side));
            return ANYN_OK;
        }
    }
    return FAIL(ANYN_INVALID, "the sample has %u channel%s to score and the image %u%s",
                colours[SAMPLE], plural(colours[SAMPLE]), colours[IMAGE],
                sides[SAMPLE].is_cmyk != sides[IMAGE].is_cmyk ? ", since only one is CMYK" : "");
}
