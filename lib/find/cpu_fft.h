/* The transforms of transforms.h, for as many independent lines as a vector has lanes. */
#ifndef ANYN_FIND_CPU_FFT_H
#define ANYN_FIND_CPU_FFT_H

#include "cpu/vector.h"
#include "find/cpu_correlation.h"

enum { LANES = VECTOR_BYTES / sizeof(double) };

typedef double reals __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef uint64_t integers __attribute__((vector_size(VECTOR_BYTES), may_alias));

struct points {
    reals re, im;
};

/* ---- Arithmetic ---------------------------------------------------------------------------- */

SHARED struct points plus(struct points a, struct points b)
{
    return (struct points){a.re + b.re, a.im + b.im};
}

SHARED struct points minus(struct points a, struct points b)
{
    return (struct points){a.re - b.re, a.im - b.im};
}

SHARED struct points times_i(struct points a)
{
    return (struct points){-a.im, a.re};
}

SHARED struct points times(struct points a, struct points b)
{
    return (struct points){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

SHARED struct points times_conjugate(struct points a, struct points b)
{
    return (struct points){a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im};
}

SHARED struct points in_every_lane(const double root[2])
{
    return (struct points){root[0] - (reals){0}, root[1] - (reals){0}};
}

/* ---- Transposing --------------------------------------------------------------------------- */

/* NOLINTBEGIN(bugprone-macro-parentheses): lists of indices */
#if VECTOR_BYTES == 64
#define EVEN_LANES 0, 8, 2, 10, 4, 12, 6, 14
#define ODD_LANES 1, 9, 3, 11, 5, 13, 7, 15
#define EVEN_PAIRS 0, 1, 4, 5, 8, 9, 12, 13
#define ODD_PAIRS 2, 3, 6, 7, 10, 11, 14, 15
#elif VECTOR_BYTES == 32
#define EVEN_LANES 0, 4, 2, 6
#define ODD_LANES 1, 5, 3, 7
#define EVEN_PAIRS 0, 1, 4, 5
#define ODD_PAIRS 2, 3, 6, 7
#else
#define EVEN_LANES 0, 2
#define ODD_LANES 1, 3
#define EVEN_PAIRS EVEN_LANES
#define ODD_PAIRS ODD_LANES
#endif
#ifdef __clang__
#define SHUFFLE __builtin_shufflevector
#else
#define SHUFFLE(a, b, lanes) __builtin_shuffle(a, b, (integers){lanes})
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* Turns a square of LANES vectors over. The strides are in vectors. */
SHARED void transpose(reals *to, size_t to_stride, const reals *from, size_t from_stride)
{
    reals rows[LANES];
#pragma GCC unroll 8
    for (size_t i = 0; i < LANES; i += 2) {
        reals a = from[i * from_stride];
        reals b = from[(i + 1) * from_stride];
        rows[i] = SHUFFLE(a, b, EVEN_LANES);
        rows[i + 1] = SHUFFLE(a, b, ODD_LANES);
    }
#pragma GCC unroll 2
    for (size_t apart = 2; apart < LANES; apart *= 2) {
#pragma GCC unroll 8
        for (size_t i = 0; i < LANES; i++) {
            if (i & apart)
                continue;
            reals a = rows[i];
            rows[i] = SHUFFLE(a, rows[i + apart], EVEN_PAIRS);
            rows[i + apart] = SHUFFLE(a, rows[i + apart], ODD_PAIRS);
        }
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < LANES; i++)
        to[i * to_stride] = rows[i];
}

/* ---- Transforms ---------------------------------------------------------------------------- */

/* Two steps for each of `count` nodes of `length` points that lie side by side. */
SHARED void split_nodes(struct points *line, size_t length, size_t count,
                        const struct twiddles *nodes)
{
    size_t quarter = length / 4;
    for (size_t node = 0; node < count; node++, line += length) {
        struct points w1 = in_every_lane(nodes[node].powers[0]);
        struct points w2 = in_every_lane(nodes[node].powers[1]);
        struct points w3 = in_every_lane(nodes[node].powers[2]);
        for (struct points *at = line; at < line + quarter; at++) {
            struct points b = times(at[quarter], w1);
            struct points c = times(at[2 * quarter], w2);
            struct points d = times(at[3 * quarter], w3);
            struct points sum = plus(at[0], c);
            struct points difference = minus(at[0], c);
            at[0] = plus(sum, plus(b, d));
            at[quarter] = minus(sum, plus(b, d));
            at[2 * quarter] = plus(difference, times_i(minus(b, d)));
            at[3 * quarter] = minus(difference, times_i(minus(b, d)));
        }
    }
}

/* Undoes that, but for a factor of 4. */
SHARED void join_nodes(struct points *line, size_t length, size_t count,
                       const struct twiddles *nodes)
{
    size_t quarter = length / 4;
    for (size_t node = 0; node < count; node++, line += length) {
        struct points w1 = in_every_lane(nodes[node].powers[0]);
        struct points w2 = in_every_lane(nodes[node].powers[1]);
        struct points w3 = in_every_lane(nodes[node].powers[2]);
        for (struct points *at = line; at < line + quarter; at++) {
            struct points sum = plus(at[0], at[quarter]);
            struct points odd_sum = minus(at[0], at[quarter]);
            struct points difference = plus(at[2 * quarter], at[3 * quarter]);
            struct points odd_difference = times_i(minus(at[3 * quarter], at[2 * quarter]));
            at[0] = plus(sum, difference);
            at[quarter] = times_conjugate(plus(odd_sum, odd_difference), w1);
            at[2 * quarter] = times_conjugate(minus(sum, difference), w2);
            at[3 * quarter] = times_conjugate(minus(odd_sum, odd_difference), w3);
        }
    }
}

/* A node of this many points or fewer stays in the first-level cache through all its passes. */
enum { CACHED_POINTS = (16 << 10) / sizeof(struct points) };

static void forward(struct points *line, size_t length, size_t node, const struct twiddles *tree)
{
    if (trailing_zeros(length) % 2 != 0) {
        struct points w = in_every_lane(tree[node].powers[1]);
        for (struct points *low = line, *high = line + length / 2; high < line + length;
             low++, high++) {
            struct points turned = times(*high, w);
            *high = minus(*low, turned);
            *low = plus(*low, turned);
        }
        for (size_t half = 0; half < 2; half++)
            forward(line + half * length / 2, length / 2, 2 * node + half, tree);
    } else if (length > CACHED_POINTS) {
        split_nodes(line, length, 1, tree + node);
        for (size_t quarter = 0; quarter < 4; quarter++)
            forward(line + quarter * length / 4, length / 4, 4 * node + quarter, tree);
    } else {
        size_t count = 1;
        for (; length > 4; length /= 4, count *= 4)
            split_nodes(line, length, count, tree + node * count);
        split_nodes(line, 4, count, tree + node * count);
    }
}

/* Undoes that, but for a factor of `length`. */
static void backward(struct points *line, size_t length, size_t node, const struct twiddles *tree)
{
    if (trailing_zeros(length) % 2 != 0) {
        for (size_t half = 0; half < 2; half++)
            backward(line + half * length / 2, length / 2, 2 * node + half, tree);
        struct points w = in_every_lane(tree[node].powers[1]);
        for (struct points *low = line, *high = line + length / 2; high < line + length;
             low++, high++) {
            struct points difference = minus(*low, *high);
            *low = plus(*low, *high);
            *high = times_conjugate(difference, w);
        }
    } else if (length > CACHED_POINTS) {
        for (size_t quarter = 0; quarter < 4; quarter++)
            backward(line + quarter * length / 4, length / 4, 4 * node + quarter, tree);
        join_nodes(line, length, 1, tree + node);
    } else {
        join_nodes(line, 4, length / 4, tree + node * length / 4);
        for (size_t count = length / 16; count != 0; count /= 4)
            join_nodes(line, length / count, count, tree + node * count);
    }
}

#endif
