/* From tallies to answers. Rounding is long, and each step waits for the last, so many lines go
 * through each step abreast. Any that this does not settle is then answered alone. */
#include "axes/cpu_tile.h"
#include "axes/scales.h"

/* ---- Steps. Functions of their own, since a simd loop would give each struct an array ------- */

SHARED void find_spread(struct estimates *figures, const union tallies *tallies, size_t line,
                        double values)
{
    set_lane_estimate(figures, line,
                      estimate_spread(lane_estimate(&tallies->real.sums, line),
                                      lane_estimate(&tallies->real.squares, line), values));
}

SHARED void divide(struct estimates *figures, const struct estimates *from, size_t line, double n)
{
    set_lane_estimate(figures, line, estimate_divide(lane_estimate(from, line), n));
}

SHARED void take_root(struct estimates *figures, size_t line)
{
    set_lane_estimate(figures, line, estimate_square_root(lane_estimate(figures, line)));
}

/* These say whether the answer is in doubt. */
SHARED uint64_t put_head(void *answers, anyn_dtype as, const struct estimates *sums, size_t line)
{
    put_answer(answers, size_of(as), line, bits_as(as, sums->heads[line]));
    return !is_plain(lane_estimate(sums, line));
}

SHARED uint64_t put_rounded(void *answers, anyn_dtype as, const struct estimates *figures,
                            size_t line)
{
    uint64_t bits;
    bool proven = estimate_round(estimate_tidied(lane_estimate(figures, line)), as, &bits);
    put_answer(answers, size_of(as), line, proven ? bits : unproven_mark(size_of(as)));
    return !proven;
}

/* By masks, or the loop would branch on each NaN. */
SHARED uint64_t put_nonfinite(void *answers, anyn_dtype as, uint32_t figure, const double *sums,
                              size_t line)
{
    const uint64_t before =
        as == ANYN_F64 ? ((uint64_t *)answers)[line] : ((uint32_t *)answers)[line];
    const uint64_t infinity = nonfinite_figure(figure, as, INFINITY);
    const uint64_t magnitude = f64_bits(fabs(sums[line]));
    const uint64_t if_infinite = -(uint64_t)(magnitude == lowest_nonfinite(ANYN_F64));
    const uint64_t if_nan = -(uint64_t)(magnitude > lowest_nonfinite(ANYN_F64));
    const uint64_t sign =
        -(f64_bits(sums[line]) >> 63) & (infinity ^ nonfinite_figure(figure, as, -INFINITY));
    const uint64_t bits = (before & ~(if_infinite | if_nan)) | ((infinity ^ sign) & if_infinite) |
                          (canonical_nan(as) & if_nan);
    put_answer(answers, size_of(as), line, bits);
    return bits == unproven_mark(size_of(as));
}

/* ---- Lines that have all their values, abreast --------------------------------------------- */

/* figure_of, for each line. */
static void find_figures(struct estimates *figures, const struct query *query,
                         const union tallies *tallies, size_t count)
{
    const double values = (double)query->length;
    const struct estimates *from = &tallies->real.sums;
    if (query->work == ADD_SQUARES) {
#pragma omp simd
        for (size_t line = 0; line < count; line++)
            find_spread(figures, tallies, line, values);
        from = figures;
    }
    for (struct divisors left = divisors_for(query->work, query->ddof, query->length);
         from != figures || left.first != 1; left = (struct divisors){left.second, 1}) {
#pragma omp simd
        for (size_t line = 0; line < count; line++)
            divide(figures, from, line, left.first);
        from = figures;
    }
    if (query->figure == ANYN_STD) {
#pragma omp simd
        for (size_t line = 0; line < count; line++)
            take_root(figures, line);
    }
}

/* Says whether all are proven. The others are marked. */
SHARED bool round_all(void *restrict answers, anyn_dtype as, const struct query *query,
                      const struct estimates *figures, const double *sums, size_t count)
{
    const uint32_t figure = query->figure;
    uint64_t doubts = 0;
    if (figure == ANYN_SUM && query->dtype != ANYN_F64) {
#pragma omp simd reduction(| : doubts)
        for (size_t line = 0; line < count; line++)
            doubts |= put_head(answers, as, figures, line);
        if (!doubts)
            return true;
    }
    doubts = 0;
#pragma omp simd reduction(| : doubts)
    for (size_t line = 0; line < count; line++)
        doubts |= put_rounded(answers, as, figures, line);
    if (!doubts || !query->is_guarded)
        return !doubts;
    doubts = 0;
#pragma omp simd reduction(| : doubts)
    for (size_t line = 0; line < count; line++)
        doubts |= put_nonfinite(answers, as, figure, sums, line);
    return !doubts;
}

