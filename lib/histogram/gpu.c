/* Launches the histogram's kernels. The counts stay on the GPU until the last has run. */
#include "cuda/feed.h"
#include "histogram/backends.h"
#include "histogram/kernel.h"
#include "warm_up.h"

extern const char histogram_fatbin[];

static anyn_status find_kernel(const struct kernel **kernel, const struct visit *visit,
                               bool is_shared)
{
    static struct module module = {histogram_fatbin, NULL};
    static struct kernel_cache caches[] = {{.fills_shared = false}, {.fills_shared = true}};
    return kernel_find(kernel, visit, &caches[is_shared], &module,
                       is_shared ? "histogram_shared" : "histogram_global", HISTOGRAM_THREADS);
}

static size_t counts_bytes(const struct histogram *histogram)
{
    return slot_count(&histogram->binning) * sizeof(uint64_t);
}

static anyn_status send(const struct histogram *histogram, const struct visit *visit)
{
    const char *action = "send the bins to the GPU";
    CUdeviceptr counts = (CUdeviceptr)histogram->on_gpu.memory.data;
    size_t bytes = counters_offset(&histogram->binning);
    TRY_DRIVER(cuMemsetD8Async(counts, 0, counts_bytes(histogram), visit->stream), action);
    if (bytes != 0)
        TRY_DRIVER(cuMemcpyAsync(counts + counts_bytes(histogram),
                                 (CUdeviceptr)histogram->binning.lasts, bytes, visit->stream),
                   action);
    return ANYN_OK;
}

anyn_status histogram_send(struct histogram *histogram, const struct placement *placement)
{
    struct visit visit;
    size_t bytes = counts_bytes(histogram) + counters_offset(&histogram->binning);
    TRY(visit_begin_blocking(&visit, placement->gpu, placement->stream));
    anyn_status status = spare_borrow(&histogram->on_gpu, bytes, placement->gpu);
    if (status != ANYN_OK)
        return visit_end(&visit, status);
    status = send(histogram, &visit);
    if (status != ANYN_OK)
        spare_return(histogram->on_gpu, status);
    return visit_end(&visit, status);
}

static anyn_status fetch(const struct histogram *histogram, const struct placement *placement)
{
    struct visit visit;
    TRY(visit_begin(&visit, placement->gpu, placement->stream));
    anyn_status status =
        driver_status(driver.cuMemcpyAsync((CUdeviceptr)histogram->counters.counts,
                                           (CUdeviceptr)histogram->on_gpu.memory.data,
                                           counts_bytes(histogram), visit.stream),
                      "fetch the counts from the GPU");
    return visit_end(&visit, status == ANYN_OK ? visit_wait(&visit) : status);
}

anyn_status histogram_fetch(struct histogram *histogram, const struct placement *placement,
                            anyn_status status)
{
    if (status == ANYN_OK)
        status = fetch(histogram, placement);
    spare_return(histogram->on_gpu, status);
    return status;
}

/* Returns the bytes of shared memory that it takes, which are at most `most` if it has copies. */
static uint64_t choose_copies(struct histogram_launch *launch, uint64_t most)
{
    /* The rest is the L1 cache, which loads need while they are in flight. */
    enum { MOST_FOR_COPIES = 144 << 10 };
    uint64_t ranks = counters_offset(&launch->binning);
    uint64_t one_copy = slot_count(&launch->binning) * sizeof(uint32_t);
    launch->copy_bits = MOST_COPY_BITS;
    while (launch->copy_bits != 0 &&
           ranks + (one_copy << launch->copy_bits) > min_u64(most, MOST_FOR_COPIES))
        launch->copy_bits--;
    return ranks + (one_copy << launch->copy_bits);
}

static anyn_status launch(struct feed *feed, struct portion portion)
{
    const struct histogram *histogram = feed->context;
    unsigned size = size_of(histogram->binning.dtype);
    uintptr_t address = (uintptr_t)portion.arrays[0];
    struct histogram_launch arguments = {.binning = histogram->binning,
                                         .data = portion.arrays[0],
                                         .count = portion.count,
                                         .counts = (void *)histogram->on_gpu.memory.data};
    arguments.binning.lasts = (char *)arguments.counts + counts_bytes(histogram);
    if (address % size == 0) {
        arguments.head = min_u64(-address % TILE_ALIGNMENT / size, portion.count);
        arguments.vectors = (portion.count - arguments.head) * size / VECTOR_BYTES;
    }
    const struct kernel *kernel;
    TRY(find_kernel(&kernel, &feed->visit, true));
    uint64_t shared_bytes = choose_copies(&arguments, kernel->shared_bytes);
    if (shared_bytes > kernel->shared_bytes) {
        shared_bytes = 0;
        TRY(find_kernel(&kernel, &feed->visit, false));
    }
    struct kernel sized = {
        .function = kernel->function, .threads = kernel->threads, .shared_bytes = shared_bytes};
    uint32_t tiles = divide_up(portion.count * size, MULTIPROCESSOR_BYTES);
    return kernel_launch(&sized, &feed->visit, kernel_grid(kernel, tiles, 1), &arguments);
}

static anyn_status work_on_cpu(struct feed *feed, struct portion portion)
{
    const struct histogram *histogram = feed->context;
    histogram_on_cpu(histogram->counters, &histogram->binning, portion.arrays[0], portion.count);
    return ANYN_OK;
}

anyn_status histogram_with_gpu(struct histogram *histogram, const void *data, uint64_t count,
                               const struct placement *placement)
{
    struct feed feed = {.placement = placement,
                        .array_count = 1,
                        .arrays = {{(void *)data, "the data", size_of(histogram->binning.dtype)}},
                        .count = count,
                        .most_per_launch = HISTOGRAM_LAUNCH_ELEMENTS,
                        .launch = launch,
                        .work_on_cpu = work_on_cpu,
                        .context = histogram};
    return feed_run(&feed);
}

anyn_status histogram_load(const struct visit *visit)
{
    const struct kernel *kernel;
    TRY(find_kernel(&kernel, visit, false));
    return find_kernel(&kernel, visit, true);
}
