/* What a score means: from a position's exact sums to its rank among the others. */
#ifndef ANYN_FIND_RULE_H
#define ANYN_FIND_RULE_H

#include "find/pixels.h"

#include <math.h>

/* ---- Scores -------------------------------------------------------------------------------- */

/* Of the scored values on one side. There are fewer than 2^31, so any sum of products is below
 * 2^63. */
struct moments {
    uint64_t sum, squares;
};

/* A position's sums: over its pairs of values, of their products or differences; and over the
 * window of the image alone. A metric needs the first so many. */
enum term { PAIRED, SQUARES, VALUES, TERMS };

SHARED unsigned terms_of(anyn_metric metric)
{
    return metric == ANYN_NCC ? TERMS : metric == ANYN_SSD ? 2 : 1;
}

SHARED bool is_correlation(anyn_metric metric)
{
    return terms_of(metric) > 1;
}

/* The most that a metric's sums can reach over so many pixels. */
SHARED uint64_t highest_sum(anyn_metric metric, const anyn_image *sample, uint64_t pixels)
{
    uint64_t highest = all_bits(sample->dtype);
    if (metric == ANYN_EQUAL)
        return pixels;
    return pixels * colours_of(sample) * (metric == ANYN_SAD ? highest : highest * highest);
}

SHARED uint64_t ssd_of(uint64_t products, uint64_t window_squares, uint64_t sample_squares)
{
    return window_squares + sample_squares - 2 * products;
}

/* Apart, or a GPU would always take these many steps rather than branch. */
SHARED_COLD double wide_to_double(int128 value)
{
    return (double)value;
}

/* n^2 times a covariance, exactly, and then rounded to nearest. */
SHARED double comoment(uint64_t n, uint64_t products, uint64_t a_sum, uint64_t b_sum)
{
    int128 exact = (int128)((uint128)n * products - (uint128)a_sum * b_sum);
    return exact == (int64_t)exact ? (double)(int64_t)exact : wide_to_double(exact);
}

/* The same in fewer steps, if all four, and the product of the sums, are below 2^53. */
SHARED double small_comoment(double n, double products, double a_sum, double b_sum)
{
    return fma(n, products, -(a_sum * b_sum));
}

SHARED double spread_of(uint64_t n, struct moments side)
{
    return comoment(n, side.squares, side.sum, side.sum);
}

/* An exact copy scores exactly 1, since the root of a rounded square is the number itself. On the
 * CPU this needs the default float mode. */
SHARED double ncc_of(double comoment, double window_spread, double sample_spread)
{
    double spreads = window_spread * sample_spread;
    if (spreads == 0)
        return f64_from_bits(canonical_nan(ANYN_F64));
    double ncc = comoment / sqrt(spreads);
    return ncc > 1 ? 1 : ncc < -1 ? -1 : ncc;
}

/* `dtype` can hold the score. */
SHARED void store_score(void *scores, uint64_t index, anyn_dtype dtype, anyn_value score)
{
    if (dtype == ANYN_F32)
        ((uint32_t *)scores)[index] =
            score.f == score.f ? f32_bits((float)score.f) : (uint32_t)canonical_nan(ANYN_F32);
    else if (dtype == ANYN_U32 || dtype == ANYN_I32)
        ((uint32_t *)scores)[index] = (uint32_t)score.u;
    else
        ((uint64_t *)scores)[index] = score.u;
}

SHARED anyn_value load_score(const void *scores, uint64_t index, anyn_dtype dtype)
{
    anyn_value score;
    if (dtype == ANYN_F32)
        score.f = ((const float *)scores)[index];
    else if (dtype == ANYN_U32 || dtype == ANYN_I32)
        score.u = ((const uint32_t *)scores)[index];
    else
        score.u = ((const uint64_t *)scores)[index];
    return score;
}

/* ---- Ranks --------------------------------------------------------------------------------- */

/* A rank orders the scores of any metric: lower is better. This one is for a position that has no
 * score, or is outside the map. */
#define NO_RANK UINT64_MAX

/* An ncc is never -0. */
SHARED uint64_t rank_of(anyn_metric metric, anyn_value score)
{
    if (metric == ANYN_NCC)
        return score.f != score.f ? NO_RANK : score.i < 0 ? score.u : score.u ^ INT64_MAX;
    return metric == ANYN_EQUAL ? score.u ^ INT64_MAX : score.u;
}

SHARED anyn_value score_of(anyn_metric metric, uint64_t rank)
{
    anyn_value score;
    bool is_reversed = metric == ANYN_EQUAL || (metric == ANYN_NCC && rank <= INT64_MAX);
    score.u = is_reversed ? rank ^ INT64_MAX : rank;
    return score;
}

struct candidate {
    uint64_t rank;
    uint64_t index; /* of its position, which grows in row order */
};

SHARED bool precedes(struct candidate a, struct candidate b)
{
    return a.rank < b.rank || (a.rank == b.rank && a.index < b.index);
}

/* For qsort. */
SHARED_COLD int compare_candidates(const void *first, const void *second)
{
    struct candidate a = *(const struct candidate *)first;
    struct candidate b = *(const struct candidate *)second;
    return precedes(b, a) - precedes(a, b);
}

#endif
