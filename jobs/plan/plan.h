/* The geometry of a launch: planned, or checked, and on request timed against others. */
#ifndef ANYN_JOBS_PLAN_PLAN_H
#define ANYN_JOBS_PLAN_PLAN_H

#include "formats/shape.h"
#include "jobs/shared/settings.h"

#include <stdio.h>

struct plan_request {
    uint64_t count;
    struct shape grid, block; /* with no axes, they are the planner's to choose */
    uint32_t arch, index_bits;
    bool grid_stride, reduces, sweep;
    int device;
};

/* The fields of struct plan_request but the count and the device. */
extern const struct setting plan_settings[];

struct plan_report {
    anyn_launch launch;
    bool planned;    /* or else the grid was given */
    bool loop_added; /* the kernel was said to have no loop, and needs one */
    anyn_verdict verdict;
    anyn_ranking ranking; /* empty unless a sweep was asked for, and the launch would work */
};

anyn_status plan_run(const struct plan_request *request, struct plan_report *report);

void plan_write_text(FILE *out, const struct plan_report *report);
void plan_write_json(FILE *out, const struct plan_report *report);

#endif
