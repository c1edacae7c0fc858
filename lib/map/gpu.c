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
    dtype = kernel_dtype(operation, dtype);
    return kernel_find(kernel, visit, &caches[dtype][operation], &modules[dtype], names[operation],
                       MAP_THREADS);
}

/* The host hears of a short kernel's end sooner by mail than from the driver. In a longer one, the
 * blocks' tickets would cost more than that saves. */
enum { MOST_MAILING_TILES = 512 };

struct plan {
    const struct kernel *kernel;
    unsigned threads;
    struct map_launch arguments;
};

/* The map's addresses are a kernel's. */
static anyn_status plan_launch(struct plan *plan, const struct map *map, const struct visit *visit)
{
    int size = size_of(map->dtype);
    uint64_t bytes = map->count * size;
    uintptr_t out = (uintptr_t)map->arrays[OUT];
    uintptr_t skews = (out ^ (uintptr_t)map->arrays[X]) | (out ^ (uintptr_t)map->arrays[Y]);
    bool is_skewed = map->operation == MAP_AXPY && (skews % MAP_WORD_BYTES != 0 || out % size != 0);
    bool is_short = bytes <= (uint64_t)MOST_MAILING_TILES * MAP_THREADS * MAP_WORD_BYTES;
    unsigned words = is_short || map->operation == MAP_AXPY ? 1 : MOST_THREAD_WORDS;
    plan->threads = is_skewed && !is_short ? MAP_SKEWED_THREADS : MAP_THREADS;
    struct tiling tiling =
        tiling_of(out, bytes, size, (uint64_t)plan->threads * words * MAP_WORD_BYTES);
    plan->arguments = (struct map_launch){.map = *map,
                                          .tiling = tiling,
                                          .plain_tiles = is_skewed ? 0 : tiling.whole_tiles,
                                          .thread_words = words};
    return find_kernel(&plan->kernel, visit, map->dtype, map->operation);
}

static anyn_status launch(struct plan *plan, const struct visit *visit)
{
    struct kernel sized = {.function = plan->kernel->function, .threads = plan->threads};
    return kernel_launch(&sized, visit, plan->arguments.tiling.tiles, &plan->arguments);
}

/* One blocking call. */
struct job {
    const struct map *map;
    struct plan plan; /* of the latest launch */
};

static struct map map_of(const struct feed *feed, struct portion portion)
{
    const struct job *job = feed->context;
    struct map part = map_part(*job->map, portion.start, portion.count);
    for (int i = 0; i < feed->array_count; i++)
        part.arrays[i] = (char *)portion.arrays[i];
    return part;
}

static anyn_status launch_portion(struct feed *feed, struct portion portion)
{
    struct plan *plan = &((struct job *)feed->context)->plan;
    struct map part = map_of(feed, portion);
    TRY(plan_launch(plan, &part, &feed->visit));
    uint32_t tiles = plan->arguments.tiling.tiles;
    if (tiles > MOST_MAILING_TILES || feed->placement->memories[OUT].kind != MEMORY_DEVICE)
        return launch(plan, &feed->visit);
    plan->arguments.mail = feed->scratch->mailbox;
    plan->arguments.ticket = feed->scratch->workspace.zeroed;
    return scratch_launch(feed->scratch, plan->kernel, &feed->visit, tiles, &plan->arguments,
                          sizeof *plan->arguments.mail);
}

static anyn_status collect(struct feed *feed, struct portion portion)
{
    const uint64_t *mail = ((const struct job *)feed->context)->plan.arguments.mail;
    (void)portion;
    return mail ? scratch_await(feed->scratch, &feed->visit, mail) : visit_wait(&feed->visit);
}

static anyn_status work_on_cpu(struct feed *feed, struct portion portion)
{
    struct map part = map_of(feed, portion);
    map_on_cpu(&part, feed->placement->threads);
    return ANYN_OK;
}

anyn_status map_with_gpu(const struct map *map, const struct placement *placement)
{
    struct job job = {.map = map};
    struct feed feed = {.placement = placement,
                        .array_count = operand_count(map->operation),
                        .count = map->count,
                        .most_per_launch = map->count,
                        .launch = launch_portion,
                        .collect = collect,
                        .work_on_cpu = work_on_cpu,
                        .context = &job};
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
    struct plan plan;
    TRY(plan_launch(&plan, &map, visit));
    return launch(&plan, visit);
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
