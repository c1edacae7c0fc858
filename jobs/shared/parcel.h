/* Results on their way between ranks of one program. The same calls pack a parcel and unpack it, so
 * one function describes a result in both directions. */
#ifndef ANYN_JOBS_SHARED_PARCEL_H
#define ANYN_JOBS_SHARED_PARCEL_H

#include "jobs/shared/team.h"

/* Start from zeros, and free `contents.data`. */
struct parcel {
    struct buffer contents;
    bool is_unpacked;
    size_t at; /* if so: the next byte */
};

anyn_status parcel_field(struct parcel *parcel, void *field, size_t bytes);

/* For a pointer to memory from malloc, or NULL, which is overwritten by unpacking. */
anyn_status parcel_block(struct parcel *parcel, void *address_of_pointer, size_t bytes);
anyn_status parcel_text(struct parcel *parcel, char **text);

/* For text that nobody frees. Once unpacked, it lies in the parcel. */
anyn_status parcel_lent_text(struct parcel *parcel, const char **text);

/* Brings what all ranks have packed to the first, and starts the unpacking. */
anyn_status parcel_gather(struct parcel *parcel, struct team *team);

static inline bool parcel_has_more(const struct parcel *parcel)
{
    return parcel->at < parcel->contents.size;
}

#endif
