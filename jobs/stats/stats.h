/* The min, max, sum, mean and std of every array in some files, with NaNs counted and skipped. */
#ifndef ANYN_JOBS_STATS_STATS_H
#define ANYN_JOBS_STATS_STATS_H

#include "formats/file.h"
#include "jobs/shared/progress.h"
#include "jobs/stats/along.h"
#include "jobs/stats/histogram.h"

#include <stdio.h>

struct stats_request {
    char *const *paths; /* they must outlive the report */
    size_t path_count;
    struct reading reading;
    struct histogram_request histogram;
    struct axis_list axes; /* if there are any, the figures are those of each line */
    int device;
    struct listener listener;
    struct team *team; /* may be NULL */
};

struct file_stats {
    const char *path;
    struct array_file file;
    anyn_result *results;         /* one for each of its arrays */
    struct histogram *histograms; /* likewise, if they were asked for */
    struct along *alongs;         /* likewise, in place of the results, if there were axes */
};

struct stats_report {
    int device;
    struct file_stats *files;
    size_t file_count;
    struct buffer received; /* from other ranks; its arrays may point into it */
};

/* One file's failure is the whole job's, and leaves no report. */
anyn_status stats_run(const struct stats_request *request, struct stats_report *report);
void stats_free(struct stats_report *report);

static inline bool has_values(const anyn_result *result)
{
    return result->count > result->nan_count;
}

void stats_write_text(FILE *out, const struct stats_report *report);
void stats_write_json(FILE *out, const struct stats_report *report);

#endif
