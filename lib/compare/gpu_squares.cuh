/* Adds the squares of a group of differences to the abacus, in as few pieces as are exact. */
#ifndef ANYN_COMPARE_GPU_SQUARES_CUH
#define ANYN_COMPARE_GPU_SQUARES_CUH

#include "compare/gpu_pairs.cuh"
#include "cuda/abacus.cuh"

/* Only f64 has values so small or large that squares and products could leave its range. */
enum { HAS_WIDE_RANGE = DTYPE == ANYN_F64 };

/* The abacus has only the limbs that the types can reach. Half a warp keeps f64's small. */
enum {
    FIRST_LIMB = HAS_WIDE_RANGE ? 0 : 58,
    LIMBS = HAS_WIDE_RANGE ? SQUARE_LIMBS : 24,
    COLUMNS = HAS_WIDE_RANGE ? WARP_THREADS / 2 : WARP_THREADS
};

/* The bits from the top of the largest difference down to the bottom of the smallest. */
DEVICE int difference_span(void)
{
    return magnitude_limit(DTYPE) + exponent_offset(DTYPE);
}

/* Whether every difference fits an f64's high word, and so a share's squares one f64. */
DEVICE bool has_short_sizes(void)
{
    return difference_span() <= F64_PRECISION - 32;
}

/* Values are summed twice, rounding up and down: if the two agree, nothing was rounded. */
struct bracket {
    double above, below;
};

DEVICE struct bracket bracket_add(struct bracket bracket, double value)
{
    struct bracket wider = {__dadd_ru(bracket.above, value), __dadd_rd(bracket.below, value)};
    return wider;
}

DEVICE bool is_exact(struct bracket bracket)
{
    return __all_sync(ALL_LANES, bracket.above == bracket.below);
}

DEVICE bool two_parts_always_serve(void)
{
    return 2 * difference_span() + 10 <= 2 * F64_PRECISION;
}

/* For squares whose sum, which is at most `bound`, needs two f64s. Added to the bound, each leaves
 * an exact remainder. Returns false if the sum needs more. */
DEVICE bool add_in_two_parts(struct abacus abacus, const double *squares, double bound)
{
    struct bracket remainders = {};
    double high = bound;
#pragma unroll
    for (int i = 0; i < GROUP_PAIRS; i++) {
        double before = high;
        high = __dadd_rd(high, squares[i]);
        remainders = bracket_add(remainders, squares[i] - (high - before));
    }
    if (!two_parts_always_serve() && !is_exact(remainders))
        return false;
    abacus_add(abacus, high - bound, F64_PRECISION);
    abacus_add(abacus, remainders.above, F64_PRECISION);
    return true;
}

DEVICE void add_each(struct abacus abacus, const double *squares, int precision)
{
#pragma unroll
    for (int i = 0; i < GROUP_PAIRS; i++)
        abacus_add(abacus, squares[i], precision);
}

/* Errors of a few steps have squares with few bits, however wide-ranged the values are. The other
 * types have the time to spare. */
DEVICE bool are_short(const double *squares)
{
    uint32_t low_words = 0;
#pragma unroll
    for (int i = 0; i < GROUP_PAIRS; i++)
        low_words |= __double2loint(squares[i]);
    return (DTYPE == ANYN_BF16 || DTYPE == ANYN_F32) && __all_sync(ALL_LANES, low_words == 0);
}

DEVICE void add_squares(struct abacus abacus, const double *squares, struct bracket sum)
{
    if (is_exact(sum))
        abacus_add(abacus, sum.above, F64_PRECISION);
    else if (are_short(squares))
        add_each(abacus, squares, F64_PRECISION - 32);
    else if (!add_in_two_parts(abacus, squares, sum.above))
        add_each(abacus, squares, F64_PRECISION);
}

/* For any difference. */
DEVICE void add_square_of(struct abacus abacus, double size)
{
    struct square square = {size * size, 0};
    if (HAS_WIDE_RANGE)
        square = square_of(size);
    abacus.column += square.exponent / DIGIT_BITS * abacus.columns;
    if (size != 0 && size != INFINITY)
        abacus_add(abacus, square.value, F64_PRECISION);
}

/* So that no cell can overflow, whatever the lanes add. */
DEVICE unsigned tiles_between_carries(void)
{
    int most_additions = has_short_sizes()          ? 1
                         : two_parts_always_serve() ? 2 * SHARE_PAIRS / GROUP_PAIRS
                                                    : SHARE_PAIRS;
    return (1 << 30) / (COMPARE_THREADS / COLUMNS * most_additions << LEADING_DIGIT_BITS);
}

/* abacus_carry, unrolled. If these atomics were in a loop, ptxas would doubt that a warp stays
 * together, and guard each of the kernel's votes. */
DEVICE void carry_squares(struct abacus abacus)
{
    const int cells = (2 * LIMBS - 1) * COLUMNS;
#pragma unroll
    for (int first = 0; first < cells; first += COMPARE_THREADS)
        if (first + threadIdx.x < cells)
            abacus_carry_cell(abacus, first + threadIdx.x);
}

#endif
