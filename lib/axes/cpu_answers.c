/* From tallies to answers: abreast where that settles them, and otherwise a line at a time. */
#include "axes/cpu_abreast.h"
#include "axes/scales.h"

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

/* The spread of f32 is often just too long for an f64, and a power of two does not lengthen it. */
static bool has_many_ties(const struct query *query)
{
    return query->dtype == ANYN_F32 && query->figure == ANYN_VARIANCE && query->ddof == 0 &&
           (query->length & (query->length - 1)) == 0;
}

static unsigned answer_reals(const struct query *query, const union tallies *tallies, size_t count,
                             void *answers, struct chosen *unproven)
{
    enum { ABREAST_GAIN = 8 }; /* in speed, over lines alone */
    const struct batch batch = {query, tallies, count, answers};
    const bool abreast = !is_too_few(query->figure, query->ddof, query->length);
    bool is_rough = query->work == ADD_SQUARES && !has_many_ties(query);
    size_t doubts = abreast ? answer_abreast(batch, is_rough) : count;
    if (abreast && is_rough && doubts > count / ABREAST_GAIN) {
        is_rough = false;
        doubts = answer_abreast(batch, false);
    }
    if (doubts == 0 && !query->skip_nan)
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
            values == query->length && !is_rough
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
    if (query->work == ADD_INTEGERS && is_countable(query) &&
        answer_abreast((struct batch){query, tallies, count, answers}, false) == 0)
        return 0;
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
