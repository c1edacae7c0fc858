/* Picks a loop, and shares a large array out among threads. */
#include "cpu/float_mode.h"
#include "cpu/shares.h"
#include "cpu/variants.h"
#include "map/backends.h"

VARIANT_TABLE(kernels, map_kernel, map);

struct job {
    const struct map *map;
    uint64_t piece; /* in elements */
};

static void map_piece(void *context, uint64_t piece, unsigned worker)
{
    (void)worker;
    const struct job *job = context;
    uint64_t first = piece * job->piece;
    struct map part = map_part(*job->map, first, min_u64(job->piece, job->map->count - first));
    float_mode callers = use_default_float_mode();
    kernels[part.dtype][current_isa()](&part);
    restore_float_mode(&callers);
}

void map_on_cpu(const struct map *map, unsigned threads)
{
    struct shares shares = share_out(map->count * size_of(map->dtype), threads);
    struct job job = {map, shares.piece_bytes / size_of(map->dtype)};
    parallel_for(divide_up(map->count, job.piece), shares.threads, map_piece, &job);
}
