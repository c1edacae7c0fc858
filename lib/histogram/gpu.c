/* Launches the histogram's kernels. A few counts come back by mail from each launch. Many stay on
 * the GPU until the last has run. */
#include "cuda/feed.h"
#include "cuda/mail.h"
#include "histogram/backends.h"
#include "histogram/kernel.h"
#include "warm_up.h"

_Static_assert(sizeof(struct histogram_totals) <= ZEROED_BYTES &&
                   2 * sizeof(uint64_t) * MOST_MAILED_SLOTS <= MAILBOX_BYTES &&
                   sizeof(uint64_t) * MOST_MAILED_SLOTS <= LOOSE_BYTES,
               "the scratch memory is too small");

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

static size_t counts_and_ranks_bytes(const struct histogram *histogram)
{
    return counts_bytes(histogram) + counters_offset(&histogram->binning);
}

static bool is_mailed(const struct histogram *histogram)
{
    return slot_count(&histogram->binning) <= MOST_MAILED_SLOTS;
}

static anyn_status send_ranks(void *to, const struct histogram *histogram,
                              const struct visit *visit)
{
    TRY_DRIVER(cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)histogram->binning.lasts,
                             counters_offset(&histogram->binning), visit->stream),
               "send the bins to the GPU");
    return ANYN_OK;
}

static anyn_status send(const struct histogram *histogram, const struct visit *visit)
{
    char *counts = (char *)histogram->on_gpu.memory.data;
    TRY_DRIVER(cuMemsetD8Async((CUdeviceptr)counts, 0, counts_bytes(histogram), visit->stream),
               "clear the bins on the GPU");
    return send_ranks(counts + counts_bytes(histogram), histogram, visit);
}

anyn_status histogram_send(struct histogram *histogram, const struct placement *placement)
{
    struct visit visit;
    if (is_mailed(histogram))
        return ANYN_OK;
    TRY(visit_begin_blocking(&visit, placement->gpu, placement->stream));
    anyn_status status =
        spare_borrow(&histogram->on_gpu, counts_and_ranks_bytes(histogram), placement->gpu);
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
    if (is_mailed(histogram))
        return status;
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

struct job {
    struct histogram *histogram;
    struct stencil stencil;
    const uint64_t *mail; /* of the latest launch */
};

/* Says where a launch's ranks and counts are. A few blocks read the ranks across the bus sooner
 * than a copy would bring them, but each waits for the one before. */
static anyn_status address_launch(struct histogram_launch *launch, const struct feed *feed,
                                  unsigned blocks)
{
    enum { MOST_BLOCKS_ON_THE_BUS = 16 };
    const struct histogram *histogram = ((const struct job *)feed->context)->histogram;
    const struct scratch *scratch = feed->scratch;
    size_t rank_bytes = counters_offset(&histogram->binning);
    if (!is_mailed(histogram)) {
        launch->counts = (void *)histogram->on_gpu.memory.data;
        launch->binning.lasts = (char *)launch->counts + counts_bytes(histogram);
        return ANYN_OK;
    }
    struct histogram_totals *totals = scratch->workspace.zeroed;
    launch->counts = totals->counts;
    launch->ticket = &totals->ticket;
    launch->mail = scratch->mailbox;
    if (blocks > MOST_BLOCKS_ON_THE_BUS && rank_bytes != 0) {
        launch->binning.lasts = scratch->workspace.loose;
        return send_ranks(scratch->workspace.loose, histogram, &feed->visit);
    }
    launch->binning.lasts = memcpy((char *)scratch->mailbox + counts_bytes(histogram),
                                   histogram->binning.lasts, rank_bytes);
    return ANYN_OK;
}

static anyn_status launch(struct feed *feed, struct portion portion)
{
    struct job *job = feed->context;
    const struct histogram *histogram = job->histogram;
    unsigned size = size_of(histogram->binning.dtype);
    uintptr_t address = (uintptr_t)portion.arrays[0];
    struct histogram_launch arguments = {.binning = histogram->binning,
                                         .data = portion.arrays[0],
                                         .stencil = job->stencil,
                                         .count = portion.count};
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
    unsigned blocks =
        kernel_grid(kernel, divide_up(portion.count * size, HISTOGRAM_THREADS * VECTOR_BYTES), 1);
    TRY(address_launch(&arguments, feed, blocks));
    job->mail = arguments.mail;
    return scratch_launch(feed->scratch, &sized, &feed->visit, blocks, &arguments,
                          arguments.mail ? counts_and_ranks_bytes(histogram) : 0);
}

static anyn_status collect(struct feed *feed, struct portion portion)
{
    const struct job *job = feed->context;
    (void)portion;
    for (uint32_t slot = 0; slot < slot_count(&job->histogram->binning); slot++) {
        TRY(scratch_await(feed->scratch, &feed->visit, &job->mail[slot]));
        job->histogram->counters.counts[slot] += mail_unwrap(job->mail[slot]);
    }
    return ANYN_OK;
}

static anyn_status work_on_cpu(struct feed *feed, struct portion portion)
{
    const struct histogram *histogram = ((const struct job *)feed->context)->histogram;
    histogram_on_cpu(histogram->counters, &histogram->binning, portion.arrays[0], portion.count);
    return ANYN_OK;
}

anyn_status histogram_with_gpu(struct histogram *histogram, const void *data, uint64_t count,
                               const struct placement *placement, struct stencil stencil)
{
    int size = size_of(histogram->binning.dtype);
    struct job job = {histogram, stencil, NULL};
    struct feed feed = {.placement = placement,
                        .array_count = 1,
                        .arrays = {{(void *)data, "the data", size}},
                        .count = stencil_span(stencil, size, count),
                        .most_per_launch = HISTOGRAM_LAUNCH_ELEMENTS,
                        .launch = launch,
                        .collect = is_mailed(histogram) ? collect : NULL,
                        .work_on_cpu = work_on_cpu,
                        .context = &job};
    histogram->blanks += feed.count - count;
    return feed_run(&feed);
}

anyn_status histogram_load(const struct visit *visit)
{
    const struct kernel *kernel;
    TRY(find_kernel(&kernel, visit, false));
    return find_kernel(&kernel, visit, true);
}
