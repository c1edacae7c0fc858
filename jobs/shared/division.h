/* Dividing a route among a team. Its items are laid end to end, and each rank takes an equal
 * stretch, so it reads long runs of few files, and fewer items are cut than there are ranks. */
#ifndef ANYN_JOBS_SHARED_DIVISION_H
#define ANYN_JOBS_SHARED_DIVISION_H

#include "jobs/shared/scan.h"

struct division {
    struct route ours;       /* copies of the items that this rank reads, wholly or in part */
    const struct item **cut; /* the items that several ranks read; the same on every rank */
    size_t cut_count;
};

/* Whether ranks can each read a part of the input at a path. If not, one of them must read it all:
 * it is a stream, or is decoded whole, or is in error. A stream is left untouched. */
bool input_is_divisible(const char *path, const struct reading *reading);

/* Fails unless all ranks see the same arrays. Free the division even then. */
anyn_status division_make(struct division *division, struct team *team, const struct route *route);
void division_free(struct division *division);

#endif
