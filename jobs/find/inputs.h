/* Reading the sample and the image whole. */
#ifndef ANYN_JOBS_FIND_INPUTS_H
#define ANYN_JOBS_FIND_INPUTS_H

#include "jobs/find/find.h"

/* Fills in report->sides, whose memory the caller frees even after a failure. */
anyn_status find_read(const struct find_request *request, struct find_report *report);

#endif
