/* Launches the kernels, and stages the arrays that the worker cannot reach. */
#include "axes/backends.h"
#include "axes/gpu_plan.h"
#include "axes/outcome.h"
#include "axes/request.h"
#include "cuda/staging.h"
#include "views/gather.h"
#include "warm_up.h"

enum { SIZES = 4 };

_Static_assert((int)SLAB_BYTES <= (int)STAGE_BYTES, "a slab must fit a staging buffer");

#define FATBINS_(work)                                                                             \
    axes_##work##_1_fatbin[], axes_##work##_2_fatbin[], axes_##work##_4_fatbin[],                  \
        axes_##work##_8_fatbin[]
#define MODULES_(work)                                                                             \
    {                                                                                              \
        {axes_##work##_1_fatbin, NULL}, {axes_##work##_2_fatbin, NULL},                            \
            {axes_##work##_4_fatbin, NULL},                                                        \
        {                                                                                          \
            axes_##work##_8_fatbin, NULL                                                           \
        }                                                                                          \
    }

extern const char FATBINS_(FIND_BEST), FATBINS_(ADD_INTEGERS), FATBINS_(ADD_FLOATS),
    FATBINS_(ADD_SQUARES), axes_exact_fatbin[];

static anyn_status find_kernel(const struct kernel **kernel, const struct visit *visit,
                               int log2_size, enum work work, enum form form)
{
    static const char *const names[FORMS] = {"up_to_4",   "up_to_16", "in_teams",
                                             "in_pieces", "in_packs", "in_pack_pieces"};
    static struct module modules[WORKS][SIZES] = {MODULES_(FIND_BEST), MODULES_(ADD_INTEGERS),
                                                  MODULES_(ADD_FLOATS), MODULES_(ADD_SQUARES)};
    static struct kernel_cache caches[WORKS][SIZES][FORMS];
    return kernel_find(kernel, visit, &caches[work][log2_size][form], &modules[work][log2_size],
                       names[form], AXES_THREADS);
}

static anyn_status find_exact_kernel(const struct kernel **kernel, const struct visit *visit)
{
    static struct module module = {axes_exact_fatbin, NULL};
    static struct kernel_cache cache;
    return kernel_find(kernel, visit, &cache, &module, "exactly", AXES_THREADS);
}

/* ---- Launching ----------------------------------------------------------------------------- */

struct job {
    struct visit visit;
    struct scratch *scratch;
    struct outcome *outcome;
    const struct placement *placement;
    const struct kernel *exact;
    unsigned resident; /* the blocks that the GPU runs at once */
    bool has_claim;    /* on the shelf */
};

/* Its stamp is used from any stream without a claim, and so must be zero before this returns. */
static anyn_status find_shelf(struct job *job, struct axes_launch *launch)
{
    const char *action = "prepare scratch memory";
    struct scratch *scratch = job->scratch;
    if (!scratch->shelf) {
        size_t loose = offsetof(struct shelf, accumulators);
        TRY(gpu_alloc(&scratch->shelf, sizeof(struct shelf), MEMORY_DEVICE, job->visit.device));
        TRY_DRIVER(cuEventCreate(&scratch->shelf_released, CU_EVENT_DISABLE_TIMING), action);
        TRY_DRIVER(cuMemsetD8Async((CUdeviceptr)scratch->shelf + loose, 0,
                                   sizeof(struct shelf) - loose, job->visit.stream),
                   action);
        TRY(visit_wait(&job->visit));
    }
    launch->shelf = scratch->shelf;
    return ANYN_OK;
}

/* Pieces need it. Kernels that were left running, perhaps on another stream, have it first. */
static anyn_status claim_shelf(struct job *job, struct axes_launch *launch)
{
    if (launch->pieces == 1 || job->has_claim)
        return ANYN_OK;
    TRY(find_shelf(job, launch));
    TRY_DRIVER(cuStreamWaitEvent(job->visit.stream, job->scratch->shelf_released, 0), "queue work");
    job->has_claim = true;
    return ANYN_OK;
}

static anyn_status launch_tallies(struct job *job, struct axes_launch *launch)
{
    const struct query *query = &launch->lines.query;
    const struct kernel *kernel;
    struct axes_plan plan = plan_tallies(launch, job->resident);
    TRY(find_kernel(&kernel, &job->visit, trailing_zeros(size_of(query->dtype)), query->work,
                    plan.form));
    TRY(claim_shelf(job, launch));
    return kernel_launch(kernel, &job->visit, plan.blocks, launch);
}

/* It can start early only if it was compiled with the instruction that then waits. */
static anyn_status launch_second_look(struct job *job, struct axes_launch *launch)
{
    const char *action = "launch a kernel";
    const struct query *query = &launch->lines.query;
    int capability;
    unsigned blocks = plan_second_look(launch, job->resident);
    size_t columns = exact_columns(query->dtype, query->work) + launch->abreast;
    TRY(claim_shelf(job, launch));
    TRY_DRIVER(cuFuncGetAttribute(&capability, CU_FUNC_ATTRIBUTE_PTX_VERSION, job->exact->function),
               action);
    CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};
    CUlaunchConfig config = {.gridDimX = blocks,
                             .gridDimY = 1,
                             .gridDimZ = 1,
                             .blockDimX = AXES_THREADS,
                             .blockDimY = 1,
                             .blockDimZ = 1,
                             .sharedMemBytes = columns * exact_words(query) * sizeof(uint64_t),
                             .hStream = job->visit.stream,
                             .attrs = &early,
                             .numAttrs = launch->stamp != 0 && capability >= 90};
    TRY_DRIVER(cuLaunchKernelEx(&config, job->exact->function, (void *[]){launch}, NULL), action);
    return ANYN_OK;
}

static anyn_status await_troubles(unsigned *troubles, struct job *job, uint32_t *mail)
{
    TRY(visit_wait(&job->visit));
    for (int i = 0; i < TROUBLES; i++) {
        *troubles |= mail[i] << i;
        mail[i] = 0;
    }
    return ANYN_OK;
}

static anyn_status launch_and_wait(struct job *job, struct axes_launch *launch)
{
    unsigned troubles = 0;
    launch->troubles = job->scratch->mailbox;
    TRY(launch_tallies(job, launch));
    TRY(await_troubles(&troubles, job, launch->troubles));
    if (troubles & UNPROVEN) {
        TRY(launch_second_look(job, launch));
        TRY(await_troubles(&troubles, job, launch->troubles));
    }
    job->outcome->troubles |= troubles & ~UNPROVEN;
    return ANYN_OK;
}

/* Only the GPU will know whether a sum needs a second look, so one is queued in any case. */
static anyn_status launch_and_leave(struct job *job, struct axes_launch *launch)
{
    static _Atomic uint64_t stamps;
    const struct query *query = &launch->lines.query;
    if (query->work != FIND_BEST && is_float(query->out_dtype)) {
        TRY(find_shelf(job, launch));
        launch->stamp = ++stamps;
    }
    TRY(launch_tallies(job, launch));
    if (launch->stamp != 0)
        TRY(launch_second_look(job, launch));
    if (job->has_claim)
        TRY_DRIVER(cuEventRecord(job->scratch->shelf_released, job->visit.stream), "queue work");
    return ANYN_OK;
}

/* The worker reaches both arrays. */
static anyn_status answer_slab(struct job *job, const struct request *slab)
{
    if (job->placement->device == ANYN_CPU) {
        TRY(visit_wait(&job->visit));
        return axes_on_cpu(job->outcome, slab, job->placement->threads);
    }
    TRY(find_exact_kernel(&job->exact, &job->visit));
    job->resident = kernel_grid(job->exact, UINT32_MAX, RESIDENT_BLOCKS);
    struct array_bytes span = view_span(&slab->x);
    struct axes_launch launch = {.begin = span.data, .end = (const char *)span.data + span.bytes};
    arrange_lines(&launch.lines, slab);
    job->outcome->done += launch.lines.count * launch.lines.positions;
    return (job->outcome->may_leave ? launch_and_leave : launch_and_wait)(job, &launch);
}

/* ---- Staging ------------------------------------------------------------------------------- */

/* Repeats stay repeats. */
static anyn_status stage_input(struct job *job, struct view *x)
{
    uint64_t repeating = repeating_axes(x);
    struct view distinct = *x;
    char *buffer;
    keep_first(&distinct, repeating);
    view_merge_axes(&distinct, 1);
    TRY(staging_buffer(&buffer, job->scratch, &job->visit, AXES_IN));
    if (job->placement->device == ANYN_CPU)
        TRY(gather_on_gpu(buffer, &distinct, job->placement, AXES_IN));
    else
        gather_on_cpu(buffer, &distinct, job->placement->threads);
    point_at_packed(x, buffer, repeating);
    return ANYN_OK;
}

/* Turns an address in one of the arrays into the worker's own. */
static anyn_status reach(void **address, const struct job *job, int array)
{
    struct memory memory = job->placement->memories[array];
    memory.data = *address;
    return job->placement->device == ANYN_CPU
               ? ANYN_OK
               : visit_reach(address, &job->visit, &memory, array == AXES_IN ? "`x`" : "`out`");
}

static anyn_status stage_and_answer(struct job *job, struct request *slab)
{
    const struct placement *placement = job->placement;
    void *data = (void *)slab->x.data;
    if (needs_staging(placement, AXES_IN)) {
        TRY(stage_input(job, &slab->x));
    } else {
        TRY(reach(&data, job, AXES_IN));
        slab->x.data = data;
    }
    if (!needs_staging(placement, AXES_OUT)) {
        TRY(reach(&slab->out, job, AXES_OUT));
        return answer_slab(job, slab);
    }

    void *out = slab->out;
    char *buffer;
    TRY(staging_buffer(&buffer, job->scratch, &job->visit, AXES_OUT));
    slab->out = buffer;
    TRY(answer_slab(job, slab));
    TRY(staging_copy(out, buffer, slab->x.count / slab->query.length * slab->query.out_bytes,
                     placement, &job->visit));
    return visit_wait(&job->visit);
}

anyn_status axes_with_gpu(struct outcome *outcome, struct request *slab,
                          const struct placement *placement)
{
    struct job job = {.outcome = outcome, .placement = placement};
    TRY(visit_begin_blocking(&job.visit, placement->gpu, placement->stream));
    anyn_status status = scratch_borrow(&job.scratch, &job.visit);
    if (status == ANYN_OK)
        status = scratch_return(job.scratch, &job.visit, stage_and_answer(&job, slab));
    return visit_end(&job.visit, status);
}

anyn_status axes_load(const struct visit *visit)
{
    const struct kernel *kernel;
    for (int log2_size = 0; log2_size < SIZES; log2_size++)
        for (enum work work = 0; work < WORKS; work++)
            for (enum form form = 0; form < FORMS; form++)
                if (has_kernel(work, form, 1 << log2_size))
                    TRY(find_kernel(&kernel, visit, log2_size, work, form));
    return find_exact_kernel(&kernel, visit);
}
