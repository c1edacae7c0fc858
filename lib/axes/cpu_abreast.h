/* Rounding is long, and each step waits for the last, so many lines go through each step abreast.
 * This is for sums, means and spreads of lines that have all their values. */
#ifndef ANYN_AXES_CPU_ABREAST_H
#define ANYN_AXES_CPU_ABREAST_H

#include "axes/cpu_rough.h"
#include "axes/cpu_tile.h"

/* ---- Steps. Functions of their own, since a simd loop would give each struct an array ------- */

SHARED void find_spread(struct estimates *figures, const union tallies *tallies, size_t line,
                        double values)
{
    set_lane_estimate(figures, line,
                      estimate_spread(lane_estimate(&tallies->real.sums, line),
                                      lane_estimate(&tallies->real.squares, line), values));
}

SHARED void find_rough_variance(struct estimates *figures, const union tallies *tallies,
                                size_t line, double values, double divisor)
{
    const struct estimate spread =
        rough_spread(lane_estimate(&tallies->real.sums, line),
                     lane_estimate(&tallies->real.squares, line), values);
    set_lane_estimate(figures, line, rough_quotient(spread, divisor));
}

/* Says whether it is too large for this, which lays it in the fraction of a power of two. */
SHARED uint64_t take_small_integer(struct estimates *sums, const union tallies *tallies,
                                   size_t line)
{
    const uint64_t low = tallies->words[0][line];
    const double head = f64_from_bits(low + f64_bits(0x1.8p52)) - 0x1.8p52;
    set_lane_estimate(sums, line, (struct estimate){head, 0, 0});
    return (low + (1ULL << 51)) >> 52 | (tallies->words[1][line] + (low >> 63));
}

SHARED void tidy(struct estimates *figures, const struct estimates *from, size_t line)
{
    set_lane_estimate(figures, line, estimate_tidied(lane_estimate(from, line)));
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

SHARED uint64_t put_quotient(void *answers, const struct estimates *sums, size_t line, double n)
{
    put_answer(answers, sizeof n, line, f64_bits(sums->heads[line] / n));
    return !is_plain(lane_estimate(sums, line));
}

SHARED uint64_t put_rounded(void *answers, anyn_dtype as, const struct estimates *figures,
                            size_t line)
{
    uint64_t bits;
    bool proven = estimate_round(lane_estimate(figures, line), as, &bits);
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

/* ---- Loops --------------------------------------------------------------------------------- */

/* Some lines, and where their answers go. */
struct batch {
    const struct query *query;
    const union tallies *tallies;
    size_t count;
    void *answers;
};

static void take_integers(struct estimates *sums, struct batch batch)
{
    uint64_t too_large = 0;
#pragma omp simd reduction(| : too_large)
    for (size_t line = 0; line < batch.count; line++)
        too_large |= take_small_integer(sums, batch.tallies, line);
    for (size_t line = 0; too_large && line < batch.count; line++)
        set_lane_estimate(
            sums, line, estimate_of_integer(lane_tally(ADD_INTEGERS, batch.tallies, line).integer));
}

/* Sums that are just their heads need one rounding, or one division. Says whether all were. */
SHARED bool answer_plain(struct batch batch, anyn_dtype as, const struct estimates *sums)
{
    const struct query *query = batch.query;
    const double values = (double)query->length;
    uint64_t doubts = 0;
    if (query->figure == ANYN_SUM) {
#pragma omp simd reduction(| : doubts)
        for (size_t line = 0; line < batch.count; line++)
            doubts |= put_head(batch.answers, as, sums, line);
    } else if (query->figure == ANYN_MEAN && as == ANYN_F64) {
#pragma omp simd reduction(| : doubts)
        for (size_t line = 0; line < batch.count; line++)
            doubts |= put_quotient(batch.answers, sums, line, values);
    } else {
        return false;
    }
    return !doubts;
}

/* figure_of, for each line. */
static void find_figures(struct estimates *figures, const struct estimates *from,
                         struct batch batch, bool is_rough)
{
    const struct query *query = batch.query;
    const double values = (double)query->length;
    struct divisors left = divisors_for(query->work, query->ddof, query->length);
    if (is_rough) {
#pragma omp simd
        for (size_t line = 0; line < batch.count; line++)
            find_rough_variance(figures, batch.tallies, line, values, left.first);
        left = (struct divisors){left.second, 1};
    } else if (query->work == ADD_SQUARES) {
#pragma omp simd
        for (size_t line = 0; line < batch.count; line++)
            find_spread(figures, batch.tallies, line, values);
    } else if (query->figure == ANYN_SUM || values == 1) {
#pragma omp simd
        for (size_t line = 0; line < batch.count; line++)
            tidy(figures, from, line);
        return;
    }
    if (query->work == ADD_SQUARES)
        from = figures;
    for (; left.first != 1; left = (struct divisors){left.second, 1}, from = figures) {
#pragma omp simd
        for (size_t line = 0; line < batch.count; line++)
            divide(figures, from, line, left.first);
    }
    if (query->figure == ANYN_STD) {
#pragma omp simd
        for (size_t line = 0; line < batch.count; line++)
            take_root(figures, line);
    }
}

SHARED size_t round_all(struct batch batch, anyn_dtype as, const struct estimates *figures,
                        const double *sums)
{
    const uint32_t figure = batch.query->figure;
    uint64_t doubts = 0;
#pragma omp simd reduction(+ : doubts)
    for (size_t line = 0; line < batch.count; line++)
        doubts += put_rounded(batch.answers, as, figures, line);
    if (!doubts || !batch.query->is_guarded)
        return doubts;
    doubts = 0;
#pragma omp simd reduction(+ : doubts)
    for (size_t line = 0; line < batch.count; line++)
        doubts += put_nonfinite(batch.answers, as, figure, sums, line);
    return doubts;
}

/* Returns how many lines are unproven. Those are marked. */
static size_t answer_abreast(struct batch batch, bool is_rough)
{
    const bool as_f64 = batch.query->out_dtype == ANYN_F64;
    _Alignas(CACHE_LINE) struct estimates found;
    const struct estimates *sums = &batch.tallies->real.sums;
    if (batch.query->work == ADD_INTEGERS) {
        take_integers(&found, batch);
        sums = &found;
    }
    if (batch.query->dtype != ANYN_F64 &&
        (as_f64 ? answer_plain(batch, ANYN_F64, sums) : answer_plain(batch, ANYN_F32, sums)))
        return 0;
    find_figures(&found, sums, batch, is_rough);
    return as_f64 ? round_all(batch, ANYN_F64, &found, sums->heads)
                  : round_all(batch, ANYN_F32, &found, sums->heads);
}

#endif
