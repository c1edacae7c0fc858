/* The quick way through a block of one type. It only has to find that the block holds no NaN, no
 * infinity and no new largest error, which nearly every block does not; so it keeps no scores, and
 * works at the elements' own width where it can. */
#ifndef ANYN_COMPARE_CPU_SCREEN_H
#define ANYN_COMPARE_CPU_SCREEN_H

#include "compare/cpu_loops.h"
#include "cpu/element.h"

/* For 64 bits, only signed comparisons are quick. */
SHARED element larger(element a, element b)
{
    return (DTYPE_BYTES == 8 ? (int64_t)a > (int64_t)b : a > b) ? a : b;
}

/* steps_within, kept narrow. */
SHARED element steps_of(element a, element b)
{
    element magnitude = (element)value_bits(DTYPE);
    element bias = DTYPE_BYTES == 8 ? (element)sign_bit(DTYPE) : 0;
    element x = is_float(DTYPE) ? a & magnitude : (element)key_of(DTYPE, a) ^ bias;
    element y = is_float(DTYPE) ? b & magnitude : (element)key_of(DTYPE, b) ^ bias;
    element high = larger(x, y);
    element low = x ^ y ^ high;
    element opposite = -(element)((element)((a ^ b) & ~magnitude) >> (8 * DTYPE_BYTES - 1));
    return high - low + 2 * (low & opposite);
}

/* Gathers a row of bytes that are 0 or 1 into bits. */
SHARED uint64_t marks_of(const uint8_t *flags)
{
    uint64_t marks = 0;
    for (int word = 0; word < ROW_PAIRS / 8; word++)
        marks |= element_at(ANYN_U64, flags, word) * 0x0102040810204080 >> 56 << 8 * word;
    return marks;
}

/* Marks the pairs that are unequal, and those more than the rule's ulps apart. */
static bool screen_steps(struct block *restrict block, const loose_element *a,
                         const loose_element *b, const struct rule *rule, uint64_t most_steps)
{
    element allowed = (element)min_u64(rule->ulps, all_bits(DTYPE));
    element bitwise = is_float(DTYPE) && (rule->flags & ANYN_BITWISE) ? (element)UINT64_MAX : 0;
    /* size_between needs integers this close. */
    uint64_t limit =
        is_float(DTYPE) || DTYPE_BYTES < 8 ? all_bits(DTYPE) : (uint64_t)PLAIN_INTEGER_LIMIT;
    element most = (element)min_u64(most_steps, limit);
    element news = 0;
    uint8_t is_beyond[BLOCK_PAIRS];
    uint16_t unequal = 0;
    for (size_t i = 0; i < BLOCK_PAIRS; i++) {
        element steps = steps_of(a[i], b[i]);
        element apart = steps | ((a[i] ^ b[i]) & bitwise);
        news |= -(element)(steps > most) |
                (element)(nonfinite_signs(DTYPE, a[i]) | nonfinite_signs(DTYPE, b[i]));
        unequal += apart != 0;
        is_beyond[i] = apart > allowed;
    }
    for (size_t row = 0; row < BLOCK_ROWS; row++)
        block->mismatches[row] = marks_of(is_beyond + row * ROW_PAIRS);
    block->unequal = unequal;
    return news == 0;
}

SHARED double size_between(element a, element b)
{
    if (is_float(DTYPE))
        return fabs(real_of_element(DTYPE, a) - real_of_element(DTYPE, b));
    return f64_from_bits(f64_bits(0x1p52) | steps_of(a, b)) - 0x1p52;
}

/* Added to a power of two above them all, the squares become integers that count its ulps. As a
 * rule that rounds none of them. */
