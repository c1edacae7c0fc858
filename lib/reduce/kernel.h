/* What the reduction kernels (gpu.cu) and their launcher (gpu.c) agree on. */
#ifndef ANYN_REDUCE_KERNEL_H
#define ANYN_REDUCE_KERNEL_H

#include "cuda/mail.h"
#include "cuda/tiles.h"
#include "reduce/leads.h"
#include "reduce/ties.h"
#include "views/lattice.h"
#include "views/stencil.h"
#include "views/trail.h"

/* One kernel each. A question runs the first that covers it. */
enum pass { PASS_EXTREME, PASS_EXTREMES, PASS_SUM, PASS_MOMENTS, PASS_STATS, PASSES };

enum {
    /* A thread's share of a tile. Much of the work is once a share, and 512 threads a
     * multiprocessor have the registers to hold this much. */
    SHARE_BYTES = 128,
    /* Each block of a search sends the host a message, so few and large ones answer soonest. */
    SEARCH_TILE_BYTES = MULTIPROCESSOR_BYTES,
    /* Sums have arithmetic to hide: one block works while the other waits at its barrier. */
    SUM_TILE_BYTES = MULTIPROCESSOR_BYTES / 2
};

/* Keeps every thread's integer_sums within their 2^30 additions. */
#define MAX_LAUNCH_BYTES ((uint64_t)1 << 40)

SHARED uint32_t pass_figures(enum pass pass)
{
    switch (pass) {
    case PASS_EXTREME:
    case PASS_EXTREMES: return NEEDS_LOW | NEEDS_HIGH;
    case PASS_SUM: return NEEDS_SUM & ~NEEDS_SQUARES;
    case PASS_MOMENTS: return NEEDS_SUM;
    default: return ANYN_STATS;
    }
}

SHARED unsigned pass_tile_bytes(enum pass pass)
{
    return pass_figures(pass) & NEEDS_SUM ? SUM_TILE_BYTES : SEARCH_TILE_BYTES;
}

SHARED unsigned pass_threads(enum pass pass)
{
    return pass_tile_bytes(pass) / SHARE_BYTES;
}

/* PASS_EXTREME searches one side, chosen at run time; the others search both or neither. */
SHARED int pass_searches(enum pass pass)
{
    return pass == PASS_EXTREME ? 1 : pass_figures(pass) & NEEDS_LOW ? SIDES : 0;
}

SHARED enum side search_side(enum pass pass, struct question question, int search)
{
    return (pass == PASS_EXTREME ? needs_side(question.figures, HIGH) : search == HIGH) ? HIGH
                                                                                        : LOW;
}

/* ---- Scores -------------------------------------------------------------------------------- */

/* A search maximises score = side_key + rotation, wrapping at the element's width. NaNs have the
 * keys at both ends, so a rotation puts them all on top, where they propagate, or all beneath,
 * where they are skipped: the loop never tests for them. A pass with sums finds NaNs for itself. */
SHARED bool nan_scores_best(enum pass pass, struct question question)
{
    return !question.skip_nan && !(pass_figures(pass) & NEEDS_SUM);
}

SHARED uint64_t nans_of_one_sign(anyn_dtype dtype)
{
    return is_float(dtype) ? sign_bit(dtype) - lowest_nan(dtype) : 0;
}

SHARED uint64_t score_rotation(anyn_dtype dtype, bool nan_best)
{
    return (nan_best ? -nans_of_one_sign(dtype) : nans_of_one_sign(dtype)) & all_bits(dtype);
}

SHARED uint64_t key_of_score(anyn_dtype dtype, bool nan_best, uint64_t score)
{
    return (score - score_rotation(dtype, nan_best)) & all_bits(dtype);
}

/* The lowest score that competes with this one for the first index: -0 does with +0, and every
 * winning NaN with every other. */
SHARED uint64_t lowest_tie(anyn_dtype dtype, bool nan_best, uint64_t score)
{
    if (!is_float(dtype))
        return score;
    uint64_t lowest_nan_score = all_bits(dtype) - 2 * nans_of_one_sign(dtype) + 1;
    uint64_t plus_zero = (sign_bit(dtype) + score_rotation(dtype, nan_best)) & all_bits(dtype);
    return nan_best && score >= lowest_nan_score ? lowest_nan_score : score - (score == plus_zero);
}

