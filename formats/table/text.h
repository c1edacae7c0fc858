/* A table's text, held whole. Places in it are pointers; lines are counted only for a message. */
#ifndef ANYN_FORMATS_TABLE_TEXT_H
#define ANYN_FORMATS_TABLE_TEXT_H

#include "formats/file.h"

struct text {
    struct buffer bytes;
    char *start, *end; /* past any byte-order mark; the only NUL is at the end */
};

/* The encoding that a byte-order mark announces; NULL for UTF-8, or for no mark. */
const char *text_wide_encoding(const struct source *source);

/* Judges by source->head. */
bool looks_like_text(const struct source *source);

/* Skipped lines become blank, so the rest keep their numbers. Free the bytes even on failure. */
anyn_status text_load(struct text *text, struct array_file *file,
                      const struct line_ranges *skipped);

/* Notes that a line is left out. */
void omission_add(struct omission *omission, const char *line, uint64_t number);

uint64_t text_line_number(const struct text *text, const char *place);

static inline bool is_padding(char character)
{
    return character == ' ' || character == '\t';
}

static inline bool is_line_end(char character)
{
    return character == '\n' || character == '\r' || character == '\0';
}

/* A line ends in LF, CR LF or CR. */
static inline size_t line_length(const char *line)
{
    return strcspn(line, "\r\n");
}

static inline size_t line_end_length(const char *end)
{
    return (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
}

/* The start of the line after the one that `place` is in. */
static inline const char *next_line(const char *place)
{
    const char *end = place + line_length(place);
    return end + line_end_length(end);
}

#endif
