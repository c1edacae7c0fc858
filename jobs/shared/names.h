/* Names come from users and files, and may hold any bytes. These keep them harmless. */
#ifndef ANYN_JOBS_SHARED_NAMES_H
#define ANYN_JOBS_SHARED_NAMES_H

#include "anyn.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

enum { NOT_UTF8 = -1 };

struct character {
    int32_t code; /* or NOT_UTF8, for one byte */
    int bytes;
};

/* Of a text that does not start with ASCII. */
struct character first_wide_character(const char *text);

static inline struct character first_character(const char *text)
{
    return (unsigned char)*text < 0x80 ? (struct character){*text, 1} : first_wide_character(text);
}

/* Whether a terminal would show it, and not obey or hide it. All that fail are below 2^16. */
bool is_printable(int32_t code);

/* Writes \xNN for each byte that is not UTF-8, or is of a character that is not printable. */
void write_printable(FILE *out, const char *text);

/* The same for the start of the text, in quotes. */
void write_quoted(FILE *out, const char *text);

/* The same for an array's name, which may be NULL or empty. */
void write_array_name(FILE *out, const char *name);

/* The columns that UTF-8 takes on a terminal. */
size_t text_width(const char *text, size_t bytes);

/* What to call the input at a path. */
const char *input_name(const char *path);

/* Returns false if there is no such input. */
bool stat_input(const char *path, struct stat *facts);

#endif
