/* Copying an item's streams to temporary files, so that they can be read in any order. */
#ifndef ANYN_JOBS_SHARED_SPOOL_H
#define ANYN_JOBS_SHARED_SPOOL_H

#include "jobs/shared/scan.h"

/* It points into itself, so it must not be moved. */
struct spool {
    struct route route; /* of the one item, with the copies in place of its streams */
    struct item item;
    struct array copies[SIDES];
    struct source files[SIDES];
};

/* How much must be copied before the route can take the item: 0 if nothing. */
uint64_t spool_bytes(const struct route *route, const struct item *item);

/* Free the spool even if this fails. */
anyn_status spool_fill(struct spool *spool, struct scanner *scanner, const struct route *route,
                       const struct item *item);
void spool_free(struct spool *spool);

#endif
