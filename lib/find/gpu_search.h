/* One call's stay on a GPU: the scene that it lays out there, and the memory that it borrows. */
#ifndef ANYN_FIND_GPU_SEARCH_H
#define ANYN_FIND_GPU_SEARCH_H

#include "core/arena.h"
#include "cuda/spare.h"
#include "cuda/staging.h"
#include "find/backends.h"
#include "find/kernel.h"
#include "find/transform_kernel.h"

/* How the transforms would take the whole map: in bands of rows, and a band in batches of blocks.
 */
struct gpu_transforms {
    double cycles; /* roughly; infinite if direct sums are the quicker, and then it has no memory */
    struct axis_plan across, down;
    uint32_t band_lines, batch_blocks;
    struct twiddles *twiddles;
    struct point *transformed, *spectra, *correlated;
    struct correlations correlations;
};

struct gpu_search {
    struct find_job *job;
    struct visit visit;
    const struct kernel *any; /* of its kernels, for what that knows of the card */
    struct scratch *scratch;
    struct fold fold;
    struct scene given; /* the caller's images, and the standings' tiles, but no layout */
    struct scene scene; /* that is scored: the same, or else folded */
    void *folded_map;
    anyn_dtype folded_dtype;
    uint32_t tiles, given_tiles;
    uint32_t pooled_tiles; /* that the pool has room for */
    void *pool;
    uint32_t correlated_tiles; /* that Hopper's kernel has room for; 0 if it is not to be used */
    void *correlated;
    struct gpu_transforms transforms;
    struct bound_launch bounding; /* with no patches if bounds are not worth their cost */
    struct standings standings;
    struct picks *picks;
    void *map;                 /* a stand-in for one in host memory; or NULL */
    void *copies[2];           /* likewise for the sample and the image */
    char *questions, *answers; /* pinned, of STAGE_BYTES each */
};

/* ---- gpu_kernels.c ------------------------------------------------------------------------- */

/* One for sums of 64 bits follows its twin for 32. */
enum find_kernel {
    LAY,
    FOLD,
    UNFOLD,
    STRIPS,
    BOXES,
    PATCHES,
    BOUNDS,
    TWIDDLES,
    ROWS_FORWARD,
    COLUMNS_BOTH_WAYS,
    ROWS_BACKWARD,
    OPAQUE_32,
    DIRECT_32,
    DIRECT_64,
    EDGES_32,
    EDGES_64,
    TRANSFORMED_32,
    TRANSFORMED_64,
    SAD_32,
    SAD_64,
    EQUAL_32,
    BEST,
    PICKS,
    EQUAL_PIXELS,
    HOPPER_CORRELATIONS, /* the last, since other cards lack it */
    FIND_KERNELS
};

anyn_status search_kernel(const struct kernel **kernel, const struct visit *visit,
                          enum find_kernel which);

/* Whether the build has the kernel that only Hopper runs, and this is such a card. */
bool is_hopper(const struct kernel *any);

/* These two queue their work. */
anyn_status search_launch(const struct gpu_search *search, enum find_kernel which, uint64_t blocks,
                          void *argument);
anyn_status search_fill(const struct gpu_search *search, void *memory, uint8_t byte, size_t bytes);

/* Waits for it, and reports how much of the job is done. */
static inline anyn_status search_wait(struct gpu_search *search)
{
    TRY(visit_wait(&search->visit));
    return report_progress(&search->job->reporter, search->job->done);
}

/* ---- gpu_plan.c ---------------------------------------------------------------------------- */

/* With no memory, it plans everything and returns the bytes of device memory that that takes. With
 * those, it says where each part is. */
size_t search_arrange(struct gpu_search *search, void *memory);

/* Roughly how many cycles direct sums take: a multiprocessor for one tile, and the card for some.
 */
uint64_t tile_cycles(const struct scene *scene, const struct kernel *any);
double direct_cycles(const struct scene *scene, const struct kernel *any, uint32_t tiles);

/* The blocks among which a tile is worth sharing, at most. */
uint32_t most_parts(const struct gpu_search *search);

/* The bytes in each of a position's sums. */
unsigned sum_bytes(const struct scene *scene);

static inline enum find_kernel for_sums(enum find_kernel narrow, const struct scene *scene)
{
    return narrow + (sum_bytes(scene) == 8);
}

static inline size_t tile_sums_bytes(const struct scene *scene)
{
    return (size_t)terms_of(scene->metric) * TILE_AREA * sum_bytes(scene);
}

static inline uint32_t tiles_in(const struct scene *scene)
{
    return scene->tiles_across * divide_up(scene->down, TILE_HEIGHT);
}

/* ---- gpu_transform_plan.c, gpu_transforms.c ------------------------------------------------ */

/* `other_bytes` is what the rest of the search borrows. */
struct gpu_transforms plan_transforms_on_gpu(const struct scene *scene, const struct kernel *any,
                                             size_t other_bytes);
void take_for_transforms(struct gpu_transforms *transforms, const struct scene *scene,
                         struct arena *arena);

static inline uint32_t band_rows(const struct gpu_transforms *transforms, const struct scene *scene)
{
    return min_u64((uint64_t)transforms->band_lines * transforms->down.step, scene->down);
}

/* The rows that are transformed for so many of pixels. */
static inline uint32_t whole_lines(uint64_t rows)
{
    return divide_up(rows, MOST_LINES) * MOST_LINES;
}

/* With several planes, a line's place among the results first holds all of its products. */
static inline uint32_t line_rows(const struct gpu_transforms *transforms, const struct scene *scene)
{
    return colours_of(&scene->image) > 1 ? transforms->down.length
                                         : whole_lines(transforms->down.step);
}

/* Queues the correlations of the band that starts at row `top`, after those of all above it. */
anyn_status correlate_band(struct gpu_search *search, uint32_t top);

/* ---- gpu_scores.c, gpu_matches.c ----------------------------------------------------------- */

/* `launch` says where the scores go. Both leave their last kernel running. */
anyn_status score_all_tiles(struct gpu_search *search, struct score_launch launch);
anyn_status score_listed_tiles(struct gpu_search *search, struct score_launch launch,
                               const uint32_t *tiles, uint32_t count);

/* Sets job->count, and each match but for its percent_equal. At least one is wanted. */
anyn_status find_matches(struct gpu_search *search);

#endif
