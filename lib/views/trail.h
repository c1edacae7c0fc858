/* How a kernel that reads in storage order still finds each lead's first element in index order.
 *
 * Each warp leaves a footprint for each 4 KiB that it reads, with digests of the best scores there.
 * Once the winning scores are known, a second kernel follows that trail. It reads again only where
 * a footprint has a winning score, and could hold a lower rank than the lowest found so far. */
#ifndef ANYN_VIEWS_TRAIL_H
#define ANYN_VIEWS_TRAIL_H

#include "views/ranking.h"

/* The first few leads have scores. The others, such as a first NaN, are there or not. */
enum { SCORED_LEADS = 3, TRAIL_LEADS = 5, TIEBREAK_THREADS = 256, TIEBREAK_RESIDENT = 4 };

/* It may claim a lead that is not there, at the cost of a second look. */
struct __attribute__((aligned(16))) footprint {
    uint32_t digests[SCORED_LEADS];
    uint32_t leads; /* a bit for each that may be here, whatever the digests */
};

SHARED uint32_t digest_of(uint64_t score)
{
    return (uint32_t)score + (uint32_t)(score >> 32) * 0x9e3779b9U;
}

/* A footprint covers some runs of elements. Neighbouring footprints form groups, whose runs take
 * turns. Each of these is the logarithm of a number. */
struct gait {
    uint32_t run_bits, footprint_bits; /* elements */
    uint32_t group_bits;               /* footprints */
};

/* An element that has a lead's winning score. */
struct tie {
    uint64_t place; /* its rank, and below that its offset in the launch, in 32 bits each */
    uint64_t elements[2];
};

SHARED uint64_t place_of(const struct ranking *ranking, uint32_t start, uint32_t offset)
{
    return (uint64_t)lowest_rank(ranking, start + offset, start + offset) << 32 | offset;
}

/* In device memory. Every launch finds it zero and leaves it so. */
struct tiebreak_totals {
    unsigned long long places[TRAIL_LEADS]; /* complemented */
    uint32_t ticket;
};

/* In the host's mailbox. The mail comes last. */
struct tiebreak_answer {
    uint64_t mail;
    struct tie firsts[TRAIL_LEADS];
};

struct tiebreak {
    struct ranking ranking;
    const struct footprint *trail;
    uint32_t footprints;
    struct gait gait;
    uint32_t early;        /* the trail starts this many elements before the launch's first */
    uint32_t start, count; /* the launch's positions in the box */
    uint32_t leads;        /* a bit for each to settle */
    uint32_t scored;       /* and for each of those that has a digest */
    uint32_t digests[SCORED_LEADS];
    uint64_t places[TRAIL_LEADS]; /* of the ties that the first kernel found */
    struct tiebreak_totals *totals;
    struct tiebreak_answer *answer;
};

#endif
