/* Where the picture in one file, the sample, best fits in that of another. */
#ifndef ANYN_JOBS_FIND_FIND_H
#define ANYN_JOBS_FIND_FIND_H

#include "jobs/find/rule.h"
#include "jobs/find/side.h"
#include "jobs/shared/sided_reading.h"

#include <stdio.h>

/* Its strings must outlive the report. */
struct find_request {
    const char *paths[SIDES]; /* the sample's, then the image's */
    struct sided_reading reading;
    struct find_rule rule;
    const char *picture_name; /* the path that a picture of the matches is for; NULL for none */
    int device;
    struct listener listener;
};

struct find_report {
    struct find_side sides[SIDES]; /* as they were searched, but without their pixels */
    struct find_notes notes;
    anyn_search search;
    anyn_found found;
    anyn_match *matches; /* found.count of them, the best first */

    const char *picture_name;
    struct buffer png; /* empty unless a picture was asked for */
};

/* Finding nothing is ANYN_OK. A failure leaves no report. */
anyn_status find_run(const struct find_request *request, struct find_report *report);
void find_free(struct find_report *report);

void find_write_text(FILE *out, const struct find_report *report);
void find_write_json(FILE *out, const struct find_report *report);

#endif
