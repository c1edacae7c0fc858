/* The centres about which a variance of 8-byte elements is first taken. */
#include "axes/cpu_bundle.h"

/* A line's first element, if its middle and last are so near that its variance would cancel; or
 * else zero, from which every deviation is exact. Those of integers are as exact from either. */
SHARED uint64_t centre_of(bool is_f64, const char *line, int64_t middle, int64_t last)
{
    const uint64_t bits = element_at(ANYN_U64, line, 0);
    const double first = f64_from_bits(bits);
    const double apart = fabs(f64_from_bits(element_at(ANYN_U64, line + middle, 0)) - first) +
                         fabs(f64_from_bits(element_at(ANYN_U64, line + last, 0)) - first);
    /* A branch would often be wrong. */
    return is_f64 ? bits & -(uint64_t)(apart < fabs(first) * 0x1p-11) : bits;
}

SHARED void choose_each(bool is_f64, const struct bundle *bundle, uint64_t *centres, size_t first)
{
    const struct lines *lines = bundle->lines;
    const int64_t middle = locate_position(lines, lines->positions / 2);
    const int64_t last = locate_position(lines, lines->positions - 1);
    const size_t count = bundle->count;
    if (bundle->adjacent) {
        const char *row = lines->data + bundle->offsets[0];
#pragma omp simd
        for (size_t lane = first; lane < count; lane++)
            centres[lane] = centre_of(is_f64, row + lane * sizeof(double), middle, last);
    } else {
        for (size_t lane = first; lane < count; lane++)
            centres[lane] = centre_of(is_f64, lines->data + bundle->offsets[lane], middle, last);
    }
}

centre_kernel VARIANT;
void VARIANT(const struct bundle *bundle, struct open_tallies *open, size_t lanes)
{
    uint64_t *centres = open->tallies.real.centres;
    if (bundle->lines->query.dtype == ANYN_F64)
        choose_each(true, bundle, centres, open->lanes);
    else
        choose_each(false, bundle, centres, open->lanes);
    for (size_t lane = max_u64(open->lanes, bundle->count); lane < padded_lanes(lanes, FLOAT_STEP);
         lane++)
        centres[lane] = centres[lane - bundle->count];
}
