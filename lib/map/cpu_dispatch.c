/* Picks a loop, and shares a large array out among threads. */
#include "cpu/float_mode.h"
#include "cpu/prefetch.h"
#include "cpu/shares.h"
#include "cpu/variants.h"
#include "map/backends.h"

VARIANT_TABLE(kernels, map_kernel, map);

struct job {
    const struct map *map;
    uint64_t piece; /* in elements */
};

/* A store that straddles two cache lines costs as much as two, so a long map starts on a line. */
static void map_alone(struct map map)
{
    enum { WORTH_ALIGNING = 2048 };
    map_kernel *kernel = kernels[map.dtype][current_isa()];
    float_mode callers = use_default_float_mode();
    if (map.count >= WORTH_ALIGNING) {
        struct map head =
            map_part(map, 0, -(uintptr_t)map.arrays[OUT] % CACHE_LINE / size_of(map.dtype));
        kernel(&head);
        map = map_part(map, head.count, map.count - head.count);
    }
    kernel(&map);
    restore_float_mode(&callers);
}

static void map_piece(void *context, uint64_t piece, unsigned worker)
{
    (void)worker;
    const struct job *job = context;
    uint64_t first = piece * job->piece;
    map_alone(map_part(*job->map, first, min_u64(job->piece, job->map->count - first)));
}

void map_on_cpu(const struct map *map, unsigned threads)
{
    struct shares shares = share_out(map->count * size_of(map->dtype), threads);
    if (shares.threads == 1) {
        map_alone(*map);
        return;
    }
    struct job job = {map, shares.piece_bytes / size_of(map->dtype)};
    parallel_for(divide_up(map->count, job.piece), shares.threads, map_piece, &job);
}
