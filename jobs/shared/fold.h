/* One result for each item of a route, from the partial results of the workers that scan it. */
#ifndef ANYN_JOBS_SHARED_FOLD_H
#define ANYN_JOBS_SHARED_FOLD_H

#include "jobs/shared/scan.h"

/* A partial is plain data. These run on any threads, and `finish` once for each item. */
struct reducer {
    size_t partial_bytes;
    anyn_status (*start)(void *context, void *partial, const struct item *item);
    anyn_status (*add)(void *context, void *partial, struct chunk chunk);
    anyn_status (*merge)(void *partial, const void *other);
    anyn_status (*finish)(const void *partial, const struct item *item);
};

/* In C order, a stream that is stored in another and is too large to hold goes through a temporary
 * file. The scanner's progress is of this route. If the scanner has a team, each item is finished
 * on just one of its ranks. */
anyn_status fold(struct scanner *scanner, const struct route *route, const struct reducer *reducer,
                 void *context);

/* Scans this rank's part of a route. */
anyn_status scan_our_part(struct scanner *scanner, const struct route *route, chunk_function *visit,
                          void *context);

#endif
