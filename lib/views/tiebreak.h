/* The host's part in following a trail; see trail.h. */
#ifndef ANYN_VIEWS_TIEBREAK_H
#define ANYN_VIEWS_TIEBREAK_H

#include "cuda/feed.h"
#include "cuda/spare.h"
#include "views/arrangement.h"
#include "views/trail.h"

/* feed_run, with room for each launch's trail if there is a ranking. `footprint_length` is in
 * elements. `*trail` stays NULL if there is not. */
anyn_status feed_run_with_trail(struct feed *feed, const struct ranking *ranking,
                                uint64_t footprint_length, struct footprint **trail);

/* Asks for a lead to be settled, from the tie that was found at this position in the box. The
 * tiebreak has its ranking and start. */
void tiebreak_add(struct tiebreak *tiebreak, int lead, uint64_t position);

/* The same for a lead with a score. */
void tiebreak_add_scored(struct tiebreak *tiebreak, int lead, uint64_t position, uint64_t score);

/* After a launch has been collected, runs `kernel` on an argument that holds `tiebreak`. The answer
 * is then in tiebreak->answer, until the next launch. */
anyn_status tiebreak_run(struct tiebreak *tiebreak, struct feed *feed, const struct kernel *kernel,
                         void *argument);

static inline uint64_t rank_of(struct tie tie)
{
    return tie.place >> 32;
}

#endif
