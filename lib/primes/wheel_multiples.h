/* Where a prime's multiples fall in a window of the sieve. Nothing is carried from one window to
 * the next, so any thread can sieve any window. That takes a remainder for each prime and window,
 * which f32 reciprocals make as cheap as a few marks.
 *
 * Times the spokes, a prime p makes a wheel of its own, whose turn is p bytes long and has 8 marks.
 * A window's phase is how many bytes into such a turn it starts. */
#ifndef ANYN_PRIMES_WHEEL_MULTIPLES_H
#define ANYN_PRIMES_WHEEL_MULTIPLES_H

#include "primes/primality_trial.h"
#include "primes/wheel.h"

/* The division is a long one, in two steps. With digits of this size each f32 quotient is within 1
 * of the truth, for every window and every prime from ALWAYS_QUICK up. */
enum { PHASE_DIGIT_BITS = 20, ALWAYS_QUICK = 1 << 18 };

/* All of a narrow prime's arithmetic fits signed 32-bit words. */
enum prime_width { NARROW_PRIME, WIDE_PRIME };
enum { FIRST_WIDE = 1 << 28 };

/* The error bounds hold whether or not this is fused, and for a reciprocal that is 1 ulp off. */
SHARED float multiply_add(float a, float b, float c)
{
#ifdef __CUDACC__
    return fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

SHARED float prime_as_f32(enum prime_width width, uint32_t p)
{
#ifndef __CUDACC__
    /* AVX2 converts only signed words. */
    if (width == WIDE_PRIME)
        return (float)(int32_t)(p / 256) * 256 + (float)(int32_t)(p % 256);
#endif
    return width == NARROW_PRIME ? (float)(int32_t)p : (float)p;
}

SHARED float reciprocal(enum prime_width width, uint32_t p)
{
#ifdef __CUDACC__
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(prime_as_f32(width, p)));
    return inverse;
#else
    return 1 / prime_as_f32(width, p);
#endif
}

/* Adding 3 * 2^22 rounds a product to an integer, and leaves that in the sum's low bits. */
SHARED int32_t round_product(float a, float b)
{
    const float shift = 0x3p22F;
    return (int32_t)(f32_bits(multiply_add(a, b, shift)) - f32_bits(shift));
}

/* An integer of up to 53 bits, in the 32-bit words that suit vectors and GPUs. */
struct estimate {
    uint32_t low; /* exact */
    float value;  /* as near as f32 gets, and of the right sign */
};

/* `rough` must be within 2^30. A narrow prime's numbers do without it. */
SHARED struct estimate sharpen(enum prime_width width, uint32_t low, float rough)
{
    struct estimate x = {low, (float)(int32_t)low};
    if (width == WIDE_PRIME)
        x.value = multiply_add((float)round_product(rough - x.value, 0x1p-32F), 0x1p32F, x.value);
    return x;
}

SHARED bool is_negative(enum prime_width width, struct estimate x)
{
    return width == NARROW_PRIME ? (int32_t)x.low < 0 : x.value < 0;
}

SHARED struct estimate add_multiple(enum prime_width width, struct estimate x, int32_t times,
                                    uint32_t p)
{
    return sharpen(width, x.low + times * p,
                   multiply_add((float)times, prime_as_f32(width, p), x.value));
}

/* `byte` modulo p, if has_quick_phase. */
SHARED struct estimate quick_phase(enum prime_width width, uint64_t byte, uint32_t p, float inverse)
{
    int64_t high = (int64_t)(byte >> PHASE_DIGIT_BITS);
    int32_t low = (int32_t)(byte % (1 << PHASE_DIGIT_BITS));
    struct estimate rest = {(uint32_t)high, (float)high};
    rest = add_multiple(width, rest, -round_product(rest.value, inverse), p);
    rest.low = (rest.low << PHASE_DIGIT_BITS) + low;
    rest.value = multiply_add(rest.value, 1 << PHASE_DIGIT_BITS, (float)low);
    rest = add_multiple(width, rest, -round_product(rest.value, inverse), p);
    return add_multiple(width, rest, is_negative(width, rest), p);
}

SHARED bool has_quick_phase(uint64_t byte, uint32_t p)
{
    return p >= ALWAYS_QUICK || p > (uint32_t)(byte >> (2 * PHASE_DIGIT_BITS + 1));
}

