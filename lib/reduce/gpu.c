/* Launches the reduction kernels, and collects what they send back. */
#include "cuda/kernels.h"
#include "cuda/staging.h"
#include "reduce/backends.h"
#include "reduce/kernel.h"

_Static_assert(sizeof(struct tally) <= ZEROED_BYTES && sizeof(struct outbox) <= LOOSE_BYTES &&
                   sizeof(struct outbox) <= MAILBOX_BYTES,
               "the scratch memory is too small");

MODULE_TABLE(modules, reduce);

static anyn_status find_kernel(const struct kernel **kernel, const struct visit *visit,
                               anyn_dtype dtype, enum pass pass)
{
    static const char *const names[PASSES] = {"reduce_extreme", "reduce_extremes", "reduce_sum",
                                              "reduce_moments", "reduce_stats"};
    static struct kernel_cache caches[DTYPE_END][PASSES];
    return kernel_find(kernel, visit, &caches[dtype][pass], &modules[dtype], names[pass],
                       pass_threads(pass));
}

static enum pass pass_for(uint32_t figures)
{
    enum pass pass =
        needs_side(figures, LOW) && needs_side(figures, HIGH) ? PASS_EXTREMES : PASS_EXTREME;
    while (figures & ~pass_figures(pass))
        pass++;
    return pass;
}

/* With only a few tiles each, the fewest blocks that need no more rounds send the fewest messages.
 */
static unsigned grid_for(uint32_t tiles, unsigned resident)
{
    enum { FEW_ROUNDS = 4 };
    unsigned blocks = min_u64(resident, MAX_BLOCKS);
    if (tiles <= blocks)
        return tiles != 0 ? tiles : 1;
    return tiles > FEW_ROUNDS * blocks ? blocks : divide_up(tiles, divide_up(tiles, blocks));
}

struct plan {
    const struct kernel *kernel;
    unsigned blocks;
};

/* Also fills in the arguments' tiling. */
static anyn_status plan_launch(struct plan *plan, struct reduce_launch *arguments,
                               const struct visit *visit, uint64_t address, uint64_t bytes)
{
    anyn_dtype dtype = arguments->question.dtype;
    enum pass pass = pass_for(arguments->question.figures);
    TRY(find_kernel(&plan->kernel, visit, dtype, pass));
    arguments->tiling = tiling_of(address, bytes, size_of(dtype), pass_tile_bytes(pass));
    plan->blocks =
        grid_for(arguments->tiling.tiles,
                 plan->kernel->multiprocessors * (MULTIPROCESSOR_BYTES / pass_tile_bytes(pass)));
    return ANYN_OK;
}

/* A launch that the host will collect. */
struct flight {
    const struct outbox *outbox;
    unsigned blocks;
    uint64_t first, count;
};

/* One blocking call. */
struct job {
    struct partial *partial;
    void *data; /* as a kernel sees it, if one reads it in place */
    size_t bytes;
    uint64_t first;
    const struct placement *placement;
    struct visit visit;
    struct scratch *scratch;
};

/* Launches on `bytes` at `address`, which are the job's from `offset`. */
static anyn_status take_off(struct flight *flight, const struct job *job, uint64_t address,
                            size_t offset, size_t bytes)
{
    struct question question = job->partial->question;
    struct reduce_launch arguments = {.question = question,
                                      .tally = job->scratch->workspace.zeroed,
                                      .outbox = job->scratch->mailbox};
    struct plan plan;
    TRY(plan_launch(&plan, &arguments, &job->visit, address, bytes));
    int size = size_of(question.dtype);
    *flight =
        (struct flight){arguments.outbox, plan.blocks, job->first + offset / size, bytes / size};
    size_t mail_bytes =
        offsetof(struct outbox, blocks) + plan.blocks * sizeof *flight->outbox->blocks;
    return scratch_launch(job->scratch, plan.kernel, &job->visit, plan.blocks, &arguments,
                          mail_bytes);
}

