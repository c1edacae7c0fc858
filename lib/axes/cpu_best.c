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
            const int searched = query->figure & NEEDS_INDEX ? (int)count : 0;
            for (int i = 0; i < searched; i++) {
                int place = i | (scores[i] == best ? 0 : STRETCH);
                first = place < first ? place : first;
            }
            tallies->best.scores[lane] = best;
            tallies->best.indices[lane] = tile->first + at + first % STRETCH;
        }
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

tile_kernel VARIANT;
void VARIANT(const struct query *query, const struct tile *tile, union tallies *tallies)
{
    (tile->runs ? search_runs : search_rows)(query, tile, tallies);
}
