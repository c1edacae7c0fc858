/* Options as named settings with text values, so that every front takes them with one meaning. */
#ifndef ANYN_JOBS_SHARED_SETTINGS_H
#define ANYN_JOBS_SHARED_SETTINGS_H

#include "anyn.h"

/* A table of these describes the fields of one struct, and ends with {0}. */
struct setting {
    const char *name;
    const char *value; /* what the help calls its value; NULL for a flag */
    const char *help;  /* may have several lines */
    anyn_status (*parse)(void *field, const char *text);
    size_t offset; /* of the field in the struct */
};

/* NULL if there is none, or no table. */
const struct setting *setting_named(const struct setting *settings, const char *name);

/* Sets a field of `target`. A failure's message names the setting. */
anyn_status setting_apply(const struct setting *setting, void *target, const char *text);

/* Parsers, and the types of their fields. */
anyn_status set_flag(void *field, const char *text);   /* bool */
anyn_status set_text(void *field, const char *text);   /* const char *: `text` itself */
anyn_status set_count(void *field, const char *text);  /* uint64_t below 2^63 */
anyn_status set_shape(void *field, const char *text);  /* struct shape */
anyn_status set_device(void *field, const char *text); /* int: ANYN_AUTO, ANYN_CPU or ANYN_GPU(n) */

/* For a parser of one word among `names`, which end with NULL. `index` gets its place there. */
anyn_status parse_choice(const char *text, const char *const *names, int *index);

/* The fields of struct reading, for every job that reads files. */
extern const struct setting reading_settings[];

#endif
