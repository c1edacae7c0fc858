/* PNM and PFM: two letters, the width, the height and one more number as text, then the samples.
 *
 *     P1 P4  bits, with 1 for black and no third number      as text, and packed
 *     P2 P5  gray, up to the third number                    as text, and big-endian
 *     P3 P6  RGB, likewise
 *     Pf PF  gray and RGB in f32, bottom row first; little-endian if the third number is negative
 */
#include "core/shared.h"
#include "formats/image/image.h"

#include <ctype.h>
#include <inttypes.h>

/* The bytes have a NUL at `end`. */
struct cursor {
    const unsigned char *at, *end;
};

static void skip_space_and_comments(struct cursor *in)
{
    for (bool in_comment = false; in->at < in->end; in->at++) {
        in_comment = *in->at == '#' || (in_comment && *in->at != '\n' && *in->at != '\r');
        if (!in_comment && !isspace(*in->at))
            return;
    }
}

/* A table's first column may be called P1 too. What follows tells them apart, or --header does. */
static bool has_signature(const struct source *source, const struct reading *reading,
                          const char *kinds)
{
    const unsigned char *head = source->head;
    if (reading->header || source->head_bytes < 3 || head[0] != 'P' || !head[1] ||
        !strchr(kinds, head[1]) || !(isspace(head[2]) || head[2] == '#'))
        return false;
    struct cursor in = {head + 2, head + source->head_bytes};
    skip_space_and_comments(&in);
    return in.at == in.end || isdigit(*in.at);
}

static anyn_status expected(const struct cursor *in, const char *what)
{
    if (in->at == in->end)
        return FAIL(ANYN_INVALID, "cut short: it ends before %s", what);
    return FAIL(ANYN_INVALID,
                "cannot be read as PNM or PFM: expected %s at \"%.10s\"; if it is a table, give "
                "--header yes",
                what, in->at);
}

static anyn_status read_number(struct cursor *in, const char *what, uint64_t *number)
{
    skip_space_and_comments(in);
    if (!isdigit(*in->at))
        return expected(in, what);
    *number = strtoull((const char *)in->at, (char **)&in->at, 10);
    return ANYN_OK;
}

static anyn_status read_size(struct cursor *in, struct image *image)
{
    in->at += 2;
    TRY(read_number(in, "the width", &image->width));
    return read_number(in, "the height", &image->height);
}

static anyn_status check_nothing_follows(struct cursor in)
{
    skip_space_and_comments(&in);
    return in.at == in.end ? ANYN_OK : FAIL(ANYN_INVALID, "has more data after its image");
}

/* Steps over the one space that ends the header, and checks that the rows fill the rest. */
static anyn_status start_binary_rows(struct cursor *in, struct image *image, uint64_t row_bytes)
{
    if (!isspace(*in->at))
        return expected(in, "the end of the header");
    bool after_return = *in->at++ == '\r';
    uint64_t held = in->end - in->at;
    uint64_t needed = image->height * row_bytes;
    TRY(image_check_claim(image, 0, 1, held));
    if (held < needed)
        return FAIL(ANYN_INVALID,
                    "cut short: it has %" PRIu64 " of the %" PRIu64 " bytes that its pixels need",
                    held, needed);
    if (after_return && held > needed)
        return FAIL(ANYN_INVALID, "its header ends in CR LF, as if it had been saved as text");
    TRY(check_nothing_follows((struct cursor){in->at + needed, in->end}));
    return image_allocate(image);
}

/* ---- PNM ----------------------------------------------------------------------------------- */

static unsigned char bit_to_gray(bool bit)
{
    return bit ? 0 : UINT8_MAX;
}

static anyn_status read_packed_bits(struct cursor *in, struct image *image)
{
    uint64_t row_bytes = divide_up(image->width, 8);
    TRY(start_binary_rows(in, image, row_bytes));
    for (uint64_t y = 0; y < image->height; y++, in->at += row_bytes)
        for (uint64_t x = 0; x < image->width; x++)
            image->samples[y * image->width + x] = bit_to_gray(in->at[x / 8] & 0x80 >> x % 8);
    return ANYN_OK;
}

