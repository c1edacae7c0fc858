/* Lays lines out over threads and blocks. `resident` is how many blocks the GPU runs at once. */
#ifndef ANYN_AXES_GPU_PLAN_H
#define ANYN_AXES_GPU_PLAN_H

#include "axes/kernel.h"

struct axes_plan {
    enum form form;
    unsigned blocks;
};

/* The launch starts with its lines, and zeros for the rest of its geometry. */
struct axes_plan plan_tallies(struct axes_launch *launch, unsigned resident);

/* Changes that for the exact kernel, and returns its blocks. */
unsigned plan_second_look(struct axes_launch *launch, unsigned resident);

#endif
