/* Whether the arrays of file a match those of the reference b, and where they do not. */
#ifndef ANYN_JOBS_COMPARE_COMPARE_H
#define ANYN_JOBS_COMPARE_COMPARE_H

#include "core/dtype.h"
#include "jobs/compare/picture.h"
#include "jobs/compare/rule.h"
#include "jobs/shared/sided_reading.h"

#include <stdio.h>

/* Its strings must outlive the report. */
struct compare_request {
    const char *paths[SIDES];
    struct sided_reading reading;
    struct compare_rule rule;
    const char *picture_name; /* the path that a picture of the mismatches is for; NULL for none */
    int device;
    struct listener listener;
    struct team *team; /* may be NULL */
};

/* The worst first. */
enum verdict { SHAPES_DIFFER, DIFFERENT, ONLY_IN_A, ONLY_IN_B, CLOSE, EQUAL, VERDICTS };

/* An anyn_report without its room for 64 axes, since a checkpoint may have 200,000 pairs. */
struct figures {
    double rtol, atol, rmse;
    uint64_t count, unequal, mismatches, nonfinite_mismatches, matched_nans;
    anyn_pair first, first_nonfinite;
    anyn_error max_abs, max_rel, max_ulps;
    uint64_t (*region)[2]; /* NULL if there is no finite mismatch */
};

/* An array and its counterpart, of which one may be NULL. */
struct pair {
    struct array *arrays[SIDES];
    enum verdict verdict;
    bool was_compared;      /* element by element; for what is not numbers, byte by byte */
    struct figures figures; /* if so */
    bool is_finished;       /* they are known to this rank */
    uint64_t pixel_mismatches;

    /* The first fields that differ, in two columns of text; otherwise NULL. */
    char *fields[SIDES];
    uint64_t field_row;
};

/* It points into itself, so it must not be moved. */
struct compare_report {
    int device;
    struct compare_rule rule;
    struct array_file files[SIDES];
    struct pair *pairs;
    const struct pair **worst_first;
    size_t pair_count;
    bool same;

    const char *picture_name;
    struct picture picture; /* its PNG is empty if no arrays of numbers were compared */
};

/* Files that differ are ANYN_OK. A failure leaves no report. */
anyn_status compare_run(const struct compare_request *request, struct compare_report *report);
void compare_free(struct compare_report *report);

void compare_write_text(FILE *out, const struct compare_report *report);
void compare_write_json(FILE *out, const struct compare_report *report);

static inline const char *pair_name(const struct pair *pair)
{
    if (pair->arrays[0] && pair->arrays[0]->name)
        return pair->arrays[0]->name;
    return pair->arrays[1] ? pair->arrays[1]->name : NULL;
}

static inline bool pair_has_figures(const struct pair *pair)
{
    return pair->was_compared && !pair->arrays[0]->not_numbers;
}

static inline bool pair_has_pixels(const struct pair *pair)
{
    return pair_has_figures(pair) && (pair->arrays[0]->is_image || pair->arrays[1]->is_image);
}

static inline uint64_t pair_pixel_count(const struct pair *pair)
{
    return pair->arrays[0]->shape.extents[0] * pair->arrays[0]->shape.extents[1];
}

static inline size_t pair_region_bytes(const struct pair *pair)
{
    return max_u64(pair->arrays[0]->shape.axes, 1) * sizeof *pair->figures.region;
}

/* For a pair with figures. If so, |a - b| is an exact integer. */
static inline bool pair_is_of_integers(const struct pair *pair)
{
    return !is_float(pair->arrays[0]->dtype) && !is_float(pair->arrays[1]->dtype);
}

#endif
