/* What to search for, as the user says it. */
#ifndef ANYN_JOBS_FIND_RULE_H
#define ANYN_JOBS_FIND_RULE_H

#include "jobs/shared/settings.h"

#include <stdbool.h>

/* All zeros is the best match by ssd. */
struct find_rule {
    anyn_metric metric;
    uint64_t top;          /* the most matches to give; 0 for one */
    const char *threshold; /* as typed, since its meaning depends on the metric; NULL for none */
    bool no_alpha;         /* every channel is scored */
};

/* The fields of struct find_rule. */
extern const struct setting find_settings[];

const char *metric_name(anyn_metric metric);

/* `pixels` is how many of the sample's are scored, which only a percentage needs. */
anyn_status find_rule_search(const struct find_rule *rule, uint64_t pixels, anyn_search *search);

#endif
