/* What the user says about a file; zero is "not given". It supplies what the file does not say, and
 * must agree with what it does. */
#ifndef ANYN_FORMATS_READING_H
#define ANYN_FORMATS_READING_H

#include "formats/array.h"

enum { MAX_PATTERNS = 64, MAX_LINE_RANGES = 64 };

enum byte_order { ORDER_NOT_GIVEN, ORDER_LITTLE, ORDER_BIG };
enum answer { ANSWER_NOT_GIVEN, ANSWER_YES, ANSWER_NO };

/* Names, or patterns as in the shell. */
struct selection {
    const char *patterns[MAX_PATTERNS];
    int count;
};

/* Lines count from 1, and a range includes both ends. */
struct line_ranges {
    struct line_range {
        uint64_t first, last;
    } ranges[MAX_LINE_RANGES];
    int count;
};

struct reading {
    struct selection arrays;

    anyn_dtype dtype;
    struct shape shape;
    enum byte_order endian;
    uint64_t offset;

    /* For tables. */
    enum answer header, totals, comments;
    char decimal_mark;
    struct line_ranges skipped_lines;

    struct supplier *supplier; /* NULL for the file system */
};

/* A bit for each pattern that matches the name, which may be NULL. */
uint64_t selection_matches(const struct selection *selection, const char *name);

/* An array with no name is always wanted, so that it can be paired with one chosen by name. */
bool reading_wants(const struct reading *reading, const char *name);

/* Fails if an option contradicts what the file says of an array of numbers. */
anyn_status reading_check_agrees(const struct reading *reading, const struct array *array);

#endif
