/* Launches the element-wise kernels. */
#include "cuda/feed.h"
#include "map/backends.h"
#include "map/kernel.h"
#include "warm_up.h"

enum { OPERATIONS = MAP_IOTA + 1 };

static const char *const operand_names[OPERANDS] = {"`out`", "`x`", "`y`"};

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
    uintptr_t out = (uintptr_t)map->arrays[OUT];
    uintptr_t skews = (out ^ (uintptr_t)map->arrays[X]) | (out ^ (uintptr_t)map->arrays[Y]);
    bool is_skewed = map->operation == MAP_AXPY && skews % MAP_WORD_BYTES != 0;
    TRY(find_kernel(&kernel, visit, map->dtype, map->operation));
    struct kernel sized = {.function = kernel->function,
                           .threads = is_skewed ? MAP_SKEWED_THREADS : MAP_THREADS};
    struct map_launch arguments = {
        .map = *map,
        .tiling =
            tiling_of(out, map->count * size, size, map_tile_bytes(map->operation, sized.threads))};
    arguments.plain_tiles = is_skewed ? 0 : arguments.tiling.whole_tiles;
    return kernel_launch(&sized, visit, arguments.tiling.tiles, &arguments);
}

static struct map map_of(const struct feed *feed, struct portion portion)
{
    struct map part = map_part(*(const struct map *)feed->context, portion.start, portion.count);
    for (int i = 0; i < feed->array_count; i++)
        part.arrays[i] = (char *)portion.arrays[i];
    return part;
}

static anyn_status launch_portion(struct feed *feed, struct portion portion)
{
    struct map part = map_of(feed, portion);
    return launch(&part, &feed->visit);
}

static anyn_status work_on_cpu(struct feed *feed, struct portion portion)
{
    struct map part = map_of(feed, portion);
    map_on_cpu(&part, feed->placement->threads);
    return ANYN_OK;
}

anyn_status map_with_gpu(const struct map *map, const struct placement *placement)
{
    struct feed feed = {.placement = placement,
                        .array_count = operand_count(map->operation),
                        .count = map->count,
                        .most_per_launch = map->count,
                        .launch = launch_portion,
                        .work_on_cpu = work_on_cpu,
                        .context = (void *)map};
    for (int i = 0; i < feed.array_count; i++) {
        feed.arrays[i].data = map->arrays[i];
        feed.arrays[i].name = operand_names[i];
        feed.arrays[i].element_bytes = size_of(map->dtype);
    }
    feed.arrays[OUT].is_output = true;
    return feed_run(&feed);
}

static anyn_status enqueue(struct map map, const struct placement *placement,
                           const struct visit *visit)
{
    for (int i = 0; i < operand_count(map.operation); i++) {
        void *address;
        TRY(visit_reach(&address, visit, &placement->memories[i], operand_names[i]));
        map.arrays[i] = address;
    }
    return launch(&map, visit);
}

anyn_status map_enqueue(const struct map *map, const struct placement *placement)
{
    struct visit visit;
    TRY(visit_begin(&visit, placement->gpu != ANYN_CPU ? placement->gpu : current_gpu(),
                    placement->stream));
    return visit_end(&visit, enqueue(*map, placement, &visit));
}

anyn_status map_load(const struct visit *visit)
{
    const struct kernel *kernel;
    for (anyn_dtype dtype = ANYN_BOOL; is_dtype(dtype); dtype++)
        for (int operation = 0; operation < OPERATIONS; operation++)
            TRY(find_kernel(&kernel, visit, dtype, operation));
    return ANYN_OK;
}
