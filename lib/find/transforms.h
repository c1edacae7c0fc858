/* What both devices' Fourier transforms share: how they cut a search into blocks, and the proof
 * that their results are exact.
 *
 * A line is a polynomial modulo x^n - w^2, and a step splits it into its remainders modulo
 * x^(n/2) - w and x^(n/2) + w. Those are nodes 2j and 2j + 1 of a tree in which it is node j. All
 * of a node's butterflies have one twiddle w, and nothing is ever put back in order.
 *
 * A row of 2n real values is one line of n complex ones, its halves being their two parts. Modulo
 * x^n - i, that multiplies rows as they would modulo x^2n + 1. What wraps round is never used. */
#ifndef ANYN_FIND_TRANSFORMS_H
#define ANYN_FIND_TRANSFORMS_H

#include "find/rule.h"

/* The nodes for x^n - 1, and for x^n - i. */
enum { COLUMN_ROOT = 0, ROW_ROOT = 2 };

/* A node's twiddle is exp(i pi r), where r is its bits mirrored about the binary point. */
SHARED double half_turns_of(uint32_t node)
{
    double half_turns = 0;
    double worth = 0.5;
    for (; node != 0; node /= 2) {
        half_turns += node % 2 * worth;
        worth /= 2;
    }
    return half_turns;
}

struct axis_plan {
    uint32_t length; /* of a transform, in pixels: a power of two */
    uint32_t piece;  /* of the sample that one takes; the sample may have several */
    uint32_t step;   /* the positions that one gives */
};

/* The sample whole, or else in equal pieces that leave half of a transform to the positions. */
SHARED struct axis_plan axis_of(uint32_t length, uint64_t extent, uint64_t positions, bool is_cut)
{
    uint64_t longest = is_cut ? length + 1 - min_u64(positions, length / 2) : length;
    uint32_t piece = divide_up(extent, divide_up(extent, longest));
    return (struct axis_plan){length, piece, 1 + (uint32_t)min_u64(length - piece, positions - 1)};
}

/* Whether cutting gives another plan. */
SHARED bool can_cut(uint32_t length, uint64_t extent)
{
    return 2 * extent > length;
}

/* Under a mask, a window's squares and values are correlations too: of one sum over each pixel's
 * colours, with a plane that marks the pixels that are scored. */
SHARED unsigned planes_in(enum term term, const anyn_image *image)
{
    return term == PAIRED ? colours_of(image) : 1;
}

/* The image's values are taken in `count` digits of so many bits. */
struct digits {
    int bits, count;
};

/* A correlation of x and y by transforms is off by less than |x| |y| e (3 p d + 7), in Euclidean
 * norms (Percival, Math. Comp. 72, 2003), where e is 2^-53 and the p passes of each transform are
 * each off by d e. The CPU's pass of radix 4 has two additions, a complex product that is within
 * sqrt(5) e and a twiddle that is within 8 e. The GPU's is two steps, each with an addition, such a
 * product and a twiddle that is within 2.9 e. So d is 12.3; and p is at most 12. That is under
 * 2^-44 |x| |y|, so rounding gives the true integer if the products of the norms add up to at most
 * 2^43. No block is so large that it leaves no bit. */
SHARED struct digits exact_digits(enum term term, const anyn_image *image, struct axis_plan across,
                                  struct axis_plan down)
{
    uint64_t white = all_bits(image->dtype);
    uint64_t all_colours = colours_of(image) * white;
    uint64_t in_sample = term == PAIRED ? all_colours : 1;
    uint64_t in_image = term == PAIRED ? white : all_colours * (term == SQUARES ? white : 1);
    uint128 squared =
        (uint128)across.length * down.length * across.piece * down.piece * in_sample * in_sample;
    int squared_bits = squared >> 64 ? 65 + highest_bit(squared >> 64) : 1 + highest_bit(squared);
    int bits = 43 - (squared_bits + 1) / 2;
    return (struct digits){bits, highest_bit(in_image) / bits + 1};
}

#endif
