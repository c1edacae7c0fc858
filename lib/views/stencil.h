/* A strided view that a kernel reads whole, gaps and all, as the plain array that it spans: runs of
 * one length at one pitch, such as a crop of an image or one of its channels. Memory moves most of
 * a short gap anyway, and blanking it is far cheaper than closing it. */
#ifndef ANYN_VIEWS_STENCIL_H
#define ANYN_VIEWS_STENCIL_H

#include "core/dtype.h"
#include "views/divisor.h"

/* All zeros means a plain array. Lengths are in bytes. */
struct stencil {
    uint32_t pitch, run;
    struct divisor by_pitch;
    /* Of the first 16 bytes, a hexadecimal digit for each: f within a run, and else 0. */
    uint64_t pattern;
};

/* A wider type's stencil is also a lattice, so kernels that take both are spared the code. */
SHARED bool reads_stencils(anyn_dtype dtype)
{
    return size_of(dtype) < 4;
}

/* How far into its pitch a byte of the span is. */
SHARED uint32_t stencil_phase(struct stencil stencil, uint32_t offset)
{
    return offset - divide_by(stencil.by_pitch, offset) * stencil.pitch;
}

SHARED uint64_t shift_digits(uint64_t digits, uint32_t places)
{
#ifdef __CUDACC__
    asm("shl.b64 %0, %0, %1;" : "+l"(digits) : "r"(4 * places));
    return digits;
#else
    return places < 16 ? digits << 4 * places : 0;
#endif
}

/* The pattern of the 16 bytes at this phase: the rest of one run, and then those that follow. */
SHARED uint64_t stencil_pattern(struct stencil stencil, uint32_t phase)
{
    int32_t rest = (int32_t)(stencil.run - phase);
    return ~shift_digits(UINT64_MAX, rest > 0 ? rest : 0) |
           shift_digits(stencil.pattern, stencil.pitch - phase);
}

struct view;

/* Of a view with merged axes. Returns false if it is no stencil, or its gaps are too wide to pay.
 */
bool stencil_of(struct stencil *stencil, const struct view *view);

/* The elements, of `size` bytes, that `count` of the view's span. */
uint64_t stencil_span(struct stencil stencil, unsigned size, uint64_t count);

/* The view's elements among the first `span` that it spans, which do not end in a gap. */
uint64_t stencil_count(struct stencil stencil, unsigned size, uint64_t span);

#endif
