/* Opening the two files of a comparison or a search with their options. */
#ifndef ANYN_JOBS_SHARED_TWO_INPUTS_H
#define ANYN_JOBS_SHARED_TWO_INPUTS_H

#include "jobs/shared/sided_reading.h"

struct two_inputs {
    const char *const *paths;
    const struct sided_reading *reading;
    const char *picture_name; /* an output, which must be neither of them; NULL for none */
};

/* An option for both need suit only one of the files, so one may be left with no arrays. Free both
 * even if this fails. */
anyn_status open_two_inputs(const struct two_inputs *request, struct array_file files[SIDES]);

#endif
