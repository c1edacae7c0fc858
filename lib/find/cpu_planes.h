/* Copying the sample and the image into the form that runs read. */
#ifndef ANYN_FIND_CPU_PLANES_H
#define ANYN_FIND_CPU_PLANES_H

#include "find/cpu_runs.h"

/* The caller frees the values, even if this fails. */
anyn_status planes_make(struct planes *planes, struct crew *crew, bool is_sample);

#endif
