/* What the parts of the CPU back end share. Each way of scoring is a method that ranks one tile of
 * the map at a time. */
#ifndef ANYN_FIND_CPU_H
#define ANYN_FIND_CPU_H

#include "cpu/threads.h"
#include "find/backends.h"
#include "find/fold.h"

#include <stdatomic.h>

/* Of pixels, or of positions in the map. */
struct area {
    uint64_t x, y, width, height;
};

/* The threads of one call. */
struct crew {
    struct find_job *job;
    unsigned threads;
    atomic_bool is_cancelled;
};

/* As parallel_for, in the default float mode. It reports job->done, and leaves out the remaining
 * tasks once the caller cancels. */
void crew_run(struct crew *crew, unsigned threads, uint64_t count, task_function *function,
              void *context);

static inline anyn_status crew_status(const struct crew *crew)
{
    return crew->is_cancelled ? ANYN_CANCELLED : ANYN_OK;
}

/* Memory to be written at once, aligned for any vector. Release it with free. */
anyn_status allocate_scratch(void *pointer, size_t bytes);

struct method {
    uint32_t width, height; /* of a tile */
    unsigned threads;       /* that may each work on a tile */
    double nanoseconds;     /* for one tile, roughly */
    bool shows_progress;    /* its tiles are most of the job */

    /* Writes rows of `width` ranks. Those that cannot be matches may be NO_RANK. */
    void (*rank)(void *state, struct area tile, uint64_t *ranks, unsigned worker);
    void *state;
};

/* A method's tiles, in row order. */
struct tiles {
    struct crew *crew;
    struct method method;
    uint32_t across, count;
    uint64_t ranked; /* so far, for the progress */
};

static inline struct tiles tiles_of(struct crew *crew, struct method method)
{
    uint32_t across = divide_up(crew->job->across, method.width);
    return (struct tiles){crew, method, across, across * divide_up(crew->job->down, method.height),
                          0};
}

/* A tile_scorer for a struct tiles. With no list it takes the first `count`, and with no `bests` it
 * fills in the job's map. */
anyn_status rank_tiles(void *context, const uint32_t *list, uint32_t count, struct candidate *bests,
                       uint64_t *ranks);

/* Fills the map, or finds the matches' places and scores. */
anyn_status rank_every_tile(struct crew *crew, struct method method);

/* So do these: for ssd and ncc; for sad and equal; and from the map of a folded search. */
anyn_status find_by_transforms(struct crew *crew, struct moments sample);
anyn_status find_by_distances(struct crew *crew);
anyn_status find_by_unfolding(struct crew *crew, struct fold fold, const struct find_job *folded);

/* About how long the second takes one thread. */
double distances_nanoseconds(const struct find_job *job);

/* Writes the pixels of a folded sample or image. */
void fold_image(struct crew *crew, struct fold fold, const anyn_image *to, const anyn_image *from);

#endif
