/* Cuts a piece of the hard leaves into tasks of about equal cost. The leaves crowd into its lowest
 * words, so a task there may be a few words wide, and one at the top many segments. The cuts never
 * change the sum. */
#ifndef ANYN_COUNT_SCHEDULE_H
#define ANYN_COUNT_SCHEDULE_H

#include "count/plan.h"

enum { MOST_BANDS = 96 };

/* A band's tasks are alike. */
struct band {
    uint64_t first_word;
    uint32_t first_task, task_words;
};

struct schedule {
    uint32_t tasks;
    struct band bands[MOST_BANDS + 1]; /* one more marks where the last ends */
};

struct task {
    uint64_t first_word, end_word;
};

SHARED struct task task_of(const struct schedule *schedule, uint32_t number)
{
    uint32_t i = 0;
    while (schedule->bands[i + 1].first_task <= number)
        i++;
    struct band band = schedule->bands[i];
    uint64_t first = band.first_word + (uint64_t)(number - band.first_task) * band.task_words;
    struct task task = {first, min_u64(first + band.task_words, schedule->bands[i + 1].first_word)};
    return task;
}

#ifndef __CUDACC__

/* What one of a device's workers takes, in nanoseconds. */
struct costs {
    uint32_t segment_words;
    double word;    /* to strike out of it */
    double visit;   /* for a prime to visit a segment */
    double recount; /* more, if it has any leaves there */
    double leaf;    /* for a prime or a number of the wheel that may be a leaf's factor */
    double shortest_task, longest_task;
};

/* Makes about `wanted` tasks, unless they would be too short or too long. */
void make_schedule(struct schedule *schedule, const struct plan *plan, struct piece piece,
                   const struct costs *costs, uint32_t wanted);

#endif

#endif