static bool answer_abreast(void *answers, const struct query *query, const union tallies *tallies,
                           size_t count)
{
    _Alignas(CACHE_LINE) struct estimates found;
    const struct estimates *figures = &tallies->real.sums;
    const double *sums = tallies->real.sums.heads;
    if (query->figure != ANYN_SUM) {
        find_figures(&found, query, tallies, count);
        figures = &found;
    }
    return query->out_dtype == ANYN_F64 ? round_all(answers, ANYN_F64, query, figures, sums, count)
                                        : round_all(answers, ANYN_F32, query, figures, sums, count);
}

/* ---- Lines alone --------------------------------------------------------------------------- */

SHARED unsigned record(enum work work, struct answer answer, size_t line, void *answers,
                       unsigned bytes, struct chosen *unproven)
{
    put_answer(answers, bytes, line, answer.bits);
    if (work != FIND_BEST && answer.trouble == UNPROVEN)
        unproven->lanes[unproven->count++] = line;
    return answer.trouble & ~UNPROVEN;
}

SHARED struct answer answer_alone(enum work work, const struct query *query,
                                  const union tallies *tallies, size_t line)
{
    union tally tally = lane_tally(work, tallies, line);
    return tally_answer(work, query, &tally);
}

SHARED unsigned answer_each(enum work work, struct query query, const union tallies *tallies,
                            size_t count, void *restrict answers, unsigned bytes,
                            struct chosen *unproven)
{
    unsigned troubles = 0;
    for (size_t line = 0; line < count; line++)
        troubles |=
            record(work, answer_alone(work, &query, tallies, line), line, answers, bytes, unproven);
    return troubles;
}

static unsigned answer_integers(anyn_dtype out_dtype, const union tallies *tallies, size_t count,
                                uint64_t *restrict answers)
{
    unsigned troubles = 0;
    for (size_t line = 0; line < count; line++) {
        struct answer answer =
            integer_answer(out_dtype, lane_tally(ADD_INTEGERS, tallies, line).integer);
        answers[line] = answer.bits;
        troubles |= answer.trouble;
    }
    return troubles;
}

static unsigned answer_reals(const struct query *query, const union tallies *tallies, size_t count,
                             void *answers, struct chosen *unproven)
{
    const bool abreast = !is_too_few(query->figure, query->ddof, query->length);
    if (abreast && answer_abreast(answers, query, tallies, count) && !query->skip_nan)
        return 0;
    const enum work work = query->work == ADD_FLOATS ? ADD_FLOATS : ADD_SQUARES;
    const unsigned bytes = query->out_bytes;
    unsigned troubles = 0;
    struct chosen left;
    left.count = 0;
    for (size_t line = 0; line < count; line++) { /* with no branch to mispredict */
        left.lanes[left.count] = line;
        left.count +=
            !abreast || ((tallies->real.skipped[line] != 0) |
                         (element_at(real_type(query), answers, line) == unproven_mark(bytes)));
    }
    for (size_t i = 0; i < left.count; i++) {
        const size_t line = left.lanes[i];
        const uint64_t values = query->length - tallies->real.skipped[line];
        struct answer answer =
            values == query->length
                ? answer_without_proof(query, tallies->real.sums.heads[line], values)
                : answer_alone(work, query, tallies, line);
        troubles |= record(work, answer, line, answers, bytes, unproven);
    }
    return troubles;
}

static unsigned answer_scaled(const struct query *query, const union tallies *tallies,
                              const int *levels, size_t count, void *answers,
                              struct chosen *unproven)
{
    const enum work work = query->work == ADD_FLOATS ? ADD_FLOATS : ADD_SQUARES;
    unsigned troubles = 0;
    for (size_t line = 0; line < count; line++) {
        const union tally tally = lane_tally(ADD_SQUARES, tallies, line);
        troubles |= record(work, scaled_answer(work, query, &tally, levels[line]), line, answers,
                           query->out_bytes, unproven);
    }
    return troubles;
}

answer_kernel VARIANT;
unsigned VARIANT(const struct query *query, const union tallies *tallies, const int *levels,
                 size_t count, void *answers, struct chosen *unproven)
{
    unproven->count = 0;
    if (levels)
        return answer_scaled(query, tallies, levels, count, answers, unproven);
    if (query->work >= ADD_FLOATS)
        return answer_reals(query, tallies, count, answers, unproven);
    if (query->work == ADD_INTEGERS && !is_float(query->out_dtype))
        return answer_integers(query->out_dtype, tallies, count, answers);
    if (query->work == ADD_INTEGERS)
        return answer_each(ADD_INTEGERS, *query, tallies, count, answers, query->out_bytes,
                           unproven);
    switch (query->out_bytes) {
    case 1: return answer_each(FIND_BEST, *query, tallies, count, answers, 1, unproven);
    case 2: return answer_each(FIND_BEST, *query, tallies, count, answers, 2, unproven);
    case 4: return answer_each(FIND_BEST, *query, tallies, count, answers, 4, unproven);
    default: return answer_each(FIND_BEST, *query, tallies, count, answers, 8, unproven);
    }
}