/* For a narrow p, prime or not. */
SHARED uint32_t phase_of(uint64_t byte, uint32_t p)
{
    return has_quick_phase(byte, p)
               ? quick_phase(NARROW_PRIME, byte, p, reciprocal(NARROW_PRIME, p)).low
               : (uint32_t)(byte % p);
}

/* A walk visits a prime's multiples on the wheel, in order. */
struct walk {
    uint32_t at; /* the multiple, counted from the window's first word */
    uint32_t stride;
    uint32_t gaps; /* between the spokes, a hexadecimal digit each, with the next one lowest */
};

SHARED struct walk walk_on(struct walk walk)
{
    walk.at += walk.stride * (walk.gaps & 15);
    walk.gaps = rotate_right(walk.gaps, 4);
    return walk;
}

/* The eighth of its turn that the phase is in has one spoke: the first mark is that or the next. No
 * spoke is within 1/15 of its eighth's ends, so a rough eighth will do, and 7.99 keeps it below 8.
 *
 * Two strides of 2^29 leave any window, so a wide walk is cut down to that, and fits 32 bits. */
SHARED struct walk walk_from(enum prime_width width, uint32_t p, struct estimate phase,
                             float inverse)
{
    const uint32_t longest_stride = 1 << 29;
    uint32_t spoke = (uint32_t)(int32_t)(phase.value * inverse * 7.99F);
    uint32_t gaps = rotate_right(0x26424246, 4 * spoke);
    struct estimate at = {-(phase.low * TURN), phase.value * -TURN};
    at = add_multiple(width, at, (int32_t)number_of_spoke(spoke), p);
    uint32_t behind = is_negative(width, at);
    at = add_multiple(width, at, (int32_t)(gaps & 15 * behind), p);
    struct walk walk = {at.low, p, rotate_right(gaps, 4 * behind)};
    if (width == WIDE_PRIME) {
        walk.at = at.value < 2.0F * longest_stride ? at.low : 2 * longest_stride;
        walk.stride = p < longest_stride ? p : longest_stride;
    }
    return walk;
}

/* The walk through a window that starts at `byte`, if has_quick_phase. */
SHARED struct walk quick_walk(enum prime_width width, uint64_t byte, uint32_t p)
{
    float inverse = reciprocal(width, p);
    return walk_from(width, p, quick_phase(width, byte, p, inverse), inverse);
}

/* The same for any narrow prime. */
SHARED struct walk any_walk(uint64_t byte, uint32_t p)
{
    return walk_from(NARROW_PRIME, p, sharpen(NARROW_PRIME, phase_of(byte, p), 0),
                     reciprocal(NARROW_PRIME, p));
}

/* A mark that misses the caches costs so much that it pays to see first whether a pattern makes it
 * anyway. The spokes from 7 to 29 are all prime, and 4 marks in 10 are multiples of one. */
SHARED uint32_t pattern_origin(uint64_t byte)
{
    return (uint32_t)(byte * TURN % (7 * 11 * 13 * 17 * 19 * 23 * 29));
}

/* Tries the first `primes` of those. */
SHARED bool is_in_pattern(uint32_t origin, uint32_t at, int primes)
{
    bool found = false;
    FULLY_UNROLLED
    for (int spoke = 1; spoke <= primes; spoke++)
        found |= is_multiple(origin + at, number_of_spoke(spoke));
    return found;
}

/* Four of a prime's turns are p words long. So its marks make 32 stripes, one for each bit of a
 * word, in which every p-th word has that bit cleared. */
enum { STRIPES = 32 };

/* Any 32p words make a lap, which has 32 marks of each stripe: one in every word modulo 32. */
struct stripe {
    uint32_t word; /* in the window's first lap */
    uint32_t mask;
};

/* The mark of a stripe whose word is, modulo 32, the stripe's own number. */
SHARED struct stripe stripe_of(uint32_t p, uint32_t phase, uint32_t number)
{
    int32_t ahead = (int32_t)(near_bit_of(p * number_of(number)) - SPOKES * phase);
    uint32_t bit = (uint32_t)ahead + (ahead < 0 ? STRIPES * p : 0);
    uint32_t steps = (number - bit / 32) * inverse_mod_2_32(p) % STRIPES;
    struct stripe stripe = {bit / 32 + steps * p, mask_without(bit)};
    return stripe;
}

#endif
