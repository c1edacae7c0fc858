#include "jobs/settings.h"

#include "core/dtype.h"
#include "core/status.h"
#include "formats/buffer.h"
#include "formats/reading.h"
#include "jobs/number.h"

#include <ctype.h>
#include <stdlib.h>

#define SPACE_AND_NAME(UPPER, lower, ...) " " #lower
#define DTYPE_NAMES FOR_EACH_DTYPE(SPACE_AND_NAME, )

anyn_status setting_apply(const struct setting *setting, void *target, const char *text)
{
    anyn_status status = setting->parse((char *)target + setting->offset, text);
    return status == ANYN_OK ? ANYN_OK : FAIL(status, "--%s: %s", setting->name, anyn_message());
}

anyn_status set_flag(void *field, const char *text)
{
    (void)text;
    *(bool *)field = true;
    return ANYN_OK;
}

anyn_status set_text(void *field, const char *text)
{
    *(const char **)field = text;
    return ANYN_OK;
}

anyn_status set_count(void *field, const char *text)
{
    return parse_number(text, INT64_MAX, field);
}

anyn_status set_dtype(void *field, const char *text)
{
    for (anyn_dtype dtype = ANYN_BOOL; is_dtype(dtype); dtype++) {
        if (strcmp(text, anyn_dtype_name(dtype)) == 0) {
            *(anyn_dtype *)field = dtype;
            return ANYN_OK;
        }
    }
    return FAIL(ANYN_INVALID, "'%s' is not one of" DTYPE_NAMES, text);
}

static anyn_status parse_extents(struct shape *shape, char *text)
{
    *shape = (struct shape){0};
    while (text) {
        uint64_t extent;
        TRY(set_count(&extent, strsep(&text, "x")));
        TRY(shape_append(shape, extent));
    }
    return ANYN_OK;
}

anyn_status set_shape(void *field, const char *text)
{
    char *copy = strdup(text);
    if (!copy)
        return out_of_memory();
    anyn_status status = parse_extents(field, copy);
    free(copy);
    if (status != ANYN_OK)
        return FAIL(status, "%s (a shape is written 7x11)", anyn_message());
    return ANYN_OK;
}

anyn_status set_device(void *field, const char *text)
{
    static const char numbered[] = "gpu:";
    int *device = field;
    uint64_t ordinal = 0;
    if (strcmp(text, "auto") == 0)
        *device = ANYN_AUTO;
    else if (strcmp(text, "cpu") == 0)
        *device = ANYN_CPU;
    else if (strcmp(text, "gpu") == 0 ||
             (strncmp(text, numbered, strlen(numbered)) == 0 &&
              parse_number(text + strlen(numbered), INT32_MAX - 1, &ordinal) == ANYN_OK))
        *device = ANYN_GPU((int)ordinal);
    else
        return FAIL(ANYN_INVALID, "'%s' is not one of auto, cpu, gpu and gpu:N", text);
    return ANYN_OK;
}

static anyn_status choose(const char *text, const char *first, const char *second, bool *is_first)
{
    *is_first = strcmp(text, first) == 0;
    if (!*is_first && strcmp(text, second) != 0)
        return FAIL(ANYN_INVALID, "'%s' is neither %s nor %s", text, first, second);
    return ANYN_OK;
}

static anyn_status set_byte_order(void *field, const char *text)
{
    bool little;
    TRY(choose(text, "little", "big", &little));
    *(enum byte_order *)field = little ? ORDER_LITTLE : ORDER_BIG;
    return ANYN_OK;
}

static anyn_status set_answer(void *field, const char *text)
{
    bool yes;
    TRY(choose(text, "yes", "no", &yes));
    *(enum answer *)field = yes ? ANSWER_YES : ANSWER_NO;
    return ANYN_OK;
}

static anyn_status set_decimal_mark(void *field, const char *text)
{
    bool point;
    TRY(choose(text, "point", "comma", &point));
    *(char *)field = point ? '.' : ',';
    return ANYN_OK;
}

/* Keeps `text`, which must outlive the selection. */
static anyn_status add_pattern(void *field, const char *text)
{
    struct selection *selection = field;
    if (selection->count == MAX_PATTERNS)
        return FAIL(ANYN_INVALID,
                    "the limit is %d of them; a pattern such as 'layers.*' names many arrays",
                    MAX_PATTERNS);
    selection->patterns[selection->count++] = text;
    return ANYN_OK;
}

/* Gives 0, which is no line, unless a digit comes first. */
static uint64_t take_line_number(char **at)
{
    return isdigit((unsigned char)**at) ? strtoull(*at, at, 10) : 0;
}

static anyn_status add_line_ranges(void *field, const char *text)
{
    struct line_ranges *lines = field;
    char *at = (char *)text;
    do {
        struct line_range range;
        range.first = range.last = take_line_number(&at);
        if (*at == '-') {
            at++;
            range.last = take_line_number(&at);
        }
        if (range.first == 0 || range.last < range.first || (*at != '\0' && *at != ','))
            return FAIL(ANYN_INVALID, "'%s' is not a list of lines from 1, such as 1-3,5", text);
        if (lines->count == MAX_LINE_RANGES)
            return FAIL(ANYN_INVALID, "the limit is %d lines and ranges", MAX_LINE_RANGES);
        lines->ranges[lines->count++] = range;
    } while (*at++ == ',');
    return ANYN_OK;
}

const struct setting reading_settings[] = {
    {"array", "NAME",
     "read only the arrays with this name, or that match a pattern\n"
     "such as 'layers.*'; may be repeated",
     add_pattern, offsetof(struct reading, arrays)},
    {"dtype", "TYPE",
     "the element type of a raw file, or of an npy file of bf16 or fp8:\n"
     "bool u8 u16 u32 u64 i8 i16 i32 i64 f16 bf16 f32 f64 f8_e4m3 f8_e5m2",
     set_dtype, offsetof(struct reading, dtype)},
    {"shape", "7x11", "the shape of a raw file; one axis by default", set_shape,
     offsetof(struct reading, shape)},
    {"endian", "ORDER", "the byte order of a raw file: little (the default) or big", set_byte_order,
     offsetof(struct reading, endian)},
    {"offset", "BYTES", "where the data of a raw file starts", set_count,
     offsetof(struct reading, offset)},
    {"header", "yes|no", "whether a table's first row is the names of its columns", set_answer,
     offsetof(struct reading, header)},
    {"totals", "yes|no", "whether a table's last row is totals, to be left out", set_answer,
     offsetof(struct reading, totals)},
    {"decimal", "MARK", "a table's decimal mark: point or comma", set_decimal_mark,
     offsetof(struct reading, decimal_mark)},
    {"skip-lines", "LINES", "lines of a table to pass over, such as a title or units: 1-3,5",
     add_line_ranges, offsetof(struct reading, skipped_lines)},
    {0},
};
