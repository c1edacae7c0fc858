/* A stretch of a file as memory, for work that ranges over all of it at once. If the file shrinks
 * meanwhile, what is lost reads as zeros, where it would be a SIGBUS, and closing then fails. */
#ifndef ANYN_FORMATS_MAPPING_H
#define ANYN_FORMATS_MAPPING_H

#include "formats/source.h"

struct mapping {
    const char *data;
    struct source *source;
    uint64_t end; /* in the source */
    struct guard *guard;
};

/* Of a source that is no stream, and has these bytes: one or more. */
anyn_status mapping_open(struct mapping *mapping, struct source *source, uint64_t offset,
                         uint64_t bytes);
anyn_status mapping_close(struct mapping *mapping);

/* Whether some of it has been lost, so that there is no point in going on. */
bool mapping_is_spoilt(const struct mapping *mapping);

#endif
