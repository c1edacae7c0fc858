/* The entry point: it checks its arguments, and takes the view through a device's kernel. */
#include "core/status.h"
#include "cpu/float_mode.h"
#include "cpu/prefetch.h"
#include "cpu/variants.h"
#include "histogram/backends.h"
#include "histogram/edges.h"
#include "views/traverse.h"

#include <stdlib.h>

ISA_TABLE(kernels, histogram_kernel, histogram);

struct job {
    struct histogram histogram;
    unsigned workers;
    size_t counters_each; /* with a gap, so that no two workers share a cache line */
};

void histogram_on_cpu(struct counters counters, const struct binning *binning, const char *data,
                      uint64_t count)
{
    kernels[current_isa()](counters, binning, data, count);
}

static struct counters counters_of(const struct job *job, unsigned worker)
{
    struct counters counters = job->histogram.counters;
    counters.counts += worker * job->counters_each;
    return counters;
}

static anyn_status take(void *context, struct view_block *block)
{
    struct job *job = context;
    if (block->placement.gpu != ANYN_CPU)
        return histogram_with_gpu(&job->histogram, block->arrays[0], block->box->count,
                                  &block->placement, block->arrangement.stencil);
    histogram_on_cpu(counters_of(job, block->worker), &job->histogram.binning, block->arrays[0],
                     block->box->count);
    return ANYN_OK;
}

/* Eight copies while they fit the L1 cache, and fewer while they fit the L2. */
static unsigned copy_bits_for(uint64_t slots, uint64_t elements)
{
    static const uint64_t most_counters[] = {UINT64_MAX, 1 << 16, 1 << 15, 1 << 12};
    unsigned bits = 3;
    while (bits != 0 && slots << bits > min_u64(most_counters[bits], elements / 4))
        bits--;
    return bits;
}

/* Leaves the job with counters for the caller to free. */
static anyn_status count_slots(struct job *job, const struct view *view, const struct box *box,
                               struct placement *placement, const anyn_options *options)
{
    enum { ELEMENTS_WORTH_A_COUNTER = 16 };
    struct histogram *histogram = &job->histogram;
    struct traversal traversal = {view,
                                  1,
                                  box,
                                  placement,
                                  .take = take,
                                  .context = job,
                                  .options = options,
                                  .takes_stencils = true};
    uint64_t slots = slot_count(&histogram->binning);
    bool on_cpu = placement->device == ANYN_CPU;
    if (on_cpu) {
        placement->threads = min_u64(traversal_workers(&traversal),
                                     1 + box->count / ELEMENTS_WORTH_A_COUNTER / slots);
        histogram->counters.copy_bits = copy_bits_for(slots, box->count / placement->threads);
    }
    job->workers = traversal_workers(&traversal);
    job->counters_each = (slots << histogram->counters.copy_bits) + CACHE_LINE / sizeof(uint64_t);
    histogram->counters.counts = calloc(job->workers * job->counters_each, sizeof(uint64_t));
    if (!histogram->counters.counts)
        return FAIL(ANYN_NO_MEMORY, "out of host memory for the bins");
    if (on_cpu)
        return traverse(&traversal);
    TRY(histogram_send(histogram, placement));
    TRY(histogram_fetch(histogram, placement, traverse(&traversal)));
    histogram->counters.counts[slot_of_zero(&histogram->binning)] -= histogram->blanks;
    return ANYN_OK;
}

/* Each element that was counted stands for `repeats`. */
static void add_up(uint64_t *counts, const struct job *job, anyn_dtype dtype, uint64_t repeats)
{
    const struct binning *binning = &job->histogram.binning;
    for (uint32_t slot = 0; slot < slot_count(binning); slot++) {
        uint64_t sum = 0;
        for (unsigned worker = 0; worker < job->workers; worker++) {
            struct counters counters = counters_of(job, worker);
            for (unsigned copy = 0; copy < 1U << counters.copy_bits; copy++)
                sum += counters.counts[((size_t)slot << counters.copy_bits) + copy];
        }
        uint32_t bin = size_of(dtype) == 1 && sum != 0 ? slot_of_byte(binning, dtype, slot) : slot;
        if (bin < binning->bins)
            counts[bin] += sum * repeats;
    }
}

static anyn_status count_view(uint64_t *counts, void *lasts, const struct view *view,
                              const double *edges, uint32_t bins, struct placement *placement,
                              const anyn_options *options)
{
    struct job job = {0};
    struct binning *binning = &job.histogram.binning;
    struct box box;
    uint32_t first = round_edges(binning, lasts, view->dtype, edges, bins);
    if (view->count == 0 || binning->bins == 0) {
        memset(counts, 0, bins * sizeof *counts);
        return ANYN_OK;
    }
    box_of(&box, view, 1);
    box_drop_repeats(&box);
    if (box.count > binning->bins) { /* or else proving a line takes longer than searching */
        float_mode callers = use_default_float_mode();
        fit_line(binning, view->dtype, edges + first);
        restore_float_mode(&callers);
    }
    anyn_status status = count_slots(&job, view, &box, placement, options);
    if (status == ANYN_OK) {
        memset(counts, 0, bins * sizeof *counts);
        add_up(counts + first, &job, view->dtype, view->count / box.count);
    }
    free(job.histogram.counters.counts);
    return status;
}

anyn_status anyn_histogram(const anyn_view *x, const double *edges, uint64_t bins, uint64_t *counts,
                           const anyn_options *options)
{
    struct view view;
    struct placement placement;
    void *lasts;
    TRY(view_of(&view, x, "x"));
    TRY(check_edges(edges, bins));
    TRY(check_on_host(counts, "counts"));
    TRY(check_options(&options));
    view_merge_axes(&view, 1);
    struct array_bytes span = view_span(&view);
    TRY(place(&placement, &span, 1, options));
    TRY(anyn_alloc(&lasts, bins * rank_bytes(view.dtype), ANYN_CPU));
    anyn_status status = count_view(counts, lasts, &view, edges, bins, &placement, options);
    (void)anyn_free(lasts);
    return status;
}
