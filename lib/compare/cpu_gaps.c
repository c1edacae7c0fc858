/* The passes over a block that work on f64s, for one instruction set. */
#include "compare/cpu_loops.h"

enum { LANES = CACHE_LINE / sizeof(double) };

/* Entry i is bit i: a load, where a shift by the lane would not be vectorised. */
#define EIGHT_BITS(from)                                                                           \
    1ULL << (from), 2ULL << (from), 4ULL << (from), 8ULL << (from), 16ULL << (from),               \
        32ULL << (from), 64ULL << (from), 128ULL << (from)
static const uint64_t lane_bits[ROW_PAIRS] = {EIGHT_BITS(0),  EIGHT_BITS(8),  EIGHT_BITS(16),
                                              EIGHT_BITS(24), EIGHT_BITS(32), EIGHT_BITS(40),
                                              EIGHT_BITS(48), EIGHT_BITS(56)};

SHARED double largest_lane(const double *lanes)
{
    double largest = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        largest = larger(largest, lanes[lane]);
    return largest;
}

SHARED bool has_top_bit(const uint64_t *lanes)
{
    uint64_t any = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        any |= lanes[lane];
    return any >> 63;
}

/* ---- Two types ----------------------------------------------------------------------------- */

enum mix { INTEGERS, INTEGER_AND_FLOAT, FLOATS };

/* steps_on, which is half the work on an integer's grid: the exact distance, rounded up. */
SHARED uint64_t steps_between(enum mix mix, struct grid grid, double a, double b)
{
    if (mix == FLOATS)
        return steps_on(grid, a, b);
    const struct split apart = split_sum(a, -b);
    const double size = fabs(apart.near);
    const double rest = f64_from_bits(f64_bits(apart.rest) ^ f64_bits(apart.near) ^ f64_bits(size));
    const double raised = size + 0x1p52;
    return f64_bits(raised) - f64_bits(0x1p52) + (mix != INTEGERS && raised - 0x1p52 - size < rest);
}

SHARED bool measure(struct block *restrict block, const double *a, const double *b,
                    const struct rule *rule, enum mix mix)
{
    const struct grid grid = rule->grid;
    const uint64_t below_limit = f64_bits(plain_limit(rule)) - 1;
    uint64_t most_steps[LANES] = {0};
    uint64_t unequal[LANES] = {0};
    uint64_t tiny[LANES] = {0};
    uint64_t large[LANES] = {0};
    double largest[LANES] = {0};
    for (size_t start = 0; start < block->length; start += LANES) {
        prefetch_element(block->a_ahead, start);
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t i = start + lane;
            double size = block->sizes[i] = fabs(a[i] - b[i]);
            block->references[i] = fabs(b[i]);
            uint64_t steps = block->steps[i] = steps_between(mix, grid, a[i], b[i]);
            most_steps[lane] = max_u64(most_steps[lane], steps);
            unequal[lane] += steps != 0;
            largest[lane] = larger(largest[lane], size);
            tiny[lane] |= mix == INTEGERS ? 0 : tiny_sign(size);
            large[lane] |=
                (below_limit - f64_bits(fabs(a[i]))) | (below_limit - f64_bits(fabs(b[i])));
        }
    }
    block->most_steps = block->unequal = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        block->most_steps = max_u64(block->most_steps, most_steps[lane]);
        block->unequal += unequal[lane];
    }
    block->largest_size = largest_lane(largest);
    block->has_tiny_size = has_top_bit(tiny);
    return !has_top_bit(large);
}

static bool measure_reals(struct block *block, const double *a, const double *b,
                          const struct rule *rule)
{
    return are_integers(rule)        ? measure(block, a, b, rule, INTEGERS)
           : counts_ones(rule->grid) ? measure(block, a, b, rule, INTEGER_AND_FLOAT)
                                     : measure(block, a, b, rule, FLOATS);
}

static void remove_large(uint64_t *marks, double *restrict a, double *restrict b, size_t length,
                         double limit)
{
    for (size_t row = 0; row < length / ROW_PAIRS; row++, a += ROW_PAIRS, b += ROW_PAIRS) {
        uint64_t found = 0;
        for (size_t i = 0; i < ROW_PAIRS; i++) {
            uint64_t large = mask_of(fabs(a[i]) >= limit) | mask_of(fabs(b[i]) >= limit);
            a[i] = f64_from_bits(f64_bits(a[i]) & ~large);
            b[i] = f64_from_bits(f64_bits(b[i]) & ~large);
            found |= lane_bits[i] & large;
        }
        marks[row] = found;
    }
}

