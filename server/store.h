/* Bytes on their way in or out, in a private file that has no name. However the server ends, the
 * kernel removes it. */
#ifndef ANYN_SERVER_STORE_H
#define ANYN_SERVER_STORE_H

#include "formats/source.h"
#include "server/refusal.h"
#include "server/settings.h"

/* Start from zeros. */
struct store {
    bool is_open;
    struct source file;
};

/* Counts towards the limit on the disk, which all stores share. */
enum refusal store_append(struct store *store, const void *data, size_t bytes,
                          const struct limits *limits);

/* A descriptor of its own for the caller; negative if there is none to be had. */
int store_share(const struct store *store);

/* Leaves it empty. */
void store_free(struct store *store);

#endif
