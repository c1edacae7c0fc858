/* Which geometries a sweep times, and their order afterwards. */
#ifndef ANYN_LAUNCH_SWEEP_H
#define ANYN_LAUNCH_SWEEP_H

#include "launch/target.h"

/* Fills an empty ranking with distinct geometries, each legal and enough for the whole job. */
anyn_status sweep_list(anyn_ranking *ranking, const anyn_launch *launch, const anyn_limits *limits);

/* Puts the fastest first, and drops those that took forever. */
anyn_status sweep_rank(anyn_ranking *ranking);

#endif
