/* The GPU that a launch is planned for or checked against: a real one, or an architecture. */
#ifndef ANYN_LAUNCH_TARGET_H
#define ANYN_LAUNCH_TARGET_H

#include "anyn.h"
#include "anyn/launch.h"

enum { OLD_GRID_LIMIT = 65535 }; /* along x in code for sm_2x, and along y and z to this day */

struct architecture {
    unsigned arch;
    unsigned threads, blocks; /* that one multiprocessor runs at once */
    unsigned multiprocessors; /* in a typical large card; only advice on speed depends on it */
};

/* Oldest first, and ending with {0}. */
extern const struct architecture architectures[];

struct target {
    anyn_limits limits; /* for a kernel that is not short of registers or shared memory */
    char words[sizeof((anyn_verdict *)0)->limits];
};

/* Chooses as anyn_launch_check says. `arch` may be 0. */
anyn_status target_find(struct target *target, unsigned arch, int device);

#endif
