#include "views/tiebreak.h"

_Static_assert(sizeof(struct tiebreak_totals) <= ZEROED_BYTES, "the scratch memory is too small");

anyn_status feed_run_with_trail(struct feed *feed, const struct ranking *ranking,
                                uint64_t footprint_length, struct footprint **trail)
{
    /* The most fit a spare buffer. The others are for the ragged tiles at each end. */
    enum { MOST_FOOTPRINTS = 1 << 20, MORE_FOOTPRINTS = 64 };
    struct spare spare;
    if (!ranking)
        return feed_run(feed);
    feed->most_per_launch = MOST_FOOTPRINTS * footprint_length;
    uint64_t footprints = min_u64(feed->count, feed->most_per_launch) / footprint_length;
    TRY(spare_borrow(&spare, (footprints + MORE_FOOTPRINTS) * sizeof **trail,
                     feed->placement->gpu));
    *trail = (struct footprint *)spare.memory.data;
    anyn_status status = feed_run(feed);
    spare_return(spare, status);
    return status;
}

void tiebreak_add(struct tiebreak *tiebreak, int lead, uint64_t position)
{
    tiebreak->leads |= 1U << lead;
    tiebreak->places[lead] =
        place_of(&tiebreak->ranking, tiebreak->start, position - tiebreak->start);
}

void tiebreak_add_scored(struct tiebreak *tiebreak, int lead, uint64_t position, uint64_t score)
{
    tiebreak_add(tiebreak, lead, position);
    tiebreak->scored |= 1U << lead;
    tiebreak->digests[lead] = digest_of(score);
}

anyn_status tiebreak_run(struct tiebreak *tiebreak, struct feed *feed, const struct kernel *kernel,
                         void *argument)
{
    /* A prime, so that suspects at any regular spacing are dealt evenly to the blocks. */
    enum { MOST_BLOCKS = 509, FEWEST_FOOTPRINTS = 8 };
    tiebreak->totals = feed->scratch->workspace.zeroed;
    tiebreak->answer = feed->scratch->mailbox;
    unsigned blocks = min_u64(
        kernel_grid(kernel, divide_up(tiebreak->footprints, FEWEST_FOOTPRINTS), TIEBREAK_RESIDENT),
        MOST_BLOCKS);
    TRY(scratch_launch(feed->scratch, kernel, &feed->visit, blocks, argument,
                       sizeof *tiebreak->answer));
    return scratch_await(feed->scratch, &feed->visit, &tiebreak->answer->mail);
}
