/* Shares tiles out among threads. */
#include "find/cpu_loops.h"
#include "find/selection.h"

#include <stdlib.h>

/* Less work than this is not worth handing to another thread. */
enum { NANOSECONDS_IN_A_TASK = 20000 };

/* Such rows are not worth a loop each. If they span the map, they are taken as one long row. */
enum { SHORT_ROW = 64 };

struct round {
    struct tiles *tiles;
    const uint32_t *list;
    uint64_t count, batch;
    struct candidate *bests;
    uint64_t *ranks; /* a tile's worth for each in the list if they are kept, or else each worker */
    bool is_kept;
};

static struct area tile_at(const struct tiles *tiles, uint32_t tile)
{
    const struct find_job *job = tiles->crew->job;
    uint64_t x = (uint64_t)(tile % tiles->across) * tiles->method.width;
    uint64_t y = (uint64_t)(tile / tiles->across) * tiles->method.height;
    return (struct area){x, y, min_u64(tiles->method.width, job->across - x),
                         min_u64(tiles->method.height, job->down - y)};
}

static void rank_batch(void *context, uint64_t batch, unsigned worker)
{
    const struct round *round = context;
    const struct tiles *tiles = round->tiles;
    const struct method *method = &tiles->method;
    struct find_job *job = tiles->crew->job;
    uint64_t end = min_u64((batch + 1) * round->batch, round->count);
    for (uint64_t i = batch * round->batch; i < end; i++) {
        struct area tile = tile_at(tiles, round->list ? round->list[i] : i);
        uint64_t *ranks =
            round->ranks + (round->is_kept ? i : worker) * method->width * method->height;
        method->rank(method->state, tile, ranks, worker);
        if (tiles->crew->is_cancelled)
            return;
        if (job->across == method->width && tile.width < SHORT_ROW)
            tile = (struct area){0, tile.y, tile.width * tile.height, 1};
        if (round->bests)
            round->bests[i] = find_loops()->best_of(job, tile, ranks, method->width);
        else
            find_loops()->store(job, tile, ranks, method->width);
    }
    if (worker == 0 && method->shows_progress)
        job->done = fmax(job->done, fmin((double)(tiles->ranked + end) / tiles->count, 1));
}

anyn_status rank_tiles(void *context, const uint32_t *list, uint32_t count, struct candidate *bests,
                       uint64_t *ranks)
{
    struct tiles *tiles = context;
    const struct method *method = &tiles->method;
    uint64_t batch = 1 + (uint64_t)(NANOSECONDS_IN_A_TASK / method->nanoseconds);
    unsigned threads = max_u64(min_u64(count / batch, method->threads), 1);
    struct round round = {tiles, list, count, batch, bests, .is_kept = ranks != NULL};
    round.ranks = ranks;
    if (!round.is_kept)
        TRY(allocate_scratch(&round.ranks,
                             sizeof *ranks * threads * method->width * method->height));
    crew_run(tiles->crew, threads, divide_up(count, batch), rank_batch, &round);
    tiles->ranked += count;
    if (!round.is_kept)
        free(round.ranks);
    return crew_status(tiles->crew);
}

anyn_status rank_every_tile(struct crew *crew, struct method method)
{
    struct tiles tiles = tiles_of(crew, method);
    if (crew->job->map)
        return rank_tiles(&tiles, NULL, tiles.count, NULL, NULL);
    return select_matches(crew->job, &(struct scorer){method.width, method.height, NULL,
                                                      method.threads, rank_tiles, &tiles});
}
