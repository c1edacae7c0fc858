/* The best element of each lane of a tile, for one size of element. */
#include "axes/cpu_tile.h"
#include "axes/score.h"

static void search_runs(const struct query *query, const struct tile *tile, union tally *tallies)
{
    const struct scoring scoring = query->scoring;
    const size_t length = tile->rows;
    _Alignas(CACHE_LINE) element scores[TILE_LANES];
    for (size_t lane = 0; lane < tile->lanes; lane++) {
        const loose_element *run = (const void *)fetch_run(tile, lane, DTYPE_BYTES);
        element best = 0;
        for (size_t i = 0; i < length; i++) {
            element score = score_of(&scoring, run[i]);
            scores[i] = score;
            best = score > best ? score : best;
        }
        int first = query->figure & NEEDS_INDEX ? TILE_LANES : 0;
        const int searched = first ? (int)length : 0;
        for (int i = 0; i < searched; i++) {
            int place = i | (scores[i] == best ? 0 : TILE_LANES);
            first = place < first ? place : first;
        }
        tallies[lane].best.score = best;
        tallies[lane].best.index = first;
    }
}

static void search_rows(const struct query *query, const struct tile *tile, union tally *tallies)
{
    const struct scoring scoring = query->scoring;
    const size_t lanes = tile->lanes;
    _Alignas(CACHE_LINE) element scores[TILE_LANES];
    _Alignas(CACHE_LINE) element rows[TILE_LANES];
    memset(scores, 0, lanes * sizeof(element));
    memset(rows, 0, lanes * sizeof(element));
    for (element row = 0; row < tile->rows; row++) {
        const loose_element *elements = (const void *)fetch_tile_row(tile, row, DTYPE_BYTES);
#pragma omp simd
        for (size_t lane = 0; lane < lanes; lane++) {
            element score = score_of(&scoring, elements[lane]);
            element better = score > scores[lane] ? (element)-1 : 0;
            rows[lane] ^= (rows[lane] ^ row) & better;
            scores[lane] ^= (scores[lane] ^ score) & better;
        }
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        tallies[lane].best.score = scores[lane];
        tallies[lane].best.index = rows[lane];
    }
}

tile_kernel VARIANT;
void VARIANT(const struct query *query, const struct tile *tile, union tally *tallies)
{
    (tile->runs ? search_runs : search_rows)(query, tile, tallies);
}
