/* The transforms of transforms.h, by a block of threads that each hold 16 points.
 *
 * A block has 4,096 points, in 2^line_bits lines that are interleaved. That is one long line whose
 * splitting stops so many steps early, so all lengths have the same twiddles and the same three
 * passes of four steps. Before the first, a thread holds every 256th point from its own number;
 * after the last, 16 in a row. */
#ifndef ANYN_FIND_GPU_FFT_CUH
#define ANYN_FIND_GPU_FFT_CUH

#include "find/gpu_kernel.cuh"
#include "find/transform_kernel.h"

enum { PASSES = 3, PASS_STEPS = 4 };

/* ---- Arithmetic ---------------------------------------------------------------------------- */

DEVICE struct point load_point(const struct point *place)
{
    double2 point = __ldg((const double2 *)place);
    return (struct point){point.x, point.y};
}

DEVICE struct point times_conjugate(struct point a, struct point b)
{
    return (struct point){fma(a.re, b.re, a.im * b.im), fma(a.im, b.re, -a.re * b.im)};
}

/* Six operations, not eight, since a - wb is 2a - (a + wb). They are off by under 3.2 e, which is
 * no more than a product and an addition are. */
DEVICE void split(struct point *a, struct point *b, struct point w)
{
    struct point sum = {fma(-w.im, b->im, fma(w.re, b->re, a->re)),
                        fma(w.im, b->re, fma(w.re, b->im, a->im))};
    *b = (struct point){fma(2.0, a->re, -sum.re), fma(2.0, a->im, -sum.im)};
    *a = sum;
}

/* Undoes that, but for a factor of 2. */
DEVICE void join(struct point *a, struct point *b, struct point w)
{
    struct point difference = {a->re - b->re, a->im - b->im};
    *a = (struct point){a->re + b->re, a->im + b->im};
    *b = times_conjugate(difference, w);
}

/* ---- Steps --------------------------------------------------------------------------------- */

/* Between the points that a thread holds in a pass. */
DEVICE unsigned stride_in(unsigned pass)
{
    return TRANSFORM_THREADS >> PASS_STEPS * pass;
}

DEVICE void take_step(struct point points[HELD], const struct twiddles *twiddles, unsigned pass,
                      unsigned step, bool is_forward)
{
    unsigned span = HELD / 2 >> step;
    unsigned node = first_node_of(pass) + threadIdx.x / stride_in(pass);
#pragma unroll
    for (unsigned i = 0; i < HELD; i++) {
        if (i & span)
            continue;
        unsigned descendant = i / (2 * span);
        struct point w = load_point(&twiddles->of[((1 << step) + descendant) / 2][node]);
        if (descendant % 2 != 0)
            w = (struct point){-w.im, w.re};
        if (is_forward)
            split(&points[i], &points[i + span], w);
        else
            join(&points[i], &points[i + span], w);
    }
}

/* ---- Between passes ------------------------------------------------------------------------ */

/* The real parts go through and then the imaginary, so that it fits any card. A gap after every 16
 * keeps each pass's threads out of each other's banks. */
__shared__ double counter[BLOCK_POINTS + BLOCK_POINTS / HELD];

DEVICE double *on_counter(unsigned pass, unsigned i)
{
    unsigned stride = stride_in(pass);
    unsigned first = threadIdx.x / stride * stride * HELD + threadIdx.x % stride;
    return counter + first + first / HELD + (i * stride + i * stride / HELD);
}

/* After the first pass, points stay among 16 threads. */
DEVICE void meet(unsigned from, unsigned to)
{
    if (from == 0 || to == 0)
        __syncthreads();
    else
        __syncwarp();
}

/* A thread writes only the places that it last read, so nothing need come before. */
DEVICE void trade(struct point points[HELD], unsigned from, unsigned to)
{
#pragma unroll
    for (unsigned i = 0; i < HELD; i++)
        *on_counter(from, i) = points[i].re;
    meet(from, to);
#pragma unroll
    for (unsigned i = 0; i < HELD; i++)
        points[i].re = *on_counter(to, i);
    meet(from, to);
#pragma unroll
    for (unsigned i = 0; i < HELD; i++)
        *on_counter(from, i) = points[i].im;
    meet(from, to);
#pragma unroll
    for (unsigned i = 0; i < HELD; i++)
        points[i].im = *on_counter(to, i);
}

/* ---- Transforms ---------------------------------------------------------------------------- */

DEVICE bool has_step(unsigned pass, unsigned step, unsigned line_bits)
{
    return pass + 1 < PASSES || step + line_bits < PASS_STEPS;
}

/* A barrier must come between two of these. */
DEVICE void forward(struct point points[HELD], const struct twiddles *twiddles, unsigned line_bits)
{
#pragma unroll
    for (unsigned pass = 0; pass < PASSES; pass++) {
        if (pass != 0)
            trade(points, pass - 1, pass);
#pragma unroll
        for (unsigned step = 0; step < PASS_STEPS; step++)
            if (has_step(pass, step, line_bits))
                take_step(points, twiddles, pass, step, true);
    }
}

/* Undoes that, but for a factor of a line's length. */
DEVICE void backward(struct point points[HELD], const struct twiddles *twiddles, unsigned line_bits)
{
#pragma unroll
    for (int pass = PASSES - 1; pass >= 0; pass--) {
#pragma unroll
        for (int step = PASS_STEPS - 1; step >= 0; step--)
            if (has_step(pass, step, line_bits))
                take_step(points, twiddles, pass, step, false);
        if (pass != 0)
            trade(points, pass, pass - 1);
    }
}

#endif
