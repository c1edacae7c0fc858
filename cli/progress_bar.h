/* A progress bar on standard error, only on a terminal and only once the work has proved long. */
#ifndef ANYN_CLI_PROGRESS_BAR_H
#define ANYN_CLI_PROGRESS_BAR_H

#include "jobs/shared/progress.h"

struct progress_bar {
    double start, next_draw; /* in seconds on the monotonic clock */
    bool shown;
};

/* Starts the clock, and returns the listener to put in a request. */
struct listener progress_bar_start(struct progress_bar *bar);

/* Leaves the terminal as if there had been no bar. Call it before printing anything. */
void progress_bar_clear(struct progress_bar *bar);

#endif
