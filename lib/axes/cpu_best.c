/* The best element of each lane of a tile, for one size of element. */
#include "axes/cpu_tile.h"
#include "axes/score.h"

/* Only a stretch that holds a new best is searched for its place. */
static void search_runs(const struct query *query, const struct tile *tile, union tallies *tallies)
{
    const struct scoring scoring = query->scoring;
    _Alignas(CACHE_LINE) element scores[STRETCH];
    for (size_t lane = 0; lane < tile->lanes; lane++) {
        for (size_t at = 0; at < tile->rows; at += STRETCH) {
            const size_t count = min_u64(STRETCH, tile->rows - at);
            const loose_element *stretch = (const void *)fetch(
                tile->data + tile->runs[lane] + at * DTYPE_BYTES, count * DTYPE_BYTES, tile->ahead);
            element best = 0;
            for (size_t i = 0; i < count; i++) {
                element score = score_of(&scoring, stretch[i]);
                scores[i] = score;
                best = score > best ? score : best;
            }
            if (best <= tallies->best.scores[lane])
                continue;
            int first = STRETCH;
            for (int i = 0; i < (int)count; i++) {
                int place = i | (scores[i] == best ? 0 : STRETCH);
                first = place < first ? place : first;
            }
            tallies->best.scores[lane] = best;
            tallies->best.indices[lane] = tile->first + at + first % STRETCH;
        }
    }
}

/* With no place to find, a run's last row may overlap the one before, and so leave no tail. */
static void score_runs(const struct query *query, const struct tile *tile, union tallies *tallies)
{
    enum { ROW = SHORTEST_RUN_BYTES / DTYPE_BYTES };
    const struct scoring scoring = query->scoring;
    const struct tile own = *tile;
    for (size_t lane = 0; lane < own.lanes; lane++) {
        const loose_element *run = (const void *)(own.data + own.runs[lane]);
        element bests[ROW] = {0};
        for (size_t at = 0; at < own.rows; at += ROW) {
            const loose_element *row = run + min_u64(at, own.rows - ROW);
            prefetch((uintptr_t)row + own.ahead);
#pragma omp simd
            for (size_t i = 0; i < ROW; i++) {
                element score = score_of(&scoring, row[i]);
                bests[i] = score > bests[i] ? score : bests[i];
            }
        }
        element best = (element)tallies->best.scores[lane];
#pragma omp simd reduction(max : best)
        for (size_t i = 0; i < ROW; i++)
            best = bests[i] > best ? bests[i] : best;
        tallies->best.scores[lane] = best;
    }
}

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

static void search_rows(const struct query *query, const struct tile *tile, union tallies *tallies)
{
    const struct scoring scoring = query->scoring;
    const struct tile own = *tile;
    _Alignas(CACHE_LINE) element scores[TILE_LANES];
    _Alignas(CACHE_LINE) element rows[TILE_LANES];
    memset(scores, 0, own.lanes * sizeof(element));
    memset(rows, 0, own.lanes * sizeof(element));
    for (struct block block = {0}; next_block(&block, &own, DTYPE_BYTES, false);) {
#pragma omp simd
        for (size_t lane = 0; lane < block.lanes; lane++)
            search_lane(&scoring, block, lane, scores + block.lane, rows + block.lane);
    }
#pragma omp simd
    for (size_t lane = 0; lane < own.lanes; lane++) {
        uint64_t score = tallies->best.scores[lane];
        uint64_t index = tallies->best.indices[lane];
        uint64_t found = own.first + (uint32_t)rows[lane] * (uint32_t)own.spacing;
        tallies->best.indices[lane] = scores[lane] > score ? found : index;
        tallies->best.scores[lane] = scores[lane] > score ? scores[lane] : score;
    }
}

SHARED void raise_lane(const struct scoring *scoring, struct block block, size_t lane,
                       element *scores)
{
    element best = scores[lane];
    for (size_t i = 0; i < BLOCK_ROWS; i++) {
        element score = score_of(scoring, ((const loose_element *)block.rows[i])[lane]);
        best = score > best ? score : best;
    }
    scores[lane] = best;
}

static void answer_rows(const struct query *query, const struct tile *tile)
{
    const struct scoring scoring = query->scoring;
    const struct tile own = *tile;
    _Alignas(CACHE_LINE) element scores[TILE_LANES];
    memset(scores, 0, own.lanes * sizeof(element));
    for (struct block block = {0}; next_block(&block, &own, DTYPE_BYTES, false);) {
#pragma omp simd
        for (size_t lane = 0; lane < block.lanes; lane++)
            raise_lane(&scoring, block, lane, scores + block.lane);
    }
#pragma omp simd
    for (size_t lane = 0; lane < own.lanes; lane++)
        ((element *)own.answers)[lane] = element_of_score(&scoring, scores[lane]);
}

tile_kernel VARIANT;
void VARIANT(const struct query *query, const struct tile *tile, union tallies *tallies)
{
    if (tile->answers)
        answer_rows(query, tile);
    else if (!tile->runs)
        search_rows(query, tile, tallies);
    else
        (query->figure & NEEDS_INDEX ? search_runs : score_runs)(query, tile, tallies);
}
