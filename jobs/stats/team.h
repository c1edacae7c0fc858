/* What `stats` needs in order to be shared by a team. With none, these do nothing. */
#ifndef ANYN_JOBS_STATS_TEAM_H
#define ANYN_JOBS_STATS_TEAM_H

#include "jobs/stats/stats.h"

#define EVERY_RANK UINT64_MAX

/* Chooses, into zeros, the rank that reads each file. A file that is a large part of the job goes
 * to EVERY_RANK, if it can be divided. */
anyn_status stats_deal_files(const struct stats_request *request, uint64_t *readers);

/* Gives every rank the patterns that have matched on any. */
anyn_status stats_join_matches(struct team *team, uint64_t *matches);

/* Adds up the counts for a file that every rank has read a part of. */
anyn_status stats_add_histograms(struct team *team, struct file_stats *stats);

/* Brings the files that other ranks have read alone to the first. */
anyn_status stats_collect(struct team *team, struct stats_report *report, const uint64_t *readers);

#endif
