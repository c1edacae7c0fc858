#include "jobs/shared/fold.h"

#include "core/shared.h"
#include "jobs/shared/division.h"
#include "jobs/shared/spool.h"

#include <pthread.h>

/* A partial result of `count` elements of an item. */
struct share {
    const struct item *item;
    uint64_t count;
    void *partial;
};

/* What is done with the items of a route. */
struct task {
    const struct reducer *reducer;
    void *context;
    char *cut_partials; /* one for each item that ranks divide, to be merged with theirs */
};

struct folding {
    const struct route *route;
    struct task task;
    struct share *shares; /* one for each worker: of the item that it is on */

    pthread_mutex_t lock; /* guards what follows */
    struct share *merged; /* one for each item: with a partial only while workers have it split */
};

static struct share *merged_of(const struct folding *folding, const struct item *item)
{
    return &folding->merged[item - folding->route->items];
}

static anyn_status finish(const struct folding *folding, const void *partial,
                          const struct item *item)
{
    const struct reducer *reducer = folding->task.reducer;
    if (item->portion.of == 0)
        return reducer->finish(partial, item);
    memcpy(folding->task.cut_partials + item->portion.cut * reducer->partial_bytes, partial,
           reducer->partial_bytes);
    return ANYN_OK;
}

static anyn_status finish_merged(const struct folding *folding, struct share *merged)
{
    anyn_status status = finish(folding, merged->partial, merged->item);
    free(merged->partial);
    merged->partial = NULL;
    return status;
}

static anyn_status merge(const struct folding *folding, const struct share *share)
{
    const struct reducer *reducer = folding->task.reducer;
    struct share *merged = merged_of(folding, share->item);
    if (merged->partial) {
        TRY(reducer->merge(merged->partial, share->partial));
        merged->count += share->count;
        return ANYN_OK;
    }
    *merged = (struct share){share->item, share->count, malloc(reducer->partial_bytes)};
    if (!merged->partial)
        return out_of_memory();
    memcpy(merged->partial, share->partial, reducer->partial_bytes);
    return ANYN_OK;
}

/* A small item is one worker's alone, and is finished with no lock and no memory of its own. */
static anyn_status hand_in(struct folding *folding, const struct share *share)
{
    if (!share->item)
        return ANYN_OK;
    struct share *merged = merged_of(folding, share->item);
    if (share->count == item_count(share->item)) {
        merged->item = share->item;
        return finish(folding, share->partial, share->item);
    }
    pthread_mutex_lock(&folding->lock);
    anyn_status status = merge(folding, share);
    bool is_whole = status == ANYN_OK && merged->count == item_count(share->item);
    pthread_mutex_unlock(&folding->lock);
    return is_whole ? finish_merged(folding, merged) : status;
}

static anyn_status add_chunk(void *context, struct chunk chunk, unsigned worker)
{
    struct folding *folding = context;
    struct share *share = &folding->shares[worker];
    if (share->item != chunk.item) {
        TRY(hand_in(folding, share));
        *share = (struct share){chunk.item, 0, share->partial};
        TRY(folding->task.reducer->start(folding->task.context, share->partial, chunk.item));
    }
    share->count += chunk.count;
    return folding->task.reducer->add(folding->task.context, share->partial, chunk);
}

/* For the items that had no chunk, those that were read in part, and those of unknown count. */
static anyn_status finish_the_rest(const struct folding *folding)
{
    const struct route *route = folding->route;
    for (size_t i = 0; i < route->item_count; i++) {
        if (folding->merged[i].partial) {
            TRY(finish_merged(folding, &folding->merged[i]));
        } else if (!folding->merged[i].item) {
            void *nothing = folding->shares->partial;
            TRY(folding->task.reducer->start(folding->task.context, nothing, &route->items[i]));
            TRY(finish(folding, nothing, &route->items[i]));
        }
    }
    return ANYN_OK;
}

