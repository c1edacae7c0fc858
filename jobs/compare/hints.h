/* The lines after a comparison's figures: what was left out, and why arrays found no match. */
#ifndef ANYN_JOBS_COMPARE_HINTS_H
#define ANYN_JOBS_COMPARE_HINTS_H

#include "jobs/compare/compare.h"

void compare_write_hints(FILE *out, const struct compare_report *report);

#endif
