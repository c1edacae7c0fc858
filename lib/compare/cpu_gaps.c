/* Measures a block of pairs, for one instruction set. */
#include "compare/cpu_loops.h"

/* Scores of plain pairs are below 2^63, but for the steps between f64s of opposite signs, which are
 * left out. Signed comparisons are the ones that every instruction set has. */
SHARED int64_t higher(int64_t best, uint64_t score)
{
    return (int64_t)score > best ? (int64_t)score : best;
}

SHARED void measure(struct block *restrict block, size_t rows, const struct rule rule,
                    bool between_integers)
{
    double limit = plain_limit(&rule);
    uint64_t bitwise = mask_of(rule.flags & ANYN_BITWISE);
    int64_t allowed_steps = (int64_t)min_u64(rule.ulps, INT64_MAX);
    int64_t best_size = 0;
    int64_t best_ratio = 0;
    int64_t best_steps = 0;
    block->unequal = 0;
    block->loose_squares = rows * ROW_PAIRS;
    for (size_t row = 0; row < rows; row++) {
        uint64_t mismatches = 0;
        uint64_t unequal = 0;
        uint64_t others = 0;
        uint64_t unsquarable = 0;
        uint64_t nonfinite = 0;
        for (uint64_t lane = 0; lane < ROW_PAIRS; lane++) {
            size_t i = row * ROW_PAIRS + lane;
            double a = block->a[i];
            double b = block->b[i];
            double size = fabs(a - b);
            uint64_t steps = between_integers ? f64_bits(size + 0x1p52) - f64_bits(0x1p52)
                                              : steps_on(rule.grid, a, b);
            uint64_t differs = mask_of(size != 0);
            uint64_t plain = mask_of(fabs(a) < limit) & mask_of(fabs(b) < limit) &
                             mask_of(size < INFINITY) & mask_of((int64_t)(steps + 1) > 0);
            uint64_t squarable =
                mask_of(size <= LARGEST_SQUARABLE) & mask_of(size >= SMALLEST_SQUARABLE);
            uint64_t bit = lane_bits[lane];
            uint64_t finite = mask_of(fabs(a) < INFINITY) & mask_of(fabs(b) < INFINITY);
            nonfinite |= bit & ~finite;
            others |= bit & finite & ~plain;
            unsquarable |= bit & plain & differs & ~squarable;
            unequal |= bit & plain & (differs | (bitwise & mask_of(f64_bits(a) != f64_bits(b))));
            mismatches |= bit & plain & mask_of((int64_t)steps > allowed_steps) &
                          mask_of(size > allowance(&rule, fabs(b)));

            uint64_t steps_score = (steps + 1) & plain;
            uint64_t size_score = between_integers ? steps_score : (f64_bits(size) + 1) & plain;
            uint64_t ratio_score = (f64_bits(size / fabs(b)) + 1) & plain & mask_of(b != 0);
            double root = f64_from_bits(f64_bits(size) & plain & squarable);
            block->squares[i] = root * root;
            best_size = higher(best_size, block->scores[ABSOLUTE][i] = size_score);
            best_ratio = higher(best_ratio, block->scores[RELATIVE][i] = ratio_score);
            best_steps = higher(best_steps, block->scores[STEPS][i] = steps_score);
        }
        block->mismatches[row] = rule.is_tolerant ? mismatches : unequal;
        block->unequal += __builtin_popcountll(unequal);
        block->nonfinite[row] = nonfinite;
        block->others[row] = others;
        block->unsquarable[row] = unsquarable;
    }
    block->best_scores[ABSOLUTE] = best_size;
    block->best_scores[RELATIVE] = best_ratio;
    block->best_scores[STEPS] = best_steps;
}

gaps_function VARIANT;
void VARIANT(struct block *block, size_t rows, const struct rule *rule)
{
    if (are_integers(rule))
        measure(block, rows, *rule, true);
    else
        measure(block, rows, *rule, false);
}