static anyn_status scan_and_finish(struct folding *folding, struct scanner *scanner,
                                   unsigned workers)
{
    for (unsigned i = 0; i < workers; i++) {
        folding->shares[i].partial = malloc(folding->task.reducer->partial_bytes);
        if (!folding->shares[i].partial)
            return out_of_memory();
    }
    TRY(scan(scanner, folding->route, workers, add_chunk, folding));
    for (unsigned i = 0; i < workers; i++)
        TRY(hand_in(folding, &folding->shares[i]));
    return finish_the_rest(folding);
}

static anyn_status fold_directly(struct scanner *scanner, const struct route *route,
                                 struct task task)
{
    unsigned workers = scan_workers(scanner, route);
    size_t share_count = workers + route->item_count;
    struct share *shares = calloc(share_count, sizeof *shares);
    if (!shares)
        return out_of_memory();
    struct folding folding = {route, task, shares, PTHREAD_MUTEX_INITIALIZER, shares + workers};
    anyn_status status = scan_and_finish(&folding, scanner, workers);
    for (size_t i = 0; i < share_count; i++)
        free(shares[i].partial);
    free(shares);
    return status;
}

/* One item at a time, so that the temporary files hold no more than they must. */
static anyn_status fold_spooled(struct scanner *scanner, const struct route *route,
                                const struct item *item, struct task task)
{
    struct spool spool;
    anyn_status status = spool_fill(&spool, scanner, route, item);
    if (status == ANYN_OK)
        status = fold_directly(scanner, &spool.route, task);
    spool_free(&spool);
    return status;
}

static anyn_status fold_here(struct scanner *scanner, const struct route *route, struct task task)
{
    struct item *end = route->items + route->item_count;
    uint64_t total = route_bytes(route);
    for (const struct item *item = route->items; item < end; item++)
        total += min_u64(spool_bytes(route, item), UNKNOWN_SIZE - total);
    scanner->progress.done = 0;
    scanner->progress.total = total;

    for (struct route stretch = *route;; stretch.items++) {
        stretch.item_count = 0;
        while (stretch.items + stretch.item_count < end &&
               spool_bytes(route, stretch.items + stretch.item_count) == 0)
            stretch.item_count++;
        TRY(fold_directly(scanner, &stretch, task));
        stretch.items += stretch.item_count;
        if (stretch.items == end)
            return ANYN_OK;
        TRY(fold_spooled(scanner, route, stretch.items, task));
    }
}

/* A rank that reads none of an item still brings a partial for it. */
static anyn_status fold_division(struct scanner *scanner, const struct division *division,
                                 struct task task)
{
    const struct reducer *reducer = task.reducer;
    size_t bytes = reducer->partial_bytes;
    for (size_t i = 0; i < division->cut_count; i++)
        TRY(reducer->start(task.context, task.cut_partials + i * bytes, division->cut[i]));
    TRY(fold_here(scanner, &division->ours, task));
    TRY(team_merge(scanner->team, task.cut_partials, division->cut_count, bytes, reducer->merge));
    for (size_t i = 0; i < division->cut_count && team_is_led_here(scanner->team); i++)
        TRY(reducer->finish(task.cut_partials + i * bytes, division->cut[i]));
    return ANYN_OK;
}

anyn_status fold(struct scanner *scanner, const struct route *route, const struct reducer *reducer,
                 void *context)
{
    struct task task = {reducer, context, NULL};
    if (!scanner->team)
        return fold_here(scanner, route, task);
    struct division division;
    anyn_status status = division_make(&division, scanner->team, route);
    task.cut_partials = calloc(division.cut_count + 1, reducer->partial_bytes);
    if (status == ANYN_OK)
        status = task.cut_partials ? fold_division(scanner, &division, task) : out_of_memory();
    free(task.cut_partials);
    division_free(&division);
    return status;
}

anyn_status scan_our_part(struct scanner *scanner, const struct route *route, chunk_function *visit,
                          void *context)
{
    struct division division = {0};
    anyn_status status = ANYN_OK;
    if (scanner->team) {
        status = division_make(&division, scanner->team, route);
        route = &division.ours;
    }
    if (status == ANYN_OK)
        status = scan(scanner, route, scan_workers(scanner, route), visit, context);
    division_free(&division);
    return status;
}
