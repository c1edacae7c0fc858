/* The best element of each lane of a tile, for one size of element. */
#include "axes/cpu_blocks.h"
#include "axes/score.h"

enum { STEP = CACHE_LINE / DTYPE_BYTES, SIGN = 8 * DTYPE_BYTES - 1 };

static const struct walk start_of_walk = {DTYPE_BYTES, STEP, BLOCK_BYTES / DTYPE_BYTES,
                                          false,       0,    0};

/* ---- Ranks --------------------------------------------------------------------------------- */

/* A rank is a cheaper score, which orders even the elements that tie. So only a winner needs its
 * score. A float's is turned, until the NaNs of both signs lie at one end. It has a sign, since
 * AVX2 compares only so. */
typedef signed_element rank;
#define LOWEST_RANK ((rank)((element)1 << SIGN))

struct ranking {
    element flip, flip_if_negative, turn;
};

SHARED struct ranking ranking_of(const struct scoring *scoring, bool has_floats)
{
    const element flip = (element)scoring->flip_positive;
    const element sign = (element)LOWEST_RANK;
    const element nans = (element)(sign - scoring->highest_doubled / 2 - 1);
    if (!has_floats)
        return (struct ranking){flip ^ sign, flip ^ sign, 0};
    return (struct ranking){flip, flip ^ (element)~sign,
                            (element)(scoring->nan_score ? -nans : nans)};
}

SHARED element flip_for(struct ranking ranking, element bits)
{
    return (signed_element)bits < 0 ? ranking.flip_if_negative : ranking.flip;
}

SHARED rank rank_of(struct ranking ranking, element bits)
{
    return (rank)((bits ^ flip_for(ranking, bits)) + ranking.turn);
}

/* Both flips do the same to the sign. */
SHARED element element_of_rank(struct ranking ranking, rank ranked)
{
    const element flipped = (element)((element)ranked - ranking.turn);
    return flipped ^ flip_for(ranking, flipped ^ ranking.flip);
}

SHARED rank higher(rank a, rank b)
{
    return a > b ? a : b;
}

/* ---- Runs. The last step may overlap the one before, and so leave no tail ------------------ */

/* A long stretch has less to do at its ends, but more if it wins and is searched. That is slow for
 * bytes. */
enum { STRETCH_BYTES = DTYPE_BYTES == 1 ? 1024 : 3072 };

struct stretch {
    const loose_element *start, *last; /* step */
};

SHARED rank highest_rank(struct ranking ranking, struct stretch stretch, int64_t ahead)
{
    rank ranks[STEP];
    prefetch((uintptr_t)stretch.last + ahead);
#pragma omp simd
    for (size_t i = 0; i < STEP; i++)
        ranks[i] = rank_of(ranking, stretch.last[i]);
    for (const loose_element *step = stretch.start; step < stretch.last; step += STEP) {
        prefetch((uintptr_t)step + ahead);
#pragma omp simd
        for (size_t i = 0; i < STEP; i++)
            ranks[i] = higher(ranks[i], rank_of(ranking, step[i]));
    }
    rank highest = LOWEST_RANK;
#pragma GCC unroll 1
    for (size_t i = 0; i < STEP; i++)
        highest = higher(highest, ranks[i]);
    return highest;
}

SHARED struct stretch run_of(const struct tile *tile, size_t lane)
{
    const loose_element *run = (const void *)(tile->data + tile->runs[lane]);
    return (struct stretch){run, run + tile->rows - STEP};
}

#if DTYPE_BYTES == 1
typedef uint16_t place;
#else
typedef signed_element place;
#endif

/* Of the first element that is `wanted`, or that has it as its score if there is a scoring. */
SHARED size_t place_of(element wanted, const struct scoring *scoring, struct stretch stretch)
{
    enum { NOWHERE = 2 * STRETCH_BYTES };
    place starts[STEP]; /* of the step in which each lane first has it */
    size_t at = stretch.last - stretch.start;
#pragma omp simd
    for (size_t i = 0; i < STEP; i++) {
        element bits = stretch.last[i];
        starts[i] = (scoring ? score_of(scoring, bits) : bits) == wanted ? (place)at : NOWHERE;
    }
    for (at = padded_lanes(at, STEP); at != 0;) {
        at -= STEP;
#pragma omp simd
        for (size_t i = 0; i < STEP; i++) {
            element bits = stretch.start[at + i];
            place start = starts[i];
            starts[i] = (scoring ? score_of(scoring, bits) : bits) == wanted ? (place)at : start;
        }
    }
    place first = NOWHERE;
#pragma GCC unroll 1
    for (int i = 0; i < STEP; i++) {
        place own = (place)(starts[i] + (place)i);
        first = own < first ? own : first;
    }
    return first;
}

