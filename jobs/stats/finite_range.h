/* The lowest and highest finite values of an array that also has infinities. */
#ifndef ANYN_JOBS_STATS_FINITE_RANGE_H
#define ANYN_JOBS_STATS_FINITE_RANGE_H

#include "jobs/shared/scan.h"

/* Changes the result's min and max to the finite ones, by reading the item again. */
anyn_status find_finite_range(anyn_result *result, struct item item, struct route route,
                              struct scanner *scanner);

#endif