/* ---- Tolerances and ratios ----------------------------------------------------------------- */

static void excuse(uint64_t *restrict marks, const struct block *block, const struct rule *rule)
{
    for (size_t row = 0; row < block->length / ROW_PAIRS; row++) {
        const double *sizes = block->sizes + row * ROW_PAIRS;
        const double *references = block->references + row * ROW_PAIRS;
        uint64_t beyond = 0;
        for (size_t i = 0; i < ROW_PAIRS; i++)
            beyond |= lane_bits[i] & mask_of(sizes[i] > allowance(rule, references[i]));
        marks[row] &= beyond;
    }
}

static uint64_t score_ratios(struct block *restrict block)
{
    int64_t best = 0; /* since every instruction set compares with a sign */
    for (size_t i = 0; i < block->length / ROW_PAIRS * ROW_PAIRS; i++) {
        uint64_t has_ratio = mask_of(f64_bits(block->references[i]) != 0);
        /* A subnormal would slow the division, even by zero. */
        double size = f64_from_bits(f64_bits(block->sizes[i]) & has_ratio);
        block->scores[i] = (f64_bits(size / block->references[i]) + 1) & has_ratio;
        best = (int64_t)block->scores[i] > best ? (int64_t)block->scores[i] : best;
    }
    return best;
}

/* Quotients up to half an ulp above `ratio` are rounded to it. */
struct bar {
    double ratio, half_ulp;
};

/* With no score yet, it is one that every ratio clears. */
SHARED struct bar bar_of(uint64_t score)
{
    double binade = f64_from_bits((score - 1) & lowest_nonfinite(ANYN_F64));
    return score == 0 ? (struct bar){-1, 0}
                      : (struct bar){f64_from_bits(score - 1), binade * 0x1p-53};
}

/* Sets the top bit if a size that is squarable or zero has a ratio above the bar. The remainder is
 * exact whenever that is close, and takes a fifth of a division's time. */
SHARED uint64_t clears_sign(struct bar bar, double size, double reference)
{
#if defined(FP_FAST_FMA) || defined(__FMA__)
    double room = fma(bar.half_ulp, reference, fma(bar.ratio, reference, -size));
#else
    double room = bar.ratio - size / reference;
#endif
    return f64_bits(room) & mask_of(f64_bits(reference) != 0);
}

/* ---- Squares ------------------------------------------------------------------------------- */

/* Added to this, anything up to `largest` in magnitude stays in its binade. So the sum's last bits
 * hold a digit: the leading 51 bits of the term, as an integer. */
SHARED double digit_base(double largest)
{
    return 6 * f64_from_bits(f64_bits(largest) & lowest_nonfinite(ANYN_F64));
}

/* Adds each term's digit to `limbs`, leaves the rest in the block, and returns the largest rest.
 * The terms are the squares if there is a bar, against which the ratios are then tried too. */
SHARED double take_digit(int64_t *limbs, struct block *restrict block, double largest,
                         const struct bar *bar, bool *is_cleared)
{
    const struct ahead ahead = block->b_ahead;
    const size_t length = block->length;
    double base = digit_base(largest);
    uint64_t digits[LANES] = {0};
    uint64_t clears[LANES] = {0};
    double rests[LANES] = {0};
    for (size_t start = 0; start < length; start += LANES) {
        prefetch_element(ahead, start);
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t i = start + lane;
            double term = bar ? block->sizes[i] * block->sizes[i] : block->rests[i];
            double rest = block->rests[i] = term - (base + term - base);
            digits[lane] += f64_bits(base + term);
            rests[lane] = larger(rests[lane], fabs(rest));
            if (bar)
                clears[lane] |= clears_sign(*bar, block->sizes[i], block->references[i]);
        }
    }
    uint64_t total = -(length * f64_bits(base));
    for (size_t lane = 0; lane < LANES; lane++)
        total += digits[lane];
    exact_add(limbs, (int64_t)total, position_of(ANYN_F64, f64_bits(base), SQUARE_ORIGIN));
    if (bar)
        *is_cleared = has_top_bit(clears);
    return largest_lane(rests);
}