static bool screen_reals(struct block *restrict block, const loose_element *a,
                         const loose_element *b, struct gap widest, struct gap steepest)
{
    double most_ratio = steepest.reference != 0 ? steepest.size / steepest.reference : -1;
    double most_size = widest.size < LARGEST_SQUARABLE ? widest.size : LARGEST_SQUARABLE;
    double bound = most_size > SMALLEST_SQUARABLE ? most_size : SMALLEST_SQUARABLE;
    double base = 2 * f64_from_bits(f64_bits(bound * bound) & lowest_nonfinite(ANYN_F64));
    uint64_t news = 0;
    uint64_t rounded = 0;
    uint64_t units = 0;
    for (size_t i = 0; i < BLOCK_PAIRS; i++) {
        double size = size_between(a[i], b[i]);
        double reference = fabs(real_of_element(DTYPE, b[i]));
        /* This is NaN, and so no news, for a reference of zero. */
        double ratio =
            f64_from_bits(f64_bits(size / reference) | mask_of(f64_bits(reference) == 0));
        news |= mask_of(ratio > most_ratio) | mask_of(size > most_size);
        if (DTYPE == ANYN_F64)
            news |= mask_of(size < SMALLEST_SQUARABLE) & mask_of(size != 0);
        double square = block->squares[i] = size * size;
        units += f64_bits(base + square);
        rounded |= f64_bits(base + square - base) ^ f64_bits(square);
    }
    block->loose_squares = rounded != 0 ? BLOCK_PAIRS : 0;
    block->sum = rounded != 0 ? 0 : (int64_t)(units - BLOCK_PAIRS * f64_bits(base));
    block->sum_position = position_of(ANYN_F64, f64_bits(base), SQUARE_ORIGIN);
    return news == 0;
}

/* Small integers multiply exactly, so quotients compare as cross products. */
static bool screen_small_integers(struct block *restrict block, const loose_element *a,
                                  const loose_element *b, struct gap steepest)
{
#if DTYPE_BYTES == 1
    typedef uint16_t product;
    uint32_t squares = 0;
#else
    typedef uint32_t product;
    uint64_t squares = 0;
#endif
    element best_size = (element)steepest.size;
    element best_reference = (element)steepest.reference;
    product news = 0;
    element references = 0;
    for (size_t i = 0; i < BLOCK_PAIRS; i++) {
        element size = steps_of(a[i], b[i]);
        element reference = steps_of(0, b[i]);
        element counted = reference != 0 ? size : 0;
        news |= (product)((uint32_t)counted * best_reference) >
                (product)((uint32_t)reference * best_size);
        references |= reference;
        squares += (product)((uint32_t)size * size);
    }
    block->sum = (int64_t)squares;
    return best_reference != 0 ? news == 0 : references == 0;
}

static void excuse_allowed(struct block *restrict block, const loose_element *a,
                           const loose_element *b, const struct rule rule)
{
    for (size_t row = 0; row < BLOCK_ROWS; row++, a += ROW_PAIRS, b += ROW_PAIRS) {
        uint64_t marks = 0;
        for (size_t i = 0; i < ROW_PAIRS; i++)
            marks |= lane_bits[i] & mask_of(size_between(a[i], b[i]) >
                                            allowance(&rule, fabs(real_of_element(DTYPE, b[i]))));
        block->mismatches[row] &= marks;
    }
}

static bool screen(struct block *block, const char *a, const char *b, const struct rule *rule,
                   const struct gap *worst)
{
    const loose_element *x = (const loose_element *)a;
    const loose_element *y = (const loose_element *)b;
    if (!screen_steps(block, x, y, rule, (uint64_t)worst[STEPS].steps))
        return false;
    block->loose_squares = 0;
    block->sum = 0;
    block->sum_position = SQUARE_ORIGIN;
    if (block->unequal == 0 && worst[RELATIVE].reference != 0)
        return true;
    if (is_float(DTYPE) || DTYPE_BYTES > 2
            ? !screen_reals(block, x, y, worst[ABSOLUTE], worst[RELATIVE])
            : !screen_small_integers(block, x, y, worst[RELATIVE]))
        return false;
    if (rule->rtol != 0 || rule->atol != 0)
        excuse_allowed(block, x, y, *rule);
    return true;
}

#endif
