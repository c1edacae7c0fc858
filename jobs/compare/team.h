/* What a comparison needs in order to be shared by a team. */
#ifndef ANYN_JOBS_COMPARE_TEAM_H
#define ANYN_JOBS_COMPARE_TEAM_H

#include "jobs/compare/compare.h"

/* Whether there is a team, and both inputs can be divided. If not, the first rank works alone. */
anyn_status compare_is_shared(const struct compare_request *request, bool *is_shared);

/* Brings the figures of all pairs, and the marks of the picture, to the first rank. */
anyn_status compare_collect(struct team *team, struct compare_report *report);

#endif
