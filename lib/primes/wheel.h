/* The sieve's layout. Of every 30 numbers, a turn of the wheel, only 8 have no factor 2, 3 or 5:
 * its spokes, 1, 7, 11, 13, 17, 19, 23 and 29. So a byte holds a turn, and a 32-bit word holds four
 * with the first in its low byte. A set bit is a number that may yet be prime. */
#ifndef ANYN_PRIMES_WHEEL_H
#define ANYN_PRIMES_WHEEL_H

#include "core/shared.h"

enum { TURN = 30, SPOKES = 8, WORD_NUMBERS = 4 * TURN, FIRST_WHEEL_PRIME = 7 };

/* The most words that bit_of can count through: 32 MiB. */
enum { MAX_WINDOW_WORDS = 8 << 20 };

/* By fewer than 32 bits. */
SHARED uint32_t rotate_right(uint32_t word, uint32_t bits)
{
#ifdef __CUDACC__
    return __funnelshift_r(word, word, bits);
#else
    return word >> bits | word << 1 << (31 - bits); /* gcc vectorises no rotation that it sees */
#endif
}

/* Each hexadecimal digit is half of a spoke, rounded down. */
SHARED uint32_t number_of_spoke(uint32_t spoke)
{
    return (0xeb986530 >> 4 * spoke & 15) * 2 + 1;
}

/* Bits and numbers count from the start of any turn. */
SHARED uint32_t number_of(uint32_t bit)
{
    return bit / SPOKES * TURN + number_of_spoke(bit % SPOKES);
}

/* Each spoke happens to lie in its own eighth of the turn, so this is just number * 8 / 30. */
SHARED uint32_t bit_of(uint32_t number)
{
    return (uint32_t)((uint64_t)number * 0x88888889 >> 32) / 2;
}

/* The same in one instruction less, for numbers below 2^28. */
SHARED uint32_t near_bit_of(uint32_t number)
{
    return (uint32_t)((uint64_t)number * 0x44444445 >> 32);
}

/* All ones but for the bit's place in its word. */
SHARED uint32_t mask_without(uint32_t bit)
{
#ifdef __CUDACC__
    return __funnelshift_l(~1U, ~1U, bit);
#else
    return ~(1U << bit % 32);
#endif
}

/* The bits of a word that stand for less than `number`, which is at most 120. */
SHARED uint32_t mask_below(uint32_t number)
{
    uint32_t bit = bit_of(number);
    return (uint32_t)(((uint64_t)1 << (bit + (number_of(bit) < number))) - 1);
}

/* Rounded down. */
SHARED uint32_t square_root(uint64_t n)
{
    uint32_t root = 0;
    for (uint32_t bit = 1U << 31; bit != 0; bit /= 2)
        if ((uint64_t)(root + bit) * (root + bit) <= n)
            root += bit;
    return root;
}

/* The numbers from lo to hi, and the whole words that hold them. */
struct stretch {
    uint64_t lo, hi;
};

SHARED uint64_t first_word(struct stretch stretch)
{
    return stretch.lo / WORD_NUMBERS;
}

SHARED uint64_t word_count(struct stretch stretch)
{
    return stretch.hi / WORD_NUMBERS - first_word(stretch) + 1;
}

/* The bits of its first word, and of its last, that are inside it. */
SHARED uint32_t first_word_mask(struct stretch stretch)
{
    return ~mask_below(stretch.lo % WORD_NUMBERS);
}

SHARED uint32_t last_word_mask(struct stretch stretch)
{
    return mask_below(stretch.hi % WORD_NUMBERS + 1);
}

/* What up to `words` words hold, from the stretch's word `from`. */
SHARED struct stretch part_of(struct stretch stretch, uint64_t from, uint64_t words)
{
    uint64_t start = (first_word(stretch) + from) * WORD_NUMBERS;
    struct stretch part = {max_u64(start, stretch.lo),
                           start + min_u64(words * WORD_NUMBERS - 1, stretch.hi - start)};
    return part;
}

#endif
