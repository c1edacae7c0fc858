/* What follows the headline of a comparison's text. */
#ifndef ANYN_JOBS_COMPARE_TEXT_H
#define ANYN_JOBS_COMPARE_TEXT_H

#include "jobs/compare/compare.h"

/* One pair, in full. */
void compare_write_pair(FILE *out, const struct compare_report *report, const struct pair *pair);

/* Several, a line each. */
void compare_write_rows(FILE *out, const struct compare_report *report);

#endif
