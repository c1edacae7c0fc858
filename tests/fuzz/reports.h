/* Runs a job and writes its report both ways, which must be fit for a terminal and valid JSON. */
#ifndef ANYN_TESTS_FUZZ_REPORTS_H
#define ANYN_TESTS_FUZZ_REPORTS_H

#include "jobs/compare/compare.h"
#include "jobs/find/find.h"
#include "jobs/plan/plan.h"
#include "jobs/stats/stats.h"

/* Returns the JSON, to be freed; or NULL for a refusal. */
char *try_stats(const struct stats_request *request);

void try_compare(const struct compare_request *request);
void try_find(const struct find_request *request);
void try_plan(const struct plan_request *request);

#endif
