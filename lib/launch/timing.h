/* The part of a sweep that needs a GPU. A build with no nvcc answers from cuda/absent.c. */
#ifndef ANYN_LAUNCH_TIMING_H
#define ANYN_LAUNCH_TIMING_H

#include "anyn.h"

/* Sets the seconds of each geometry on ranking->device: infinity where the launcher refused. */
anyn_status time_geometries(anyn_ranking *ranking, anyn_launcher *launcher, void *context,
                            void *stream);

/* anyn_launch_sweep for a built-in kernel, the max of launch->count floats, on ANYN_GPU(n). */
anyn_status sweep_built_in_max(const anyn_launch *launch, anyn_ranking *ranking, int device);

#endif
