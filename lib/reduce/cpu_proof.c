/* Each figure is a function of the sums that never turns back. So if it is the same at both ends of
 * what an estimate allows, it is the same for the exact sums between. */
#include "reduce/backends.h"
#include "reduce/finish.h"

/* Fewer are summed exactly in less time than a proof takes. */
enum { FEWEST_ESTIMATED = 1000 };

/* A variance falls as the sum's magnitude rises, and rises with the squares. */
static void finish_end(anyn_result *result, const struct partial *estimate,
                       const struct partial *slack, int64_t way)
{
    struct partial end = *estimate;
    int limbs = sum_limbs(end.question.dtype);
    exact_take_sign(end.sum, limbs);
    for (int i = 0; i < limbs; i++)
        end.sum[i] += way * slack->sum[i];
    for (int i = 0; (end.question.figures & NEEDS_SQUARES) && i < 2 * limbs; i++)
        end.squares[i] -= way * slack->squares[i];
    end.question.figures |= ANYN_SUM; /* which shows whether the ends have the same sign */
    finish(end.question.dtype, NEEDS_SUM, &end, result);
}

bool estimate_is_proved(const struct partial *estimate, const struct partial *slack)
{
    if (slack->count == 0)
        return true;
    anyn_result low;
    anyn_result high;
    finish_end(&low, estimate, slack, -1);
    finish_end(&high, estimate, slack, 1);
    /* NOLINTNEXTLINE(*memory-comparison,cert-*): it is the bits that must agree */
    return memcmp(&low, &high, sizeof low) == 0;
}

void settle_on_cpu(struct partial *partial, const void *data, uint64_t count, unsigned threads)
{
    if (count >= FEWEST_ESTIMATED && (partial->question.figures & NEEDS_SUM)) {
        struct partial slack;
        partial_start(&slack, partial->question);
        estimate_on_cpu(partial, &slack, data, count, 0, threads);
        if (estimate_is_proved(partial, &slack))
            return;
        partial_start(partial, partial->question);
    }
    reduce_on_cpu(partial, data, count, 0, threads);
}