static anyn_status collect_totals(struct partial *landed, const struct job *job,
                                  struct flight flight)
{
    const struct outbox *outbox = flight.outbox;
    anyn_dtype dtype = landed->question.dtype;
    int count = pass_totals(dtype, pass_for(landed->question.figures));
    for (int i = 0; i < count; i++) {
        TRY(scratch_await(job->scratch, &job->visit, &outbox->total_mail[i]));
        partial_set_total(dtype, landed, i, mail_unwrap(outbox->total_mail[i]),
                          flight.first + flight.count);
    }
    return ANYN_OK;
}

/* The host's merge_findings, which takes each as it arrives. */
static anyn_status collect_search(struct partial *landed, const struct job *job,
                                  struct flight flight, int search)
{
    struct question question = landed->question;
    enum pass pass = pass_for(question.figures);
    bool nan_best = nan_scores_best(pass, question);
    uint64_t best = 0;
    uint64_t wanted = 0;
    uint64_t index = ANYN_NO_INDEX;
    for (unsigned block = 0; block < flight.blocks; block++) {
        const struct finding *finding = &flight.outbox->blocks[block].searches[search];
        TRY(scratch_await(job->scratch, &job->visit, &finding->score_mail));
        TRY(scratch_await(job->scratch, &job->visit, &finding->index_mail));
        uint64_t score = finding_score(*finding);
        if (score < wanted)
            continue;
        wanted = lowest_tie(question.dtype, nan_best, score);
        index = min_u64(wanted > best ? ANYN_NO_INDEX : index, finding_index(*finding));
        best = max_u64(best, score);
    }
    partial_add_score(question.dtype, landed, search_side(pass, question, search), nan_best, best,
                      flight.first + index);
    return ANYN_OK;
}

static anyn_status collect(const struct job *job, struct flight flight)
{
    struct partial landed;
    partial_start_scalars(&landed, job->partial->question);
    landed.count = flight.count;
    for (int search = 0; search < pass_searches(pass_for(landed.question.figures)); search++)
        TRY(collect_search(&landed, job, flight, search));
    TRY(collect_totals(&landed, job, flight));
    partial_merge(job->partial, &landed);
    return ANYN_OK;
}

static anyn_status reduce_in_place(const struct job *job)
{
    for (size_t offset = 0; offset < job->bytes; offset += MAX_LAUNCH_BYTES) {
        struct flight flight;
        TRY(take_off(&flight, job, (uintptr_t)job->data + offset, offset,
                     min_u64(job->bytes - offset, MAX_LAUNCH_BYTES)));
        TRY(collect(job, flight));
    }
    return ANYN_OK;
}

/* Some of the job's bytes, and where they are now. */
struct stage {
    char *data;
    size_t offset, bytes;
};

static anyn_status stage_in(struct stage *stage, const struct job *job, size_t offset)
{
    *stage = (struct stage){NULL, offset, min_u64(job->bytes - offset, STAGE_BYTES)};
    TRY(staging_buffer(&stage->data, job->scratch, &job->visit, offset / STAGE_BYTES));
    return staging_copy(stage->data, (const char *)job->data + offset, stage->bytes, job->placement,
                        &job->visit);
}

/* Each part is copied while the kernel reads the one before. */
static anyn_status reduce_host_memory_on_gpu(const struct job *job)
{
    struct flight flight = {0};
    for (size_t offset = 0; offset < job->bytes; offset += STAGE_BYTES) {
        struct stage stage;
        TRY(stage_in(&stage, job, offset));
        if (offset != 0)
            TRY(collect(job, flight));
        TRY(take_off(&flight, job, (uintptr_t)stage.data, offset, stage.bytes));
    }
    return flight.outbox ? collect(job, flight) : ANYN_OK;
}

static void reduce_stage_on_cpu(const struct job *job, struct stage stage)
{
    int size = size_of(job->partial->question.dtype);
    reduce_on_cpu(job->partial, stage.data, stage.bytes / size, job->first + stage.offset / size,
                  job->placement->threads);
}

