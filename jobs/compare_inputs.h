/* Opening the two files of a comparison with their options. */
#ifndef ANYN_JOBS_COMPARE_INPUTS_H
#define ANYN_JOBS_COMPARE_INPUTS_H

#include "jobs/compare.h"

/* An option for both need suit only one of the files, so one may be left with no arrays. Free both
 * even if this fails. */
anyn_status compare_open(const struct compare_request *request, struct array_file files[SIDES]);

#endif
