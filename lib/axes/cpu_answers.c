/* From tallies to the output. */
#include "axes/cpu_tile.h"

/* Functions of their own, since a simd loop would give each struct in its body an array. */
SHARED void find_variance(struct estimates *squares, const struct estimates *sums, size_t line,
                          double values, double ddof)
{
    set_lane_estimate(
        squares, line,
        variance_of(lane_estimate(sums, line), lane_estimate(squares, line), values, ddof));
}

SHARED void take_root(struct estimates *variances, size_t line)
{
    set_lane_estimate(variances, line, estimate_square_root(lane_estimate(variances, line)));
}

/* The arithmetic is long, and each step waits for the last, so many lines go through it abreast. */
static void find_spreads(struct estimates *spreads, const struct query *query,
                         const union tally *tallies, size_t lines)
{
    struct estimates sums;
    _Alignas(CACHE_LINE) double values[TILE_LANES];
    const double ddof = query->ddof;
    for (size_t line = 0; line < lines; line++) {
        set_lane_estimate(&sums, line, tallies[line].real.sum);
        set_lane_estimate(spreads, line, tallies[line].real.squares);
        values[line] = (double)(query->length - tallies[line].real.skipped);
    }
#pragma omp simd
    for (size_t line = 0; line < lines; line++)
        find_variance(spreads, &sums, line, values[line], ddof);
    if (query->figure != ANYN_STD)
        return;
#pragma omp simd
    for (size_t line = 0; line < lines; line++)
        take_root(spreads, line);
}

SHARED unsigned answer_all(enum work work, struct query query, const union tally *tallies,
                           size_t *count, void *out, const uint64_t *slots, uint16_t *unproven)
{
    const size_t lines = *count;
    size_t unproven_count = 0;
    unsigned troubles = 0;
    struct estimates spreads;
    if (work == ADD_SQUARES)
        find_spreads(&spreads, &query, tallies, lines);
    for (size_t line = 0; line < lines; line++) {
        const union tally *tally = &tallies[line];
        struct answer answer =
            work == ADD_SQUARES
                ? rounded_answer(&query, lane_estimate(&spreads, line), tally->real.sum.head,
                                 query.length - tally->real.skipped)
                : tally_answer(work, &query, tally);
        put_answer(out, query.out_bytes, slots[line], answer.bits);
        if (answer.trouble == UNPROVEN)
            unproven[unproven_count++] = line;
        else
            troubles |= answer.trouble;
    }
    *count = unproven_count;
    return troubles;
}

answer_kernel VARIANT;
unsigned VARIANT(const struct query *query, const union tally *tallies, size_t *count, void *out,
                 const uint64_t *slots, uint16_t *unproven)
{
    switch (query->work) {
    case FIND_BEST: return answer_all(FIND_BEST, *query, tallies, count, out, slots, unproven);
    case ADD_FLOATS: return answer_all(ADD_FLOATS, *query, tallies, count, out, slots, unproven);
    case ADD_SQUARES: return answer_all(ADD_SQUARES, *query, tallies, count, out, slots, unproven);
    default: return answer_all(ADD_INTEGERS, *query, tallies, count, out, slots, unproven);
    }
}
