/* What find's entry points need from each device. */
#ifndef ANYN_FIND_BACKENDS_H
#define ANYN_FIND_BACKENDS_H

#include "core/placement.h"
#include "core/reporter.h"
#include "find/pixels.h"

enum { SAMPLE_ARRAY, IMAGE_ARRAY, MAP_ARRAY };

/* One call, checked. It wants either a map or matches. */
struct find_job {
    anyn_image sample, image; /* with their true pitches, and has_alpha 0 or 1 */
    anyn_metric metric;
    uint64_t across, down; /* the positions */

    void *map;
    anyn_dtype map_dtype;

    anyn_match *matches;
    uint64_t capacity;
    uint64_t rank_limit; /* a match's rank is below this */

    struct placement placement;
    struct reporter reporter;
    double done; /* the share of the work, which never falls */

    uint64_t pixels; /* of the sample that are scored */
    uint64_t count;  /* of the matches written */
};

static inline uint64_t row_bytes(const anyn_image *image)
{
    return image->width * pixel_bytes(image);
}

/* Of a copy with no gaps. */
static inline size_t packed_bytes(const anyn_image *image)
{
    return row_bytes(image) * image->height;
}

static inline uint64_t pitch_bytes(const anyn_image *image)
{
    return image->pitch < 0 ? -(uint64_t)image->pitch : (uint64_t)image->pitch;
}

/* From an image's lowest byte to its highest. */
static inline struct array_bytes bytes_of_image(const anyn_image *image)
{
    return (struct array_bytes){pixel_at(image, 0, image->pitch < 0 ? image->height - 1 : 0),
                                (image->height - 1) * pitch_bytes(image) + row_bytes(image)};
}

static inline size_t map_bytes(const struct find_job *job)
{
    return job->map ? job->across * job->down * size_of(job->map_dtype) : 0;
}

/* A back end calls this before it writes anything. It refuses a sample with no pixel to score, and
 * a map whose type is too narrow for so many. */
anyn_status find_set_pixels(struct find_job *job, uint64_t pixels);

/* Each fills the map; or the matches, but for their percent_equal. The CPU's is given memory that
 * it can reach, and the default float mode on the calling thread. */
anyn_status find_on_cpu(struct find_job *job);
anyn_status find_on_gpu(struct find_job *job);

/* Roughly how long the CPU would take; and a GPU, to score every position. */
double find_cpu_nanoseconds(const struct find_job *job);
double find_gpu_nanoseconds(const struct find_job *job, int device);

/* Copies an image's rows, without their gaps, between any two kinds of memory, and makes `image`
 * describe the copy. It returns when the copy is complete. */
anyn_status image_move(anyn_image *image, void *to, const struct placement *placement);

/* For tests: makes a GPU take every ssd and ncc by transforms of these lengths, as few at once as
 * fit in `room` bytes. Zeros leave the choice to it again. */
void find_force_transforms(uint32_t width, uint32_t height, size_t room);

/* For tests: makes both devices fold every search into segments of this length, which is a power
 * of two; or 0, to leave the choice to them again. */
void find_force_fold(uint32_t length);

/* Loads the kernels on a GPU; and whether that has been done. */
anyn_status find_warm_up(int device);
bool find_is_warm(int device);

#endif
