/* Which arrays are compared with which, and what the outcome is. */
#ifndef ANYN_JOBS_COMPARE_PAIRS_H
#define ANYN_JOBS_COMPARE_PAIRS_H

#include "jobs/compare/compare.h"

/* Makes the pairs of the open files, in a's order, and marks those that are to be compared. */
anyn_status pairs_make(struct compare_report *report);

anyn_status pair_keep_figures(struct pair *pair, const anyn_report *report);

/* For a pair that has been compared, while its files are still open. */
anyn_status pair_keep_differing_fields(struct pair *pair);

/* Gives the verdicts and ranks the pairs, once the files are finished. */
anyn_status pairs_judge(struct compare_report *report);

#endif
