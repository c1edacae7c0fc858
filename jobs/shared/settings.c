#include "jobs/shared/settings.h"

#include "core/dtype.h"
#include "core/status.h"
#include "formats/buffer.h"
#include "formats/reading.h"
#include "jobs/shared/number.h"

#include <ctype.h>
#include <stdlib.h>

#define NAME_AND_COMMA(UPPER, lower, ...) #lower,

const struct setting *setting_named(const struct setting *settings, const char *name)
{
    for (const struct setting *setting = settings; setting && setting->name; setting++)
        if (strcmp(setting->name, name) == 0)
            return setting;
    return NULL;
}

anyn_status setting_apply(const struct setting *setting, void *target, const char *text)
{
    anyn_status status = setting->parse((char *)target + setting->offset, text);
    return status == ANYN_OK ? ANYN_OK : FAIL(status, "--%s: %s", setting->name, anyn_message());
}

anyn_status parse_choice(const char *text, const char *const *names, int *index)
{
    int count = 0;
    for (; names[count]; count++) {
        if (strcmp(text, names[count]) == 0) {
            *index = count;
            return ANYN_OK;
        }
    }
    if (count == 2)
        return FAIL(ANYN_INVALID, "'%s' is neither %s nor %s", text, names[0], names[1]);
    set_message("'%s' is not one of", text);
    for (int i = 0; i < count; i++) {
        const char *joint = i == 0 ? " " : i < count - 1 ? ", " : " and ";
        set_message("%s%s%s", anyn_message(), joint, names[i]);
    }
    return ANYN_INVALID;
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

static anyn_status set_dtype(void *field, const char *text)
{
    static const char *const names[] = {FOR_EACH_DTYPE(NAME_AND_COMMA, ) NULL};
    int index;
    TRY(parse_choice(text, names, &index));
    *(anyn_dtype *)field = ANYN_BOOL + index;
    return ANYN_OK;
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

static anyn_status set_byte_order(void *field, const char *text)
{
    int index;
    TRY(parse_choice(text, (const char *[]){"little", "big", NULL}, &index));
    *(enum byte_order *)field = index == 0 ? ORDER_LITTLE : ORDER_BIG;
    return ANYN_OK;
}

static anyn_status set_answer(void *field, const char *text)
{
    int index;
    TRY(parse_choice(text, (const char *[]){"yes", "no", NULL}, &index));
    *(enum answer *)field = index == 0 ? ANSWER_YES : ANSWER_NO;
    return ANYN_OK;
}

static anyn_status set_decimal_mark(void *field, const char *text)
{
    int index;
    TRY(parse_choice(text, (const char *[]){"point", "comma", NULL}, &index));
    *(char *)field = index == 0 ? '.' : ',';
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
    {"comments", "yes|no", "whether a table's lines that start with # are comments", set_answer,
     offsetof(struct reading, comments)},
    {"decimal", "MARK", "a table's decimal mark: point or comma", set_decimal_mark,
     offsetof(struct reading, decimal_mark)},
    {"skip-lines", "LINES", "lines of a table to pass over, such as a title or units: 1-3,5",
     add_line_ranges, offsetof(struct reading, skipped_lines)},
    {0},
};
