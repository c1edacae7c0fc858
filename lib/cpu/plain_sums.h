/* Plain sums that the processor vouches for. An f64 has room to add floats of half its precision
 * exactly, unless some are 2^27 times smaller than the sum; and an addition that does round raises
 * a flag. So these loops check nothing. They go between watch_for_loss and lost_nothing.
 *
 * An f64 is added as two such halves. A quiet NaN raises no flag, and gives a NaN; an infinity
 * raises one if it is halved. This file is for those that are built once per instruction set. */
#ifndef ANYN_CPU_PLAIN_SUMS_H
#define ANYN_CPU_PLAIN_SUMS_H

#include "core/shared.h"
#include "cpu/float_mode.h"
#include "cpu/prefetch.h"
#include "cpu/vector.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

typedef double reals __attribute__((vector_size(VECTOR_BYTES)));
typedef reals loose_reals __attribute__((aligned(1), may_alias));
typedef uint64_t real_bits __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
enum { REALS = VECTOR_BYTES / sizeof(double) };

/* From element `at` on, of f32 or else f64. gcc would load twice as many f32 and then part them,
 * which takes Zen half as long again. */
SHARED reals reals_at(bool is_narrow, const void *values, size_t at)
{
    if (!is_narrow)
        return *(const loose_reals *)((const char *)values + at * sizeof(double));
    const void *floats = (const char *)values + at * sizeof(float);
#if VECTOR_BYTES == 64
    return _mm512_cvtps_pd(_mm256_loadu_ps(floats));
#elif VECTOR_BYTES == 32
    return _mm256_cvtps_pd(_mm_loadu_ps(floats));
#elif defined(__SSE2__)
    return _mm_cvtps_pd(_mm_castsi128_ps(_mm_loadl_epi64(floats)));
#else
    typedef float pair __attribute__((vector_size(VECTOR_BYTES / 2), aligned(1), may_alias));
    return __builtin_convertvector(*(const pair *)floats, reals);
#endif
}

struct halves {
    reals heads, tails;
};

/* A head has the sign, the exponent and 26 bits; or all, if the values are not halved. */
SHARED struct halves halved(bool is_halved, reals values)
{
#ifdef __AVX__
    __asm__("" : "+v"(values)); /* or gcc loads them twice, perhaps across cache lines */
#endif
    const reals heads = (reals)((real_bits)values & UINT64_MAX << 27);
    return is_halved ? (struct halves){heads, values - heads} : (struct halves){values, {0}};
}

SHARED struct halves add_halves(struct halves a, struct halves b)
{
    return (struct halves){a.heads + b.heads, a.tails + b.tails};
}

/* ---- Dense values -------------------------------------------------------------------------- */

struct plain_total {
    double head, tail;
};

/* Never -0. */
SHARED double total_of_reals(reals values)
{
    double pairs[2] = {0, 0};
#pragma GCC unroll 4
    for (size_t lane = 0; lane < REALS; lane += 2) {
        pairs[0] += values[lane];
        pairs[1] += values[lane + 1];
    }
    return pairs[0] + pairs[1];
}

/* Of a cache line's worth at least, with a hint for each. The last line overlaps the one before,
 * and zeros stand for repeats. The others go in twos, so that fewer additions wait for the last. */
SHARED struct plain_total sum_plainly(bool is_narrow, const void *values, size_t count,
                                      struct hints hints)
{
    enum { MOST = CACHE_LINE / sizeof(float) };
#define EIGHT(word) word, word, word, word, word, word, word, word
    static const uint64_t masks[2 * MOST] = {[MOST] = EIGHT(UINT64_MAX), EIGHT(UINT64_MAX)};
#undef EIGHT
    const size_t step = is_narrow ? MOST : MOST / 2;
    const size_t lines = (count - 1) / step;
    const uint64_t *kept = masks + MOST - -count % step;
    struct halves sums[MOST / REALS];
    give_hint(hints, lines);
    if (lines % 2)
        give_hint(hints, 0);
#pragma GCC unroll 8
    for (size_t i = 0; i < step / REALS; i++) {
        const reals last = reals_at(is_narrow, values, count - step + i * REALS);
        sums[i] = halved(!is_narrow, (reals)((real_bits)last & ((const real_bits *)kept)[i]));
        if (lines % 2)
            sums[i] =
                add_halves(sums[i], halved(!is_narrow, reals_at(is_narrow, values, i * REALS)));
    }
    for (size_t line = lines % 2; line < lines; line += 2) {
        give_hint(hints, line);
        give_hint(hints, line + 1);
#pragma GCC unroll 8
        for (size_t i = 0; i < step / REALS; i++) {
            const reals a = reals_at(is_narrow, values, line * step + i * REALS);
            const reals b = reals_at(is_narrow, values, (line + 1) * step + i * REALS);
            sums[i] = add_halves(sums[i], add_halves(halved(!is_narrow, a), halved(!is_narrow, b)));
        }
    }
#pragma GCC unroll 8
    for (size_t i = 1; i < step / REALS; i++)
        sums[0] = add_halves(sums[0], sums[i]);
    return (struct plain_total){total_of_reals(sums[0].heads),
                                is_narrow ? 0 : total_of_reals(sums[0].tails)};
}

#endif
