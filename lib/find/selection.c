/* A best-first search. Each tile stands for a candidate that none of its free positions precedes:
 * at first its bound, then its best, and once a match has taken that, the best of what is left. The
 * least of them is the next match as soon as it is a real and free position. */
#include "find/selection.h"

#include "find/exclusion.h"

/* A round wakes the threads however little it scores, so the last takes all that is left. */
enum { MOST_ROUNDS = 6 };

struct entry {
    struct candidate best;
    uint32_t tile;
};

/* The ranks of the tiles that were opened together. */
struct batch {
    struct batch *earlier;
    uint64_t ranks[];
};

struct selection {
    struct find_job *job;
    const struct scorer *scorer;
    uint32_t tiles_across, tiles;

    uint32_t *waiting; /* the tiles that have only a bound */
    uint32_t waiting_count, rounds;
    struct candidate least_waiting;

    struct entry *heap; /* those that have been scored, and still offer something */
    uint32_t heap_count;
    bool is_ordered; /* until a second match is wanted, only its top is in place */

    const uint64_t **ranks; /* for each tile; NULL until it is opened */
    uint32_t opened;
    struct batch *batches;

    uint32_t *list; /* what the scorer is asked, and answers */
    struct candidate *bests;
    struct exclusion exclusion;
};

static const struct candidate nothing = {NO_RANK, UINT64_MAX};

/* ---- The heap ------------------------------------------------------------------------------ */

static void sink(struct selection *s, uint64_t place)
{
    struct entry entry = s->heap[place];
    for (uint64_t child; (child = 2 * place + 1) < s->heap_count; place = child) {
        child +=
            child + 1 < s->heap_count && precedes(s->heap[child + 1].best, s->heap[child].best);
        if (!precedes(s->heap[child].best, entry.best))
            break;
        s->heap[place] = s->heap[child];
    }
    s->heap[place] = entry;
}

static void order_heap(struct selection *s)
{
    for (uint32_t place = s->is_ordered ? 0 : s->heap_count / 2; place-- > 1;)
        sink(s, place);
    s->is_ordered = true;
}

static void add_entry(struct selection *s, struct entry entry)
{
    bool is_top = s->heap_count == 0 || precedes(entry.best, s->heap[0].best);
    s->heap[s->heap_count++] = entry;
    if (is_top) {
        s->heap[s->heap_count - 1] = s->heap[0];
        s->heap[0] = entry;
    }
    s->is_ordered = false;
}

static void replace_top(struct selection *s, struct candidate best)
{
    s->heap[0].best = best;
    if (best.rank >= s->job->rank_limit)
        s->heap[0] = s->heap[--s->heap_count];
    sink(s, 0);
}

static struct candidate top(const struct selection *s)
{
    return s->heap_count != 0 ? s->heap[0].best : nothing;
}

/* ---- From bounds to bests ------------------------------------------------------------------ */

static uint64_t left_of(const struct selection *s, uint32_t tile)
{
    return (uint64_t)(tile % s->tiles_across) * s->scorer->width;
}

static uint64_t top_of(const struct selection *s, uint32_t tile)
{
    return (uint64_t)(tile / s->tiles_across) * s->scorer->height;
}

static uint64_t bound_rank(const struct selection *s, uint32_t tile)
{
    return s->scorer->bounds ? s->scorer->bounds[tile] : 0;
}

static struct candidate bound_of(const struct selection *s, uint32_t tile)
{
    return (struct candidate){bound_rank(s, tile),
                              top_of(s, tile) * s->job->across + left_of(s, tile)};
}

/* Most tiles are told apart by rank alone, which spares the division that places them. */
static bool may_precede(const struct selection *s, uint32_t tile, struct candidate rival)
{
    uint64_t rank = bound_rank(s, tile);
    return rank < rival.rank || (rank == rival.rank && precedes(bound_of(s, tile), rival));
}

/* Lists the waiting tiles that may precede `rival`, and keeps the rest waiting. */
static uint32_t list_before(struct selection *s, struct candidate rival)
{
    uint32_t listed = 0;
    uint32_t kept = 0;
    uint32_t least = 0;
    uint64_t least_rank = NO_RANK;
    for (uint32_t i = 0; i < s->waiting_count; i++) {
        uint32_t tile = s->waiting[i];
        if (may_precede(s, tile, rival)) {
            s->list[listed++] = tile;
            continue;
        }
        s->waiting[kept++] = tile;
        if (bound_rank(s, tile) < least_rank) {
            least_rank = bound_rank(s, tile);
            least = tile;
        }
    }
    s->waiting_count = kept;
    s->least_waiting = kept != 0 ? bound_of(s, least) : nothing;
    return listed;
}

/* With nothing to beat, the tile with the least bound sets the mark. */
static struct candidate rival_for_round(const struct selection *s)
{
    if (!s->scorer->bounds || s->rounds >= MOST_ROUNDS)
        return nothing;
    return s->heap_count != 0
               ? top(s)
               : (struct candidate){s->least_waiting.rank, s->least_waiting.index + 1};
}

static anyn_status score_round(struct selection *s)
{
    s->rounds++;
    uint32_t count = list_before(s, rival_for_round(s));
    TRY(s->scorer->score(s->scorer->context, s->list, count, s->bests, NULL));
    for (uint32_t i = 0; i < count; i++)
        if (s->bests[i].rank < s->job->rank_limit)
            add_entry(s, (struct entry){s->bests[i], s->list[i]});
    return ANYN_OK;
}

