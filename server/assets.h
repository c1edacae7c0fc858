/* The files that are embedded in the program: the page, and the fixed part of the OpenAPI document.
 */
#ifndef ANYN_SERVER_ASSETS_H
#define ANYN_SERVER_ASSETS_H

#include <stddef.h>

struct asset {
    const char *name; /* its path from server/ */
    const char *data; /* followed by a NUL */
    size_t size;
};

/* Ends with zeros. */
extern const struct asset assets[];

/* NULL if there is none. */
const struct asset *asset_named(const char *name);

const char *asset_type(const struct asset *asset);

#endif
