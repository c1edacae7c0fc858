#include "formats/table/text.h"

#include "core/shared.h"
#include "formats/format.h"

#include <iconv.h>
#include <inttypes.h>

const char *text_wide_encoding(const struct source *source)
{
    if (source_starts_with(source, "\xff\xfe\0\0", 4) ||
        source_starts_with(source, "\0\0\xfe\xff", 4))
        return "UTF-32";
    if (source_starts_with(source, "\xff\xfe", 2) || source_starts_with(source, "\xfe\xff", 2))
        return "UTF-16";
    return NULL;
}

bool looks_like_text(const struct source *source)
{
    if (text_wide_encoding(source))
        return true;
    for (size_t i = 0; i < source->head_bytes; i++) {
        char byte = (char)source->head[i];
        if (source->head[i] < ' ' && !(byte && strchr("\t\n\f\r\033", byte)))
            return false;
    }
    return source->head_bytes != 0;
}

static anyn_status convert_to_utf8(struct buffer *bytes, const char *encoding)
{
    struct buffer utf8 = {0};
    size_t room = bytes->size / 2 * 3; /* a character grows at most from two bytes to three */
    TRY(buffer_reserve(&utf8, room + 1));
    char *from = bytes->data;
    char *to = utf8.data;
    iconv_t converter = iconv_open("UTF-8", encoding);
    bool opened = (intptr_t)converter != -1;
    bool converted = opened && iconv(converter, &from, &bytes->size, &to, &room) != (size_t)-1;
    if (opened)
        iconv_close(converter);
    *to = '\0';
    utf8.size = to - utf8.data;
    free(bytes->data);
    *bytes = utf8;
    if (!converted)
        return FAIL(
            ANYN_INVALID,
            "starts like %s text, but cannot be decoded; if it is raw numbers, give --dtype",
            encoding);
    return ANYN_OK;
}

void omission_add(struct omission *omission, const char *line, uint64_t number)
{
    size_t length = line_length(line);
    if (strspn(line, " \t") == length)
        return;
    if (omission->count++ != 0 && omission->first_line < number)
        return;
    omission->first_line = number;
    snprintf(omission->first_text, sizeof omission->first_text, "%.*s",
             (int)min_u64(length, sizeof omission->first_text), line);
}

static void blank_lines(struct text *text, struct line_range range, struct omission *omission)
{
    char *line = text->start;
    for (uint64_t number = 1; number <= range.last && line < text->end; number++) {
        size_t length = line_length(line);
        if (number >= range.first) {
            omission_add(omission, line, number);
            memset(line, ' ', length);
        }
        line += length + line_end_length(line + length);
    }
}

anyn_status text_load(struct text *text, struct array_file *file, const struct line_ranges *skipped)
{
    struct source *source = &file->source;
    static const char utf8_mark[] = "\xef\xbb\xbf";
    TRY(source_load_whole(source, MAX_HELD_BYTES, "a table", &text->bytes));
    if (text_wide_encoding(source))
        TRY(convert_to_utf8(&text->bytes, text_wide_encoding(source)));
    text->start = text->bytes.data;
    text->end = text->start + text->bytes.size;
    if (strncmp(text->start, utf8_mark, strlen(utf8_mark)) == 0)
        text->start += strlen(utf8_mark);

    const char *first_nul = strchr(text->start, '\0');
    if (first_nul != text->end)
        return FAIL(ANYN_INVALID,
                    "line %" PRIu64
                    " has a NUL byte, which text does not; if it is raw numbers, give --dtype",
                    text_line_number(text, first_nul));
    for (int i = 0; i < skipped->count; i++)
        blank_lines(text, skipped->ranges[i], &file->omissions[SKIPPED_LINES]);
    return ANYN_OK;
}

uint64_t text_line_number(const struct text *text, const char *place)
{
    uint64_t number = 1;
    for (const char *at = text->start; at < place; at++)
        number += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return number;
}
