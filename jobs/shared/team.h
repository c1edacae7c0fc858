/* Processes that share a job. Each runs all of its code, but reads only its own part of the input,
 * and only the first has a report at the end. NULL is a team of one.
 *
 * All ranks make the calls below in the same order. A rank that fails just returns from the job.
 * Its front then tells the others, whose next call fails too, so nobody waits for ever. */
#ifndef ANYN_JOBS_SHARED_TEAM_H
#define ANYN_JOBS_SHARED_TEAM_H

#include "formats/buffer.h"

#include <stdbool.h>

typedef anyn_status merge_function(void *partial, const void *other);

/* What the ranks do together, once all have come. */
struct exchange {
    enum { JUST_MEET, ADD_WORDS, MERGE_PARTIALS, GATHER_BUFFERS } kind;
    uint64_t fingerprint;
    void *data;
    size_t count, bytes_each;
    merge_function *merge;
};

struct team {
    unsigned rank, size;
    _Atomic uint32_t input; /* that the job is on: of several failures, the earliest is reported */

    /* Fails if any rank has failed, or has come for another exchange. */
    anyn_status (*make)(struct exchange exchange);
};

static inline bool team_is_led_here(const struct team *team)
{
    return !team || team->rank == 0;
}

/* These add to a hash that starts from 0. It shows up mistakes, and nothing more cunning. */
static inline uint64_t fingerprint_add(uint64_t fingerprint, uint64_t word)
{
    uint64_t mixed = (~fingerprint ^ word) * 0x9e3779b97f4a7c15;
    return mixed ^ mixed >> 32;
}

static inline uint64_t fingerprint_text(uint64_t fingerprint, const char *text, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        fingerprint = fingerprint_add(fingerprint, (unsigned char)text[i]);
    return fingerprint_add(fingerprint, bytes);
}

static inline anyn_status team_make(struct team *team, struct exchange exchange)
{
    return team ? team->make(exchange) : ANYN_OK;
}

/* Waits for the others, who must bring the same fingerprint. */
static inline anyn_status team_meet(struct team *team, uint64_t fingerprint)
{
    return team_make(team, (struct exchange){.kind = JUST_MEET, .fingerprint = fingerprint});
}

/* Gives every rank the sums of their 64-bit words. So whatever all ranks but one leave as zeros is
 * copied from that one. */
static inline anyn_status team_add(struct team *team, void *words, size_t bytes)
{
    return team_make(team, (struct exchange){.kind = ADD_WORDS, .data = words, .count = bytes / 8});
}

/* Gives every rank the merger of each of their partials, which are whole words. */
static inline anyn_status team_merge(struct team *team, void *partials, size_t count,
                                     size_t bytes_each, merge_function *merge)
{
    return team_make(team,
                     (struct exchange){MERGE_PARTIALS, 0, partials, count, bytes_each, merge});
}

/* Appends the others' buffers, which hold whole words, to the first rank's. */
static inline anyn_status team_gather(struct team *team, struct buffer *buffer)
{
    return team_make(team, (struct exchange){.kind = GATHER_BUFFERS, .data = buffer});
}

#endif
