/* Names come from users and files, and may hold any bytes. These keep them harmless. */
#ifndef ANYN_JOBS_SHARED_NAMES_H
#define ANYN_JOBS_SHARED_NAMES_H

#include "anyn.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

/* Writes \xNN for each byte that is not UTF-8, or that a terminal would obey instead of show. */
void write_printable(FILE *out, const char *text);

/* The same for the start of the text, in quotes. */
void write_quoted(FILE *out, const char *text);

/* The same for an array's name, which may be NULL or empty. */
void write_array_name(FILE *out, const char *name);

/* The columns that UTF-8 takes on a terminal. */
size_t text_width(const char *text, size_t bytes);

/* A copy, to be freed, with U+FFFD for each byte that is not UTF-8. NULL if memory ran out. */
char *valid_utf8(const char *text);

/* What to call the input at a path. */
const char *input_name(const char *path);

/* Returns false if there is no such input. */
bool stat_input(const char *path, struct stat *facts);

#endif