/* ---- From bests to what is left ------------------------------------------------------------ */

/* Fetches the ranks of the tiles nearest the heap's top, twice as many each time. */
static anyn_status open_tiles(struct selection *s)
{
    size_t area = (size_t)s->scorer->width * s->scorer->height;
    uint32_t wanted = max_u64(s->opened, s->scorer->first_opened);
    uint32_t count = 0;
    for (uint32_t place = 0; place < s->heap_count && count < wanted; place++)
        if (!s->ranks[s->heap[place].tile])
            s->list[count++] = s->heap[place].tile;
    struct batch *batch = malloc(sizeof *batch + count * area * sizeof *batch->ranks);
    if (!batch)
        return out_of_host_memory();
    batch->earlier = s->batches;
    s->batches = batch;
    s->opened += count;
    for (uint32_t i = 0; i < count; i++)
        s->ranks[s->list[i]] = batch->ranks + i * area;
    return s->scorer->score(s->scorer->context, s->list, count, s->bests, batch->ranks);
}

/* The best free position of a tile, none of whose ranks is below `floor`. A tile that is not open
 * gives its first free position, as if it had that rank. */
static struct candidate best_free(const struct selection *s, uint32_t tile, uint64_t floor)
{
    const struct find_job *job = s->job;
    const uint64_t *ranks = s->ranks[tile];
    uint64_t left = left_of(s, tile);
    uint64_t first_y = top_of(s, tile);
    uint64_t right = min_u64(left + s->scorer->width, job->across);
    uint64_t bottom = min_u64(first_y + s->scorer->height, job->down);
    struct candidate best = nothing;
    for (uint64_t y = first_y; y < bottom; y++) {
        for (uint64_t start = left - left % 64; start < right; start += 64) {
            uint64_t bits = mask_before(right, start) & ~mask_before(left, start) &
                            ~exclusion_word(&s->exclusion, start, y);
            for (; bits != 0; bits &= bits - 1) {
                uint64_t x = start + trailing_zeros(bits);
                uint64_t rank = ranks ? ranks[(y - first_y) * s->scorer->width + x - left] : floor;
                if (rank == floor)
                    return (struct candidate){rank, y * job->across + x};
                if (rank < best.rank)
                    best = (struct candidate){rank, y * job->across + x};
            }
        }
    }
    return best;
}

static anyn_status refresh_top(struct selection *s)
{
    struct entry stale = s->heap[0];
    order_heap(s);
    if (!s->ranks[stale.tile] && best_free(s, stale.tile, stale.best.rank).rank != NO_RANK)
        TRY(open_tiles(s));
    replace_top(s, best_free(s, stale.tile, stale.best.rank));
    return ANYN_OK;
}

/* ---- The search ---------------------------------------------------------------------------- */

static anyn_status take_or_refresh_top(struct selection *s)
{
    struct find_job *job = s->job;
    anyn_match match = {.x = top(s).index % job->across,
                        .y = top(s).index / job->across,
                        .score = score_of(job->metric, top(s).rank)};
    if (exclusion_word(&s->exclusion, match.x, match.y) >> match.x % 64 & 1)
        return refresh_top(s);
    job->matches[job->count++] = match;
    return job->count < job->capacity ? exclude_around(&s->exclusion, job, &match) : ANYN_OK;
}

static anyn_status search(struct selection *s)
{
    struct find_job *job = s->job;
    for (uint32_t tile = 0; tile < s->tiles; tile++)
        if (bound_rank(s, tile) < job->rank_limit)
            s->waiting[s->waiting_count++] = tile;
    list_before(s, (struct candidate){0, 0});
    while (job->count < job->capacity && (s->heap_count != 0 || s->waiting_count != 0)) {
        TRY(precedes(s->least_waiting, top(s)) ? score_round(s) : take_or_refresh_top(s));
        job->done = s->waiting_count == 0 ? 1 : job->done;
        TRY(report_progress(&job->reporter, job->done));
    }
    return ANYN_OK;
}

static void release(struct selection *s)
{
    while (s->batches) {
        struct batch *batch = s->batches;
        s->batches = batch->earlier;
        free(batch);
    }
    free(s->waiting);
    free(s->heap);
    free(s->ranks);
    free(s->list);
    free(s->bests);
    free(s->exclusion.words);
}

anyn_status select_matches(struct find_job *job, const struct scorer *scorer)
{
    uint32_t tiles_across = divide_up(job->across, scorer->width);
    uint32_t tiles = tiles_across * divide_up(job->down, scorer->height);
    struct selection s = {.job = job,
                          .scorer = scorer,
                          .tiles_across = tiles_across,
                          .tiles = tiles,
                          .waiting = malloc(tiles * sizeof *s.waiting),
                          .heap = malloc(tiles * sizeof *s.heap),
                          .ranks = calloc(tiles, sizeof *s.ranks),
                          .list = malloc(tiles * sizeof *s.list),
                          .bests = malloc(tiles * sizeof *s.bests)};
    anyn_status status =
        s.waiting && s.heap && s.ranks && s.list && s.bests ? search(&s) : out_of_host_memory();
    release(&s);
    return status;
}