static anyn_status read_text_bits(struct cursor *in, struct image *image)
{
    TRY(image_check_claim(image, 8, 1, in->end - in->at));
    TRY(image_allocate(image));
    for (uint64_t i = 0; i < image->height * image->width; i++) {
        skip_space_and_comments(in);
        if (*in->at != '0' && *in->at != '1')
            return expected(in, "a 0 or a 1");
        image->samples[i] = bit_to_gray(*in->at++ == '1');
    }
    return check_nothing_follows(*in);
}

static anyn_status read_samples(struct cursor *in, struct image *image, bool as_text,
                                uint64_t white)
{
    bool is_wide = image->dtype == ANYN_U16;
    bool is_shallow_gray = image->channels == 1 && white <= INT8_MAX;
    uint64_t count = image->height * image->width * image->channels;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t level;
        if (as_text)
            TRY(read_number(in, "a sample", &level));
        else
            level = is_wide ? in->at[2 * i] << 8 | in->at[2 * i + 1] : in->at[i];
        if (level > white)
            return FAIL(ANYN_INVALID, "has a sample of %" PRIu64 ", above its maximum of %" PRIu64,
                        level, white);
        if (is_wide)
            ((uint16_t *)image->samples)[i] = level;
        else
            image->samples[i] = is_shallow_gray ? scale_to_byte(level, white) : level;
    }
    return as_text ? check_nothing_follows(*in) : ANYN_OK;
}

static anyn_status read_levels(struct cursor *in, struct image *image, bool as_text)
{
    uint64_t white;
    TRY(read_number(in, "the maximum", &white));
    if (white == 0 || white > UINT16_MAX)
        return FAIL(ANYN_INVALID, "its maximum is %" PRIu64 ", not from 1 to 65535", white);
    image->dtype = white > UINT8_MAX ? ANYN_U16 : ANYN_U8;
    image->white = image->dtype == ANYN_U16 ? white : 0;
    if (as_text) {
        TRY(image_check_claim(image, 8 * image->channels, 1, in->end - in->at));
        TRY(image_allocate(image));
    } else {
        TRY(start_binary_rows(in, image, image_row_bytes(image)));
    }
    return read_samples(in, image, as_text, white);
}

static struct cursor cursor_over(const struct buffer *bytes)
{
    const unsigned char *start = (const unsigned char *)bytes->data;
    return (struct cursor){start, start + bytes->size};
}

static anyn_status decode_pnm(struct image *image, const struct buffer *bytes)
{
    struct cursor in = cursor_over(bytes);
    char kind = bytes->data[1];
    *image = (struct image){.channels = kind == '3' || kind == '6' ? 3 : 1, .dtype = ANYN_U8};
    TRY(read_size(&in, image));
    switch (kind) {
    case '1': return read_text_bits(&in, image);
    case '4': return read_packed_bits(&in, image);
    default: return read_levels(&in, image, kind < '4');
    }
}

static bool recognises_pnm(const struct source *source, const struct reading *reading)
{
    return has_signature(source, reading, "123456");
}

static anyn_status list_pnm(struct array_file *file, const struct reading *reading)
{
    (void)reading;
    return image_list(file, decode_pnm);
}

const struct format pnm_format = {.recognises = recognises_pnm, .list_arrays = list_pnm};

/* ---- PFM ----------------------------------------------------------------------------------- */

static anyn_status decode_pfm(struct image *image, const struct buffer *bytes)
{
    struct cursor in = cursor_over(bytes);
    *image = (struct image){.channels = bytes->data[1] == 'F' ? 3 : 1, .dtype = ANYN_F32};
    TRY(read_size(&in, image));
    skip_space_and_comments(&in);
    size_t scale_bytes = strspn((const char *)in.at, "+-.0123456789eE");
    if (scale_bytes == 0)
        return expected(&in, "the scale");
    image->big_endian = *in.at != '-';
    in.at += scale_bytes;

    size_t row_bytes = image_row_bytes(image);
    TRY(start_binary_rows(&in, image, row_bytes));
    for (uint64_t y = image->height; y-- > 0; in.at += row_bytes)
        memcpy(image->samples + y * row_bytes, in.at, row_bytes);
    return ANYN_OK;
}

static bool recognises_pfm(const struct source *source, const struct reading *reading)
{
    return has_signature(source, reading, "fF");
}

static anyn_status list_pfm(struct array_file *file, const struct reading *reading)
{
    (void)reading;
    return image_list(file, decode_pfm);
}

const struct format pfm_format = {.recognises = recognises_pfm, .list_arrays = list_pfm};
