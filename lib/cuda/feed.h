/* Feeds arrays to the device that works on them, whatever memory each is in. Those that must be
 * staged go a portion at a time, each copied while its neighbour is worked on. */
#ifndef ANYN_CUDA_FEED_H
#define ANYN_CUDA_FEED_H

#include "core/placement.h"
#include "cuda/scratch.h"

/* The elements from `start`, at addresses that the worker can reach. */
struct portion {
    const char *arrays[MAX_ARRAYS];
    uint64_t start, count;
};

struct feed {
    const struct placement *placement;
    int array_count;
    struct {
        void *data;
        const char *name;
        int element_bytes;
        bool is_output; /* written, and not read */
    } arrays[MAX_ARRAYS];
    uint64_t count, most_per_launch; /* elements */

    /* On a GPU, each launch is collected, with all that it writes, before the next. With no
     * `collect`, it is waited for. */
    anyn_status (*launch)(struct feed *feed, struct portion portion);
    anyn_status (*collect)(struct feed *feed, struct portion portion);
    anyn_status (*work_on_cpu)(struct feed *feed, struct portion portion);
    void *context;

    /* These are set for the calls above. */
    struct visit visit;
    struct scratch *scratch;
};

/* One blocking call on one element or more. */
anyn_status feed_run(struct feed *feed);

#endif
