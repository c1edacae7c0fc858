/* What a search refuses. */
#ifndef ANYN_FIND_CHECKS_H
#define ANYN_FIND_CHECKS_H

#include "find/backends.h"

/* For its sums to fit 63 bits. */
static inline bool is_too_large_a_sample(const anyn_image *sample)
{
    return area_of(sample) * colours_of(sample) > INT32_MAX;
}

/* Sets the job's images, metric and positions. */
anyn_status find_set_images(struct find_job *job, const anyn_image *sample, const anyn_image *image,
                            anyn_metric metric);

/* These follow it. */
anyn_status find_set_threshold(struct find_job *job, const anyn_search *search);
anyn_status find_set_map(struct find_job *job, void *scores, anyn_dtype dtype);

#endif