#define FRACTION (((uint64_t)1 << 52) - 1)

/* Moves those that are not zero to the start of `to`, which may be the same, and counts them. */
SHARED size_t pack_nonzeros(double *to, const double *values, size_t length)
{
    size_t count = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < length; i++) {
        const uint64_t bits = element_at(ANYN_U64, values, i);
        memcpy(to + count, &bits, sizeof bits);
        count += bits != 0;
    }
    return count;
}

/* square_of, with no branch on the size's range: its significand, as an integer, has a square that
 * is rounded alike. Moves `origin` to suit. */
SHARED uint64_t square_of_significand(uint64_t bits, uint64_t *origin)
{
    uint64_t field = bits >> fraction_bits(ANYN_F64);
    double raised = f64_from_bits((bits & FRACTION) | f64_bits(0x1p52));
    double significand = raised - f64_from_bits(f64_bits(0x1p52) & mask_of(field == 0));
    *origin += 2 * (field + (field == 0) - exponent_offset(ANYN_F64));
    return f64_bits(significand * significand);
}

/* Takes the same time whatever the spread. The terms are cut into limbs' worths in vectors, which
 * leaves three additions for each to do by itself. No term is subnormal, and an infinite size adds
 * nothing. */
SHARED void add_singly(int64_t *limbs, struct block *restrict block, bool squared)
{
    size_t count =
        pack_nonzeros(block->rests, squared ? block->sizes : block->rests, block->length);
    for (size_t start = 0; start < count; start += ROW_PAIRS) {
        _Alignas(CACHE_LINE) uint64_t parts[3][ROW_PAIRS];
        _Alignas(CACHE_LINE) uint64_t places[ROW_PAIRS];
        size_t length = min_u64(count - start, ROW_PAIRS);
        for (size_t i = 0; i < ROW_PAIRS; i++) {
            uint64_t value = f64_bits(block->rests[start + i]);
            uint64_t origin = SQUARE_ORIGIN - exponent_offset(ANYN_F64);
            uint64_t bits = squared ? square_of_significand(value, &origin) : value;
            uint64_t position = origin + (bits << 1 >> 53);
            uint64_t significand =
                ((bits & FRACTION) + FRACTION + 1) & mask_of(value != f64_bits(INFINITY));
            uint64_t sign = mask_of((int64_t)bits < 0);
            uint64_t high = significand >> (32 - position % 32);
            parts[0][i] = ((significand << position % 32 & UINT32_MAX) ^ sign) - sign;
            parts[1][i] = ((high & UINT32_MAX) ^ sign) - sign;
            parts[2][i] = (high >> 32 ^ sign) - sign;
            places[i] = position / 32;
        }
        for (size_t i = 0; i < length; i++) {
            volatile int64_t *place =
                limbs + places[i]; /* as a vector, it would overlap the last */
            for (int part = 0; part < 3; part++)
                place[part] += (int64_t)parts[part][i];
        }
    }
}

/* Each digit starts at the largest rest, and so passes over any gap between the squares. */
static bool add_squares(int64_t *limbs, struct block *block, uint64_t best_ratio_score)
{
    enum { MOST_DIGITS = 5 }; /* which take about as long as adding singly */
    if (block->has_tiny_size || block->largest_size > LARGEST_SQUARABLE) {
        add_singly(limbs, block, true);
        return true;
    }
    struct bar bar = bar_of(best_ratio_score);
    bool is_cleared;
    double rest =
        take_digit(limbs, block, block->largest_size * block->largest_size, &bar, &is_cleared);
    const int most = is_worth_a_try(&block->misses) ? MOST_DIGITS : 1;
    for (int digits = 1; digits < most && rest != 0; digits++)
        rest = take_digit(limbs, block, rest, NULL, NULL);
    if (!note_chance(&block->misses, rest == 0))
        add_singly(limbs, block, false);
    return is_cleared;
}

gap_loops_function VARIANT;
const struct gap_loops *VARIANT(void)
{
    static const struct gap_loops loops = {measure_reals, remove_large, excuse, add_squares,
                                           score_ratios};
    return &loops;
}
