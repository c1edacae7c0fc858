/* From tallies to answers. Rounding is long, and each step waits for the last, so many lines go
 * through its usual course abreast. Any that this does not settle is then answered alone. */
#include "axes/cpu_tile.h"

/* Functions of their own, since a simd loop would give each struct in its body an array. */
SHARED void find_mean(struct estimates *figures, const union tallies *tallies, size_t line,
                      double values)
{
    set_lane_estimate(figures, line,
                      estimate_divide(lane_estimate(&tallies->real.sums, line), values));
}

SHARED void find_variance(struct estimates *figures, const union tallies *tallies, size_t line,
                          double values, double ddof)
{
    set_lane_estimate(figures, line,
                      variance_of(lane_estimate(&tallies->real.sums, line),
                                  lane_estimate(&tallies->real.squares, line), values, ddof));
}

SHARED void take_root(struct estimates *figures, size_t line)
{
    set_lane_estimate(figures, line, estimate_square_root(lane_estimate(figures, line)));
}

/* No answer has all its bits set. */
SHARED uint64_t rounded_or_ones(const struct estimates *figures, size_t line, anyn_dtype as)
{
    uint64_t bits;
    bool proven = estimate_round(lane_estimate(figures, line), as, &bits);
    return proven ? bits : UINT64_MAX;
}

SHARED uint64_t is_rough(const struct estimates *figures, size_t line)
{
    return !is_plain(lane_estimate(figures, line));
}

SHARED void round_all(uint64_t *bits, const struct estimates *figures, size_t count, anyn_dtype as)
{
    uint64_t rough = 0;
#pragma omp simd reduction(| : rough)
    for (size_t line = 0; line < count; line++) {
        rough |= is_rough(figures, line);
        bits[line] = bits_as(as, figures->heads[line]);
    }
    if (!rough)
        return;
#pragma omp simd
    for (size_t line = 0; line < count; line++)
        bits[line] = rounded_or_ones(figures, line, as);
}

/* For lines that have all their values. */
static void answer_reals(uint64_t *bits, const struct query *query, const union tallies *tallies,
                         size_t count)
{
    const double values = (double)query->length;
    const double ddof = query->ddof;
    _Alignas(CACHE_LINE) struct estimates figures;
    if (query->figure == ANYN_MEAN) {
#pragma omp simd
        for (size_t line = 0; line < count; line++)
            find_mean(&figures, tallies, line, values);
    } else if (query->figure != ANYN_SUM) {
#pragma omp simd
        for (size_t line = 0; line < count; line++)
            find_variance(&figures, tallies, line, values, ddof);
    }
    if (query->figure == ANYN_STD) {
#pragma omp simd
        for (size_t line = 0; line < count; line++)
            take_root(&figures, line);
    }
    const struct estimates *found = query->figure == ANYN_SUM ? &tallies->real.sums : &figures;
    if (query->out_dtype == ANYN_F64)
        round_all(bits, found, count, ANYN_F64);
    else
        round_all(bits, found, count, ANYN_F32);
}

SHARED unsigned answer_alone(enum work work, const struct query *query,
                             const union tallies *tallies, size_t line, uint64_t *bits,
                             struct chosen *unproven)
{
    union tally tally = lane_tally(work, tallies, line);
    struct answer answer = tally_answer(work, query, &tally);
    bits[line] = answer.bits;
    if (work != FIND_BEST && answer.trouble == UNPROVEN)
        unproven->lanes[unproven->count++] = line;
    return answer.trouble & ~UNPROVEN;
}

SHARED unsigned answer_all(enum work work, struct query query, const union tallies *tallies,
                           size_t count, uint64_t *bits, struct chosen *unproven)
{
    bool abreast = work >= ADD_FLOATS && query.length >> 53 == 0 &&
                   !is_too_few(query.figure, query.ddof, query.length);
    if (abreast) {
        answer_reals(bits, &query, tallies, count);
        uint64_t left = 0;
        for (size_t line = 0; line < count; line++)
            left |= (bits[line] == UINT64_MAX) | tallies->real.skipped[line];
        if (!left)
            return 0;
    }
    unsigned troubles = 0;
    for (size_t line = 0; line < count; line++)
        if (!abreast || bits[line] == UINT64_MAX || tallies->real.skipped[line] != 0)
            troubles |= answer_alone(work, &query, tallies, line, bits, unproven);
    return troubles;
}

SHARED void put_all(void *restrict answers, unsigned bytes, const uint64_t *bits, size_t count)
{
    for (size_t line = 0; line < count; line++)
        put_answer(answers, bytes, line, bits[line]);
}

answer_kernel VARIANT;
unsigned VARIANT(const struct query *query, const union tallies *tallies, size_t count,
                 void *answers, struct chosen *unproven)
{
    _Alignas(CACHE_LINE) uint64_t bits[TILE_LANES];
    unsigned troubles;
    unproven->count = 0;
    switch (query->work) {
    case FIND_BEST: troubles = answer_all(FIND_BEST, *query, tallies, count, bits, unproven); break;
    case ADD_FLOATS:
        troubles = answer_all(ADD_FLOATS, *query, tallies, count, bits, unproven);
        break;
    case ADD_SQUARES:
        troubles = answer_all(ADD_SQUARES, *query, tallies, count, bits, unproven);
        break;
    default: troubles = answer_all(ADD_INTEGERS, *query, tallies, count, bits, unproven); break;
    }
    switch (query->out_bytes) {
    case 1: put_all(answers, 1, bits, count); break;
    case 2: put_all(answers, 2, bits, count); break;
    case 4: put_all(answers, 4, bits, count); break;
    default: put_all(answers, 8, bits, count); break;
    }
    return troubles;
}
