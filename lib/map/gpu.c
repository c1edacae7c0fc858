/* Launches the element-wise kernels, and stages the arrays that are not where the work is. */
#include "cuda/kernels.h"
#include "cuda/staging.h"
#include "map/backends.h"
#include "map/kernel.h"
#include "warm_up.h"

enum { OPERATIONS = MAP_IOTA + 1 };

/* A buffer holds a part of x and a part of y. The output takes y's place. */
enum { PART_BYTES = STAGE_BYTES / 2 };

MODULE_TABLE(modules, map);

static anyn_status find_kernel(const struct kernel **kernel, const struct visit *visit,
                               anyn_dtype dtype, enum map_operation operation)
{
    static const char *const names[OPERATIONS] = {"map_axpy", "map_fill", "map_iota"};
    static struct kernel_cache caches[DTYPE_END][OPERATIONS];
    return kernel_find(kernel, visit, &caches[dtype][operation], &modules[dtype], names[operation],
                       MAP_THREADS);
}

/* The map's addresses are a kernel's. */
static anyn_status launch(const struct map *map, const struct visit *visit)
{
    const struct kernel *kernel;
    int size = size_of(map->dtype);
    struct map_launch arguments = {.map = *map,
                                   .tiling =
                                       tiling_of((uintptr_t)map->arrays[OUT], map->count * size,
                                                 size, map_tile_bytes(map->operation))};
    uintptr_t out = (uintptr_t)map->arrays[OUT];
    uintptr_t skews = (out ^ (uintptr_t)map->arrays[X]) | (out ^ (uintptr_t)map->arrays[Y]);
    arguments.plain_tiles = skews % MAP_WORD_BYTES == 0 ? arguments.tiling.whole_tiles : 0;
    TRY(find_kernel(&kernel, visit, map->dtype, map->operation));
    return kernel_launch(kernel, visit, arguments.tiling.tiles, &arguments);
}

/* Gives the arrays that a GPU worker uses in place the addresses that it sees. */
static anyn_status reach(struct map *map, const struct placement *placement,
                         const struct visit *visit, bool can_stage)
{
    static const char *const names[OPERANDS] = {"`out`", "`x`", "`y`"};
    for (int i = 0; i < operand_count(map->operation); i++) {
        if (can_stage && needs_staging(placement, i))
            continue;
        void *address;
        TRY(visit_reach(&address, visit, &placement->memories[i], names[i]));
        map->arrays[i] = address;
    }
    return ANYN_OK;
}

/* Once the stream's earlier work is done, if the CPU is the worker. */
static anyn_status start_work(const struct map *map, const struct placement *placement,
                              const struct visit *visit)
{
    if (placement->device != ANYN_CPU)
        return launch(map, visit);
    TRY(visit_wait(visit));
    map_on_cpu(map, placement->threads);
    return ANYN_OK;
}

/* A part of the whole, and the same with its staged arrays in a buffer. */
struct stage {
    struct map part, staged;
};

static anyn_status stage_in(struct stage *stage, char *buffer, const struct placement *placement,
                            const struct visit *visit)
{
    stage->staged = stage->part;
    for (int i = 0; i < operand_count(stage->part.operation); i++) {
        if (!needs_staging(placement, i))
            continue;
        stage->staged.arrays[i] = buffer + (i == X ? 0 : PART_BYTES);
        if (i != OUT)
            TRY(staging_copy(stage->staged.arrays[i], stage->part.arrays[i],
                             stage->part.count * size_of(stage->part.dtype), placement, visit));
    }
    return ANYN_OK;
}

static anyn_status stage_out(const struct stage *stage, const struct placement *placement,
                             const struct visit *visit)
{
    if (stage->part.count == 0 || !needs_staging(placement, OUT))
        return ANYN_OK;
    return staging_copy(stage->part.arrays[OUT], stage->staged.arrays[OUT],
                        stage->part.count * size_of(stage->part.dtype), placement, visit);
}

/* While one part is worked on, the one before is copied out and the one after is copied in. */
static anyn_status map_in_stages(const struct map *map, const struct placement *placement,
                                 const struct visit *visit, struct scratch *scratch)
{
    uint64_t step = PART_BYTES / size_of(map->dtype);
    struct stage previous = {0};
    for (uint64_t first = 0; first < map->count; first += step) {
        struct stage stage = {.part = map_part(*map, first, min_u64(step, map->count - first))};
        char *buffer;
        TRY(staging_buffer(&buffer, scratch, visit, first / step));
        TRY(stage_in(&stage, buffer, placement, visit));
        TRY(visit_wait(visit));
        TRY(start_work(&stage.staged, placement, visit));
        TRY(stage_out(&previous, placement, visit));
        previous = stage;
    }
    TRY(visit_wait(visit));
    TRY(stage_out(&previous, placement, visit));
    return visit_wait(visit);
}

static anyn_status run(struct map map, const struct placement *placement, const struct visit *visit)
{
    bool staged = false;
    for (int i = 0; i < operand_count(map.operation); i++)
        staged |= needs_staging(placement, i);
    if (placement->device != ANYN_CPU)
        TRY(reach(&map, placement, visit, true));
    if (!staged) {
        TRY(start_work(&map, placement, visit));
        return visit_wait(visit);
    }
    struct scratch *scratch;
    TRY(scratch_borrow(&scratch, visit));
    return scratch_return(scratch, visit, map_in_stages(&map, placement, visit, scratch));
}

anyn_status map_with_gpu(const struct map *map, const struct placement *placement)
{
    struct visit visit;
    TRY(visit_begin_blocking(&visit, placement->gpu, placement->stream));
    return visit_end(&visit, run(*map, placement, &visit));
}

anyn_status map_enqueue(const struct map *map, const struct placement *placement)
{
    struct visit visit;
    struct map reached = *map;
    TRY(visit_begin(&visit, placement->gpu != ANYN_CPU ? placement->gpu : current_gpu(),
                    placement->stream));
    anyn_status status = reach(&reached, placement, &visit, false);
    return visit_end(&visit, status == ANYN_OK ? launch(&reached, &visit) : status);
}

anyn_status map_load(const struct visit *visit)
{
    const struct kernel *kernel;
    for (anyn_dtype dtype = ANYN_BOOL; is_dtype(dtype); dtype++)
        for (int operation = 0; operation < OPERATIONS; operation++)
            TRY(find_kernel(&kernel, visit, dtype, operation));
    return ANYN_OK;
}