/* For a zero, a NaN or a bool, which other bits may tie with. */
__attribute__((noinline)) static size_t place_of_score(element score, const struct scoring *given,
                                                       struct stretch stretch)
{
    const struct scoring scoring = *given;
    return place_of(score, &scoring, stretch);
}

/* Narrows a long run to the first stretch that has its best, and returns that. */
SHARED element narrow_run(struct stretch *run, struct ranking ranking,
                          const struct scoring *scoring, int64_t ahead)
{
    enum { STRETCH = STRETCH_BYTES / DTYPE_BYTES };
    const struct stretch whole = *run;
    const size_t last = whole.last - whole.start;
    element best = 0;
    for (size_t at = 0; at < last + STEP; at += STRETCH) {
        struct stretch stretch = {whole.start + min_u64(at, last),
                                  whole.start + min_u64(at + STRETCH - STEP, last)};
        element bits = element_of_rank(ranking, highest_rank(ranking, stretch, ahead));
        bool is_better = (at == 0) | (score_of(scoring, bits) > score_of(scoring, best));
        best = is_better ? bits : best;
        run->start = is_better ? stretch.start : run->start;
        run->last = is_better ? stretch.last : run->last;
    }
    return best;
}

SHARED void search_run(bool has_floats, const struct query *query, const struct scoring *scoring,
                       struct tile tile, size_t lane, element best, struct stretch stretch,
                       union tallies *tallies)
{
    const element score = score_of(scoring, best);
    if (score <= tallies->best.scores[lane])
        return;
    const bool has_ties = has_floats ? (element)(best << 1) == 0 || has_nan_bits(scoring, best)
                                     : DTYPE_BYTES == 1 && query->dtype == ANYN_BOOL;
    tallies->best.scores[lane] = score;
    tallies->best.indices[lane] = tile.first + (stretch.start - run_of(&tile, lane).start) +
                                  (has_ties ? place_of_score(score, &query->scoring, stretch)
                                            : place_of(best, NULL, stretch));
}

/* A search must wait for its run's best, so the next run's is found meanwhile. */
SHARED void search_runs(bool has_floats, bool are_long, const struct query *query, struct tile tile,
                        union tallies *tallies)
{
    const struct scoring scoring = query->scoring;
    const struct ranking ranking = ranking_of(&scoring, has_floats);
    element waiting = 0;
    struct stretch waiting_stretch = {0};
    for (size_t lane = 0; lane <= tile.lanes; lane++) {
        const element best = waiting;
        const struct stretch stretch = waiting_stretch;
        if (lane < tile.lanes) {
            waiting_stretch = run_of(&tile, lane);
            waiting =
                are_long
                    ? narrow_run(&waiting_stretch, ranking, &scoring, tile.ahead)
                    : element_of_rank(ranking, highest_rank(ranking, waiting_stretch, tile.ahead));
        }
        if (lane > 0)
            search_run(has_floats, query, &scoring, tile, lane - 1, best, stretch, tallies);
    }
}

/* ---- Rows, for an index -------------------------------------------------------------------- */

SHARED void consider(element *best, element *best_row, element score, element row)
{
    element better = score > *best ? (element)-1 : 0;
    *best_row ^= (*best_row ^ row) & better;
    *best = score > *best ? score : *best;
}

SHARED void search_lane(const struct scoring *scoring, struct block block, size_t lane,
                        element *scores, element *rows)
{
    element best = scores[lane];
    element best_row = rows[lane];
    for (size_t i = 0; i < BLOCK_ROWS; i++)
        consider(&best, &best_row, score_of(scoring, ((const loose_element *)block.rows[i])[lane]),
                 (element)(block.row + i));
    scores[lane] = best;
    rows[lane] = best_row;
}

