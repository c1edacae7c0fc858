/* The positions whose boxes would overlap a match's: a bit for each. */
#ifndef ANYN_FIND_EXCLUSION_H
#define ANYN_FIND_EXCLUSION_H

#include "find/backends.h"

#include <stdlib.h>

struct exclusion {
    uint64_t *words; /* NULL while nothing is excluded */
    uint64_t words_across;
};

/* The word that holds position x, in its bit x % 64. */
static inline uint64_t exclusion_word(const struct exclusion *exclusion, uint64_t x, uint64_t y)
{
    return exclusion->words ? exclusion->words[y * exclusion->words_across + x / 64] : 0;
}

/* The bits of the word that starts at `start` which stand for positions before `end`. */
static inline uint64_t mask_before(uint64_t end, uint64_t start)
{
    return end <= start ? 0 : end - start >= 64 ? UINT64_MAX : (1ULL << (end - start)) - 1;
}

static inline anyn_status exclude_around(struct exclusion *exclusion, const struct find_job *job,
                                         const anyn_match *match)
{
    if (!exclusion->words) {
        exclusion->words_across = divide_up(job->across, 64);
        exclusion->words = calloc(exclusion->words_across * job->down, sizeof(uint64_t));
    }
    if (!exclusion->words)
        return out_of_host_memory();
    uint64_t left = match->x - min_u64(match->x, job->sample.width - 1);
    uint64_t right = min_u64(match->x + job->sample.width, job->across);
    uint64_t top = match->y - min_u64(match->y, job->sample.height - 1);
    uint64_t bottom = min_u64(match->y + job->sample.height, job->down);
    for (uint64_t y = top; y < bottom; y++)
        for (uint64_t x = left - left % 64; x < right; x += 64)
            exclusion->words[y * exclusion->words_across + x / 64] |=
                mask_before(right, x) & ~mask_before(left, x);
    return ANYN_OK;
}

#endif
