/* What both forms of a comparison's text say: that for one pair, and that for several. */
#ifndef ANYN_JOBS_COMPARE_PHRASES_H
#define ANYN_JOBS_COMPARE_PHRASES_H

#include "jobs/compare/compare.h"
#include "jobs/shared/digits.h"

extern const char *const verdict_words[VERDICTS];

/* What the sides have in common, or else both. */
void write_type_and_shape(FILE *out, const struct pair *pair, char between);

bool types_differ(const struct pair *pair);

/* What follows "complex" in a remark; or NULL if neither side is. */
const char *complex_sides(const struct pair *pair);

bool is_nan_on(const struct pair *pair, int side, anyn_value value);

/* For a largest error of 0, which would otherwise read as a match. */
const char *zero_error_caveat(const struct pair *pair);

/* In their own types, an f16 and an f32 that differ could both be "0.1". */
struct digits value_text(const struct pair *pair, int side, anyn_value value);

struct digits largest_error_text(const struct pair *pair);
struct shape_text place_text(const struct pair *pair, uint64_t index);

/* For a pair of which a side is not numbers. */
void write_contents(FILE *out, const struct pair *pair);

bool has_other_content(const struct pair *pair);

/* Whether the first mismatch that is not finite would have matched but for --bitwise. */
bool nans_differ_in_bits(const struct compare_report *report, const struct pair *pair);

#endif
