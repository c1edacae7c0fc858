/* `stats --axis` on a file that a team shares. Each line is one rank's alone. */
#ifndef ANYN_JOBS_STATS_ALONG_TEAM_H
#define ANYN_JOBS_STATS_ALONG_TEAM_H

#include "jobs/shared/parcel.h"
#include "jobs/stats/along.h"

/* As along_measure, for a scanner that has a team. The first rank gets every line. */
anyn_status along_measure_shared(struct along *alongs, const struct axis_list *axes,
                                 struct array_file *file, struct scanner *scanner);

/* Packs the lines that this rank has measured, or unpacks another's among them. */
anyn_status along_carry(struct parcel *parcel, struct along *along);

#endif