/* Each part is copied while the CPU reads the one before. */
static anyn_status reduce_device_memory_on_cpu(const struct job *job)
{
    struct stage arrived = {0};
    for (size_t offset = 0; offset < job->bytes; offset += STAGE_BYTES) {
        struct stage stage;
        TRY(stage_in(&stage, job, offset));
        if (offset != 0)
            reduce_stage_on_cpu(job, arrived);
        TRY(visit_wait(&job->visit));
        arrived = stage;
    }
    reduce_stage_on_cpu(job, arrived);
    return ANYN_OK;
}

static anyn_status run(struct job *job)
{
    bool on_cpu = job->placement->device == ANYN_CPU;
    bool staged = needs_staging(job->placement, 0);
    if (on_cpu && !staged) {
        /* The stream may still be writing it. */
        TRY(visit_wait(&job->visit));
        reduce_stage_on_cpu(job, (struct stage){job->data, 0, job->bytes});
        return ANYN_OK;
    }
    if (!staged)
        TRY(visit_reach(&job->data, &job->visit, &job->placement->memories[0], "the data"));
    TRY(scratch_borrow(&job->scratch, &job->visit));
    anyn_status status = on_cpu   ? reduce_device_memory_on_cpu(job)
                         : staged ? reduce_host_memory_on_gpu(job)
                                  : reduce_in_place(job);
    return scratch_return(job->scratch, &job->visit, status);
}

anyn_status reduce_with_gpu(struct partial *partial, const void *data, uint64_t count,
                            uint64_t first, const struct placement *placement)
{
    struct job job = {.partial = partial,
                      .data = (void *)data,
                      .bytes = count * size_of(partial->question.dtype),
                      .first = first,
                      .placement = placement};
    TRY(visit_begin_blocking(&job.visit, placement->gpu, placement->stream));
    return visit_end(&job.visit, run(&job));
}

static anyn_status reachable_address(void **address, const struct visit *visit, const void *pointer,
                                     size_t bytes, const char *what)
{
    struct memory memory;
    TRY(gpu_find_memory(&memory, pointer, bytes));
    *address = (void *)pointer;
    return bytes != 0 ? visit_reach(address, visit, &memory, what) : ANYN_OK;
}

static anyn_status enqueue(struct reduce_launch *arguments, const struct visit *visit,
                           const void *data, size_t bytes, anyn_result *result)
{
    void *data_address;
    void *result_address;
    struct plan plan;
    if (bytes > MAX_LAUNCH_BYTES)
        return FAIL(ANYN_INVALID, "an asynchronous call takes at most 1 TiB: use anyn_reduce");
    if ((uintptr_t)result % _Alignof(anyn_result) != 0)
        return FAIL(ANYN_INVALID, "the result's address is no multiple of %zu",
                    _Alignof(anyn_result));
    TRY(reachable_address(&data_address, visit, data, bytes, "the data"));
    TRY(reachable_address(&result_address, visit, result, sizeof *result, "the result"));
    arguments->result = result_address;
    TRY(plan_launch(&plan, arguments, visit, (uintptr_t)data_address, bytes));
    return kernel_launch(plan.kernel, visit, plan.blocks, arguments);
}

anyn_status reduce_enqueue(struct question question, const void *data, uint64_t count,
                           anyn_result *result, anyn_workspace *workspace,
                           const anyn_options *options)
{
    struct reduce_launch arguments = {.question = question,
                                      .tally = workspace->zeroed,
                                      .outbox = workspace->loose,
                                      .device = workspace->device};
    struct visit visit;
    TRY(workspace_visit(&visit, workspace, options));
    return visit_end(&visit,
                     enqueue(&arguments, &visit, data, count * size_of(question.dtype), result));
}

static anyn_status load_everything(const struct visit *visit)
{
    const struct kernel *kernel;
    struct scratch *scratch;
    for (anyn_dtype dtype = ANYN_BOOL; is_dtype(dtype); dtype++)
        for (enum pass pass = PASS_EXTREME; pass < PASSES; pass++)
            TRY(find_kernel(&kernel, visit, dtype, pass));
    TRY(scratch_borrow(&scratch, visit));
    return scratch_return(scratch, visit, ANYN_OK);
}

anyn_status reduce_warm_up(int device)
{
    struct visit visit;
    TRY(visit_begin(&visit, device, NULL));
    return visit_end(&visit, load_everything(&visit));
}
