/* The figures of `stats --axis`: those of each line along some axes, with NaNs skipped. */
#ifndef ANYN_JOBS_STATS_ALONG_H
#define ANYN_JOBS_STATS_ALONG_H

#include "jobs/shared/json.h"
#include "jobs/shared/scan.h"
#include "jobs/shared/settings.h"

#include <stdio.h>

/* As typed: a negative one counts from the last. */
struct axis_list {
    int count;
    int axes[MAX_AXES];
};

extern const struct setting axis_settings[];

enum along_figure {
    ALONG_MIN,
    ALONG_ARGMIN,
    ALONG_MAX,
    ALONG_ARGMAX,
    ALONG_SUM,
    ALONG_MEAN,
    ALONG_STD,
    ALONG_FIGURES
};

/* Of one array. Only the sums mean anything for a line that has no values. */
struct along {
    struct shape axes; /* the numbers of the reduced ones, rising */
    struct shape kept; /* the extents of the others */
    uint64_t lines, length;
    uint64_t first_line, end_line; /* those that were measured here: all, but in a team */
    anyn_dtype dtypes[ALONG_FIGURES];
    void *figures[ALONG_FIGURES];
};

/* 0 if the axes do not suit the shape. */
uint64_t along_line_count(const struct axis_list *axes, const struct shape *shape);

/* Reads the whole file, and fills an `along`, from zeros, for each of its arrays of numbers. */
anyn_status along_measure(struct along *alongs, const struct axis_list *axes,
                          struct array_file *file, struct scanner *scanner);
void alongs_free(struct along *alongs, size_t count);

/* For a team: whether an array is better left to one rank; and one array, or a portion of it. */
anyn_status along_stays_whole(bool *stays, const struct axis_list *axes, const struct array *array,
                              unsigned ranks);
anyn_status along_measure_item(struct along *along, const struct axis_list *axes,
                               struct array_file *file, struct item item, struct scanner *scanner);

void along_write_text(FILE *out, const struct along *along);

void along_set_json(struct json *json, const struct along *along);

#endif