static void search_rows(const struct query *query, const struct tile *given, union tallies *tallies)
{
    const struct scoring scoring = query->scoring;
    const struct tile tile = *given;
    _Alignas(CACHE_LINE) element scores[TILE_LANES];
    _Alignas(CACHE_LINE) element rows[TILE_LANES];
    memset(scores, 0, padded_lanes(tile.lanes, STEP) * sizeof(element));
    memset(rows, 0, padded_lanes(tile.lanes, STEP) * sizeof(element));
    struct walk walk = start_of_walk;
    struct padded_steps padded;
    for (struct block block; next_block(&block, &walk, &tile, &padded);) {
        for (size_t at = 0; at < block.lanes; at += STEP) {
            fetch_ahead(&block, at * DTYPE_BYTES);
#pragma omp simd
            for (size_t i = 0; i < STEP; i++)
                search_lane(&scoring, block, at + i, scores + block.lane, rows + block.lane);
        }
    }
#pragma omp simd
    for (size_t lane = 0; lane < tile.lanes; lane++) {
        uint64_t score = tallies->best.scores[lane];
        uint64_t index = tallies->best.indices[lane];
        uint64_t found = tile.first + (uint32_t)rows[lane] * (uint32_t)tile.spacing;
        tallies->best.indices[lane] = scores[lane] > score ? found : index;
        tallies->best.scores[lane] = scores[lane] > score ? scores[lane] : score;
    }
}

/* ---- A min or max, which goes to the tallies or else straight to the answers --------------- */

SHARED void rank_runs(struct ranking ranking, struct tile tile, rank *ranks)
{
    for (size_t lane = 0; lane < tile.lanes; lane++)
        ranks[lane] = highest_rank(ranking, run_of(&tile, lane), tile.ahead);
}

SHARED void raise_lane(struct ranking ranking, struct block block, size_t lane, rank *ranks)
{
    rank highest = ranks[lane];
    for (size_t i = 0; i < BLOCK_ROWS; i++)
        highest = higher(highest, rank_of(ranking, ((const loose_element *)block.rows[i])[lane]));
    ranks[lane] = highest;
}

SHARED void rank_rows(struct ranking ranking, struct tile tile, rank *ranks)
{
    for (size_t lane = 0; lane < padded_lanes(tile.lanes, STEP); lane++)
        ranks[lane] = LOWEST_RANK;
    struct walk walk = start_of_walk;
    struct padded_steps padded;
    for (struct block block; next_block(&block, &walk, &tile, &padded);) {
        for (size_t at = 0; at < block.lanes; at += STEP) {
            fetch_ahead(&block, at * DTYPE_BYTES);
#pragma omp simd
            for (size_t i = 0; i < STEP; i++)
                raise_lane(ranking, block, at + i, ranks + block.lane);
        }
    }
}

SHARED void find_extremes(bool has_floats, const struct query *query, struct tile tile,
                          union tallies *tallies, element *answers)
{
    const struct scoring scoring = query->scoring;
    const struct ranking ranking = ranking_of(&scoring, has_floats);
    _Alignas(CACHE_LINE) rank ranks[WIDEST_ANSWERED_BYTES / DTYPE_BYTES];
    if (tile.runs)
        rank_runs(ranking, tile, ranks);
    else
        rank_rows(ranking, tile, ranks);
    /* NOLINTBEGIN(clang-analyzer-core.CallAndMessage): padding only adds to the lanes that are set
     */
    if (answers) {
#pragma omp simd
        for (size_t lane = 0; lane < tile.lanes; lane++) {
            element bits = element_of_rank(ranking, ranks[lane]);
            element nan = (element)scoring.nan;
            answers[lane] =
                has_floats && has_nan_bits(&scoring, bits) ? nan : counted_as(&scoring, bits);
        }
    } else {
#pragma omp simd
        for (size_t lane = 0; lane < tile.lanes; lane++)
            tallies->best.scores[lane] =
                max_u64(tallies->best.scores[lane],
                        score_of(&scoring, element_of_rank(ranking, ranks[lane])));
    }
    /* NOLINTEND(clang-analyzer-core.CallAndMessage) */
}

SHARED void take_tile(bool has_floats, const struct query *query, const struct tile *tile,
                      union tallies *tallies, void *answers)
{
    if (!(query->figure & NEEDS_INDEX))
        find_extremes(has_floats, query, *tile, tallies, answers);
    else if (tile->rows * DTYPE_BYTES > STRETCH_BYTES)
        search_runs(has_floats, true, query, *tile, tallies);
    else
        search_runs(has_floats, false, query, *tile, tallies);
}

tile_kernel VARIANT;
size_t VARIANT(const struct query *query, const struct tile *tile, union tallies *tallies,
               void *answers)
{
    if (!tile->runs && (query->figure & NEEDS_INDEX))
        search_rows(query, tile, tallies);
    else if (is_float(query->dtype))
        take_tile(true, query, tile, tallies, answers);
    else
        take_tile(false, query, tile, tallies, answers);
    return tile->lanes;
}
