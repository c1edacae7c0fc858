/* The best element of each lane of a tile, for one size of element. */
#include "axes/cpu_tile.h"
#include "axes/score.h"

tile_kernel VARIANT;
void VARIANT(const struct query *query, const struct tile *tile, union tally *tallies)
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
