/* ssd and ncc of a small sample, by direct sums over its scored values, which are called taps. */
#ifndef ANYN_FIND_CPU_TAPS_H
#define ANYN_FIND_CPU_TAPS_H

#include "find/cpu.h"

/* Transforms are the quicker long before this. It also keeps every sum exact in an f64. */
enum { MOST_TAPS = 256 };

/* All but the method's function and state. A sample that is too large takes for ever. */
static inline struct method plan_taps(const struct find_job *job, unsigned threads)
{
    enum { WIDEST = 192, POSITIONS = 3072 }; /* so that a plane of pixels stays in the cache */
    const anyn_image *sample = &job->sample;
    unsigned colours = colours_of(sample);
    uint32_t width = divide_up(job->across, divide_up(job->across, WIDEST));
    uint64_t pitch = width + sample->width - 1;
    uint32_t height = min_u64(job->down, divide_up(POSITIONS, pitch));
    double for_rows =
        (double)(height + sample->height - 1) * (20 + 0.3 * (double)(pitch * colours));
    double for_a_position =
        0.125 * (double)(job->pixels * colours) + (job->metric == ANYN_NCC ? 4 : 1);
    bool fits = area_of(sample) * colours <= MOST_TAPS;
    return (struct method){width, height, threads,
                           fits ? for_rows + for_a_position * (double)(pitch * height) : INFINITY,
                           .shows_progress = true};
}

/* cpu_taps.c gives this for each instruction set. It fills the map, or finds the matches. */
typedef anyn_status taps_variant(struct crew *crew, struct moments sample);

#endif