/* ---- What blocks hand on ------------------------------------------------------------------- */

/* One block's best score on one side and its first index, as two words of mail. A launch that
 * leaves a trail also tells whether the block may have ties. */
struct __attribute__((aligned(16))) finding {
    uint64_t score_mail, index_mail;
};

SHARED struct finding finding_of(uint64_t score, uint64_t index, bool has_ties)
{
    struct finding finding = {
        mail_wrap((int64_t)score),
        mail_wrap((int64_t)(index << 2 | (unsigned)has_ties << 1 | score >> 63))};
    return finding;
}

SHARED uint64_t finding_score(struct finding finding)
{
    return finding.score_mail >> 1 | (finding.index_mail >> 1) << 63;
}

SHARED uint64_t finding_index(struct finding finding)
{
    return finding.index_mail >> 3;
}

SHARED bool finding_has_ties(struct finding finding)
{
    return finding.index_mail >> 2 & 1;
}

SHARED void partial_add_score(anyn_dtype dtype, struct partial *partial, enum side side,
                              bool nan_best, uint64_t score, uint64_t index)
{
    struct extreme found = {key_of_score(dtype, nan_best, score), index};
    if (!is_nan(dtype, bits_of_key(dtype, found.key)))
        extreme_merge(dtype, &partial->extremes[side], found);
    else if (nan_best)
        partial->first_nan = min_u64(partial->first_nan, index);
}

/* The grid's totals are one array, which blocks add to with atomics: these, then the limbs of the
 * sum, then those of the squares. The first NaN is kept as its distance from the end of the launch,
 * so that zero means none and the largest wins. */
enum { TOTAL_NANS, TOTAL_LOW_INFS, TOTAL_HIGH_INFS, TOTAL_FIRST_NAN, TOTAL_LIMBS };
enum { MAX_TOTALS = TOTAL_LIMBS + SUM_LIMBS + SQUARE_LIMBS };

SHARED int pass_totals(anyn_dtype dtype, enum pass pass)
{
    if (!(pass_figures(pass) & NEEDS_SUM))
        return 0;
    return TOTAL_LIMBS + sum_limbs(dtype) * (pass_figures(pass) & NEEDS_SQUARES ? 3 : 1);
}

/* `end` is the index just past the launch's last element. */
SHARED void partial_set_total(anyn_dtype dtype, struct partial *partial, int total, int64_t value,
                              uint64_t end)
{
    int limb = total - TOTAL_LIMBS;
    if (limb >= sum_limbs(dtype))
        partial->squares[limb - sum_limbs(dtype)] = value;
    else if (limb >= 0)
        partial->sum[limb] = value;
    else if (total == TOTAL_FIRST_NAN)
        partial->first_nan = value ? end - (uint64_t)value : ANYN_NO_INDEX;
    else if (total == TOTAL_NANS)
        partial->nan_count = (uint64_t)value;
    else
        partial->inf_counts[total == TOTAL_LOW_INFS ? LOW : HIGH] = (uint64_t)value;
}

/* In device memory. Every launch finds it zero and leaves it so. */
struct tally {
    uint32_t tile_counter, ticket;
    int64_t totals[MAX_TOTALS];
};

/* In the host's mailbox for a blocking call, else in device memory. Each block has a cache line of
 * its own, so that its write does not wait for the host to let go of another's. */
struct outbox {
    uint64_t total_mail[MAX_TOTALS];
    struct __attribute__((aligned(64))) {
        struct finding searches[SIDES];
    } blocks[MAX_BLOCKS];
};

struct reduce_launch {
    struct tiling tiling;
    struct lattice lattice;  /* from the tiling's origin, which is then its beginning */
    struct stencil stencil;  /* from the tiling's beginning */
    struct footprint *trail; /* one for each warp and tile; or NULL */
    struct question question;
    struct tally *tally;
    struct outbox *outbox;
    anyn_result *result; /* NULL if the host finishes */
    int32_t device;
};

struct reduce_tiebreak {
    struct tiebreak tiebreak;
    const char *data;
    struct lattice lattice;
    int size; /* of an element */
    struct ties ties[REDUCE_LEADS];
};

#endif
