#include "views/stencil.h"

#include "views/words.h"

/* So that a kernel's sums of offsets and pitches stay below DIVISION_LIMIT. */
enum { MOST_SPAN = 1 << 30, MOST_PITCH = 1 << 28 };

/* Gathering moves each run three times, and reads a whole sector for even one byte. */
static bool pays(uint64_t run, uint64_t pitch)
{
    enum { SECTOR_BYTES = 32 };
    return pitch <= 3 * run + SECTOR_BYTES;
}

bool stencil_of(struct stencil *stencil, const struct view *view)
{
    uint64_t run = run_bytes(view);
    int64_t pitch = view->strides[0];
    if (axes_of_runs(view) != 1 || pitch <= (int64_t)run || pitch > MOST_PITCH ||
        pitch % size_of(view->dtype) != 0 || !pays(run, pitch) || view_span(view).bytes > MOST_SPAN)
        return false;
    *stencil = (struct stencil){pitch, run, divisor_of(pitch), 0};
    for (unsigned byte = 0; byte < VECTOR_BYTES; byte++)
        stencil->pattern |= shift_digits(byte % stencil->pitch < run ? 0xf : 0, byte);
    return true;
}

uint64_t stencil_span(struct stencil stencil, unsigned size, uint64_t count)
{
    if (stencil.pitch == 0)
        return count;
    return count + (count * size - 1) / stencil.run * (stencil.pitch - stencil.run) / size;
}

uint64_t stencil_count(struct stencil stencil, unsigned size, uint64_t span)
{
    if (stencil.pitch == 0)
        return span;
    return span - span * size / stencil.pitch * (stencil.pitch - stencil.run) / size;
}
