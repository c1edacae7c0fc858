/* The GPU side of a build without nvcc: all memory is host memory, and asking for a GPU fails. */
#include "axes/backends.h"
#include "compare/backends.h"
#include "compare/moduli.h"
#include "core/status.h"
#include "count/backends.h"
#include "cuda/gpu.h"
#include "cuda/lent.h"
#include "cuda/spare.h"
#include "find/backends.h"
#include "histogram/backends.h"
#include "launch/timing.h"
#include "map/backends.h"
#include "primes/primality_backends.h"
#include "primes/sieve.h"
#include "reduce/backends.h"
#include "views/gather.h"
#include "warm_up.h"

#include <math.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static anyn_status absent(void)
{
    return FAIL(ANYN_NO_GPU, "no usable GPU: this anyn was built without CUDA; "
                             "put nvcc on the PATH and build it again");
}

/* ---- Answers other than that failure --------------------------------------------------------- */

anyn_status gpu_find_memory(struct memory *memory, const void *data, size_t bytes)
{
    *memory = (struct memory){.kind = MEMORY_HOST, .data = data};
    return ANYN_OK;
}

bool gpu_is_idle(int device, void *stream)
{
    return false;
}

anyn_status gpu_resume(void)
{
    return ANYN_OK;
}

void gpu_limit_grids(unsigned blocks)
{
}

anyn_status anyn_gpu_count(int *count)
{
    REQUIRE(count);
    *count = 0;
    return absent();
}

anyn_status anyn_workspace_destroy(anyn_workspace *workspace)
{
    return workspace ? absent() : ANYN_OK;
}

void spare_return(struct spare spare, anyn_status status)
{
}

bool sieve_is_warm(int device)
{
    return false;
}

double find_gpu_nanoseconds(const struct find_job *job, int device)
{
    return INFINITY;
}

void find_force_transforms(uint32_t width, uint32_t height, size_t room)
{
}

bool find_is_warm(int device)
{
    return false;
}

/* ---- Devices and their memory ---------------------------------------------------------------- */

anyn_status anyn_gpu_describe(int device, anyn_gpu_info *info)
{
    return absent();
}

anyn_status anyn_synchronize(int device, void *stream)
{
    return absent();
}

anyn_status anyn_workspace_create(anyn_workspace **workspace, int device)
{
    return absent();
}

anyn_status workspace_in_lent_memory(anyn_workspace **workspace, void *memory, int device)
{
    return absent();
}

anyn_status queue_upload(void *to, const void *from, size_t bytes, int device, void *stream)
{
    return absent();
}

anyn_status gpu_check(int device)
{
    return absent();
}

anyn_status gpu_warm_up(int device)
{
    return absent();
}

anyn_status gpu_alloc(void **pointer, size_t bytes, enum memory_kind kind, int device)
{
    return absent();
}

anyn_status gpu_free(void *pointer, struct memory memory)
{
    return absent();
}

anyn_status gpu_copy(void *to, const void *from, size_t bytes, int device)
{
    return absent();
}

anyn_status gpu_read(const void *data, size_t bytes, anyn_workspace *workspace)
{
    return absent();
}

anyn_status spare_borrow(struct spare *spare, size_t bytes, int device)
{
    return absent();
}

/* ---- The operations -------------------------------------------------------------------------- */

anyn_status axes_with_gpu(struct outcome *outcome, struct request *slab,
                          const struct placement *placement)
{
    return absent();
}

anyn_status compare_enqueue(const struct terms *terms, struct pairs pairs, anyn_report *report,
                            anyn_workspace *workspace, const anyn_options *options)
{
    return absent();
}

anyn_status compare_with_gpu(struct comparison *comparison, struct pairs pairs,
                             const struct placement *placement,
                             const struct arrangement *arrangement)
{
    return absent();
}

anyn_status count_on_gpu(uint64_t *sum, const struct plan *plan, const anyn_options *options,
                         int device)
{
    return absent();
}

anyn_status count_warm_up(int device)
{
    return absent();
}

anyn_status find_on_gpu(struct find_job *job)
{
    return absent();
}

anyn_status find_warm_up(int device)
{
    return absent();
}

anyn_status gather_on_gpu(void *to, const struct view *view, const struct placement *placement,
                          int array)
{
    return absent();
}

anyn_status histogram_fetch(struct histogram *histogram, const struct placement *placement,
                            anyn_status status)
{
    return absent();
}

anyn_status histogram_send(struct histogram *histogram, const struct placement *placement)
{
    return absent();
}

anyn_status histogram_with_gpu(struct histogram *histogram, const void *data, uint64_t count,
                               const struct placement *placement, struct stencil stencil)
{
    return absent();
}

anyn_status image_move(anyn_image *image, void *to, const struct placement *placement)
{
    return absent();
}

anyn_status map_enqueue(const struct map *map, const struct placement *placement)
{
    return absent();
}

anyn_status map_with_gpu(const struct map *map, const struct placement *placement)
{
    return absent();
}

anyn_status moduli_with_gpu(struct misses *misses, const struct rule *rule,
                            struct complex_pairs pairs, const struct placement *placement)
{
    return absent();
}

anyn_status reduce_enqueue(struct question question, const void *data, uint64_t count,
                           anyn_result *result, anyn_workspace *workspace,
                           const anyn_options *options)
{
    return absent();
}

anyn_status reduce_with_gpu(struct partial *partial, const void *data, uint64_t count,
                            uint64_t first, const struct placement *placement,
                            const struct arrangement *arrangement)
{
    return absent();
}

anyn_status sieve_on_gpu(struct range_job *job, struct stretch stretch, int device)
{
    return absent();
}

anyn_status sieve_warm_up(int device)
{
    return absent();
}

anyn_status sweep_built_in_max(const anyn_launch *launch, anyn_ranking *ranking, int device)
{
    return absent();
}

anyn_status test_with_gpu(struct test_job *job)
{
    return absent();
}

anyn_status time_geometries(anyn_ranking *ranking, anyn_launcher *launcher, void *context,
                            void *stream)
{
    return absent();
}

/* NOLINTEND(misc-unused-parameters) */
