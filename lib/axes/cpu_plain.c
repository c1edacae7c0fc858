/* The first try at the sums of each lane of a tile of floats: see cpu/plain_sums.h. It does all of
 * the lanes or none, and takes no runs. */
#include "axes/cpu_tails.h"
#include "axes/cpu_values.h"
#include "cpu/plain_sums.h"

enum { STEP = FLOAT_STEP };

/* Only halved values have tails. */
struct lane_sums {
    _Alignas(CACHE_LINE) double heads[LANE_ROOM];
    double tails[LANE_ROOM];
};

/* The first two choose the loops. */
struct kind {
    bool is_narrow, is_halved, may_round;
};

SHARED struct halves add_two_rows(struct kind kind, const void *const *rows, size_t at)
{
    return add_halves(halved(kind.is_halved, reals_at(kind.is_narrow, rows[0], at)),
                      halved(kind.is_halved, reals_at(kind.is_narrow, rows[1], at)));
}

SHARED void add_block(struct kind kind, bool is_first, struct lane_sums *sums, struct block block,
                      size_t size)
{
    for (size_t step = 0; step < block.lanes; step += STEP) {
        fetch_step(kind.is_narrow, &block, step * size);
#pragma GCC unroll 8
        for (size_t i = 0; i < STEP; i += REALS) {
            const size_t at = step + i;
            loose_reals *heads = (loose_reals *)(sums->heads + block.lane + at);
            loose_reals *tails = (loose_reals *)(sums->tails + block.lane + at);
            struct halves total = add_halves(add_two_rows(kind, block.rows, at),
                                             add_two_rows(kind, block.rows + 2, at));
            if (!is_first)
                total = add_halves(total, (struct halves){*heads, *tails});
            *heads = total.heads;
            if (kind.is_halved)
                *tails = total.tails;
        }
    }
}

/* Wide data is given up early: the flag is read at each doubling of the rows. */
SHARED bool add_tile(struct kind kind, struct lane_sums *sums, const struct query *query,
                     struct tile tile)
{
    struct walk walk = start_walk(kind.is_narrow, query);
    struct reader reader;
    watch_for_loss();
    for (struct block block;
         next_values(kind.is_narrow, &block, &walk, &reader, query, &tile, NULL);) {
        if (block.row == 0)
            add_block(kind, true, sums, block, walk.size);
        else if (block.lane == 0 && (block.row & (block.row - 1)) == 0 && !lost_nothing(sums))
            return false;
        else
            add_block(kind, false, sums, block, walk.size);
    }
    return kind.may_round || lost_nothing(sums);
}

/* NOLINTBEGIN(clang-analyzer-core.Undefined*): a tile has a first row, which sets every lane */

/* Adding the tail rounds the sum, and even as a zero it turns -0 into 0. */
SHARED void put_sums(struct kind kind, anyn_dtype as, void *restrict answers,
                     const struct lane_sums *sums, size_t lanes)
{
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++) {
        const double sum = sums->heads[lane] + (kind.is_halved ? sums->tails[lane] : 0);
        if (as == ANYN_F64)
            ((double *)answers)[lane] = sum == sum ? sum : f64_from_bits(canonical_nan(as));
        else
            ((float *)answers)[lane] =
                (float)sum == (float)sum ? (float)sum : f32_from_bits((uint32_t)canonical_nan(as));
    }
}

SHARED void add_to_tallies(struct kind kind, bool is_first, union tallies *tallies,
                           const struct lane_sums *sums, size_t lanes)
{
#pragma omp simd
    for (size_t lane = 0; lane < lanes; lane++)
        add_to_tally(
            is_first, &tallies->real.sums, lane,
            (struct estimate){sums->heads[lane] + 0, kind.is_halved ? sums->tails[lane] : 0, 0});
}

/* NOLINTEND(clang-analyzer-core.Undefined*) */

SHARED size_t take_tile(struct kind kind, const struct query *query, struct tile tile,
                        union tallies *tallies, void *answers)
{
    struct lane_sums sums;
    if (!add_tile(kind, &sums, query, tile))
        return 0;
    if (answers && kind.is_narrow && query->out_dtype == ANYN_F32)
        put_sums(kind, ANYN_F32, answers, &sums, tile.lanes);
    else if (answers)
        put_sums(kind, ANYN_F64, answers, &sums, tile.lanes);
    else if (tile.first == 0)
        add_to_tallies(kind, true, tallies, &sums, tile.lanes);
    else
        add_to_tallies(kind, false, tallies, &sums, tile.lanes);
    return tile.lanes;
}

/* One addition is rounded rightly, even by way of an f64 to an f32. So two rows need no proof. */
tile_kernel VARIANT;
size_t VARIANT(const struct query *query, const struct tile *tile, union tallies *tallies,
               void *answers)
{
    const bool may_round = answers && tile->rows <= 2;
    if (has_narrow_values(query->dtype))
        return take_tile((struct kind){true, false, may_round}, query, *tile, tallies, answers);
    if (may_round)
        return take_tile((struct kind){false, false, true}, query, *tile, NULL, answers);
    return take_tile((struct kind){false, true, false}, query, *tile, tallies, answers);
}
