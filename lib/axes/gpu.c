/* Lays lines out over threads and blocks, launches the kernels, and stages the output. */
#include "axes/backends.h"
#include "axes/kernel.h"
#include "cuda/staging.h"

enum {
    SHELF_BYTES = 4 << 20,
    MOST_TICKETS = ZEROED_BYTES / sizeof(uint32_t),
    /* Of resident blocks. Past the most, starting a block costs more than it gains in order. */
    WAVES = 4,
    MOST_WAVES = 32,
    SIZES = 4,
    DEPTHS = 3
};

extern const char axes_1_fatbin[], axes_2_fatbin[], axes_4_fatbin[], axes_8_fatbin[];
extern const char axes_exact_fatbin[];

/* For lines of up to 4 elements, up to 8, and any number. */
static const char *const kernel_names[WORKS][DEPTHS] = {
    [FIND_BEST] = {"best_4", "best_8", "best"},
    [ADD_INTEGERS] = {NULL, NULL, "integers"},
    [ADD_FLOATS] = {"floats_4", "floats_8", "floats"},
    [ADD_SQUARES] = {NULL, NULL, "squares"}};

static anyn_status find_kernel(const struct kernel **kernel, const struct visit *visit,
                               int log2_size, enum work work, int depth)
{
    static struct module modules[SIZES] = {
        {axes_1_fatbin, NULL}, {axes_2_fatbin, NULL}, {axes_4_fatbin, NULL}, {axes_8_fatbin, NULL}};
    static struct kernel_cache caches[SIZES][WORKS][DEPTHS];
    return kernel_find(kernel, visit, &caches[log2_size][work][depth], &modules[log2_size],
                       kernel_names[work][depth], AXES_THREADS);
}

static anyn_status find_exact_kernel(const struct kernel **kernel, const struct visit *visit)
{
    static struct module module = {axes_exact_fatbin, NULL};
    static struct kernel_cache cache;
    return kernel_find(kernel, visit, &cache, &module, "exactly", AXES_THREADS);
}

/* ---- Geometry ------------------------------------------------------------------------------ */

static unsigned log2_up(uint64_t value)
{
    return value <= 1 ? 0 : highest_bit(value - 1) + 1;
}

static enum loading loading_for(const struct lines *lines)
{
    uint64_t size = size_of(lines->query.dtype);
    struct line_axis run = lines->reduced[0];
    uint64_t run_starts = (uintptr_t)lines->data;
    for (int i = 0; i < lines->kept_count; i++)
        run_starts |= lines->kept[i].stride;
    for (int i = 1; i < lines->reduced_count; i++)
        run_starts |= lines->reduced[i].stride;
    if ((run_starts | run.stride) % size != 0)
        return BY_BYTES;
    bool in_quads = run.stride == (int64_t)size && run.extent % QUAD == 0 &&
                    run_starts % min_u64(QUAD * size, sizeof(uint128)) == 0;
    return in_quads ? BY_QUADS : BY_ELEMENTS;
}

static uint64_t filler_for(const struct query *query)
{
    if (query->work != FIND_BEST)
        return 0;
    if (!is_float(query->dtype))
        return query->scoring.flip_positive;
    uint64_t sign = query->figure & NEEDS_HIGH ? sign_bit(query->dtype) : 0;
    return sign | (lowest_nan(query->dtype) - !query->skip_nan);
}

/* A small team spends the least on merging. It grows to read whole cache lines, and then until
 * there are `wanted` bundles, as long as each thread has a batch. */
static unsigned log2_team_for(const struct lines *lines, uint64_t wanted)
{
    enum { LOG2_LINE_OF_QUADS = 3, LOG2_LINE_OF_ELEMENTS = 5, LOG2_BATCHES_A_THREAD = 3 };
    unsigned log2_batches = log2_up(divide_up(lines->reduced[0].extent, BATCH));
    unsigned filling = log2_up(divide_up(wanted * AXES_THREADS, lines->count));
    unsigned least;
    if (lie_side_by_side(lines)) {
        least = LOG2_AXES_THREADS - min_u64(log2_up(lines->kept[0].extent), LOG2_AXES_THREADS);
        filling = min_u64(filling, LOG2_AXES_THREADS - LOG2_LINE_OF_ELEMENTS);
    } else {
        least = max_u64(log2_batches, LOG2_LINE_OF_QUADS + LOG2_BATCHES_A_THREAD) -
                LOG2_BATCHES_A_THREAD;
    }
    return min_u64(max_u64(least, filling), min_u64(log2_batches, LOG2_AXES_THREADS));
}

/* `most` is what the length of a line and the room on the shelf allow. */
static uint32_t pieces_for(uint64_t bundles, uint64_t wanted, uint64_t most)
{
    return bundles > MOST_TICKETS ? 1 : max_u64(1, min_u64(wanted / bundles, most));
}

/* Several waves of blocks even out their ends. But the GPU idles while the last piece merges the
 * others, so where that would take long, one wave has to do. */
static void plan_teams(struct axes_launch *launch, uint64_t resident)
{
    enum { QUICK_MERGES = 8 };
    uint64_t wanted = WAVES * resident;
    const struct lines *lines = &launch->lines;
    uint64_t run = lines->reduced[0].extent;
    uint64_t piece_bytes = lines->count * tally_words(lines->query.work) * sizeof(uint64_t);
    launch->side_by_side = lie_side_by_side(lines);
    launch->log2_team = log2_team_for(lines, wanted);
    launch->bundles = divide_up(lines->count, AXES_THREADS >> launch->log2_team);
    launch->run_chunks = divide_up(run, BATCH << launch->log2_team);
    launch->chunks = lines->query.length / run * launch->run_chunks;
    if (wanted / launch->bundles > (uint64_t)QUICK_MERGES << launch->log2_team)
        wanted = resident;
    launch->pieces = pieces_for(launch->bundles, wanted,
                                min_u64(launch->chunks / 2, SHELF_BYTES / max_u64(piece_bytes, 1)));
}

/* ---- Launching ----------------------------------------------------------------------------- */

struct job {
    const struct visit *visit;
    struct scratch *scratch;
    unsigned troubles;
};

/* Launches and waits. */
static anyn_status run_kernel(struct job *job, const struct kernel *kernel,
                              struct axes_launch *launch, uint64_t resident)
{
    struct scratch *scratch = job->scratch;
    if (launch->pieces > 1 && !scratch->shelf)
        TRY(gpu_alloc(&scratch->shelf, SHELF_BYTES, MEMORY_DEVICE, job->visit->device));
    launch->shelf = scratch->shelf;
    launch->tickets = scratch->workspace.zeroed;
    launch->troubles = scratch->mailbox;
    if (launch->pieces > 1 && (job->troubles & UNPROVEN))
        TRY_DRIVER(cuMemsetD8Async((CUdeviceptr)launch->shelf, 0,
                                   launch->lines.count * exact_words(&launch->lines.query) *
                                       sizeof(uint64_t),
                                   job->visit->stream),
                   "clear scratch memory");
    uint64_t blocks = min_u64(launch->bundles * launch->pieces, MOST_WAVES * resident);
    TRY(kernel_launch(kernel, job->visit, blocks, launch));
    TRY(visit_wait(job->visit));
    job->troubles &= ~UNPROVEN;
    for (int i = 0; i < TROUBLES; i++) {
        job->troubles |= launch->troubles[i] << i;
        launch->troubles[i] = 0;
    }
    return ANYN_OK;
}

static anyn_status tally_lines(struct job *job, struct axes_launch *launch)
{
    const struct lines *lines = &launch->lines;
    const struct query *query = &lines->query;
    int depth = query->length <= 4 ? 0 : query->length <= 8 ? 1 : 2;
    if (!kernel_names[query->work][depth] || lines->reduced_count > 1 ||
        launch->loading == BY_BYTES)
        depth = DEPTHS - 1;
    const struct kernel *kernel;
    TRY(find_kernel(&kernel, job->visit, trailing_zeros(size_of(query->dtype)), query->work,
                    depth));
    uint64_t resident = kernel_grid(kernel, UINT32_MAX, RESIDENT_BLOCKS);
    if (depth == DEPTHS - 1)
        plan_teams(launch, resident);
    else
        launch->bundles = divide_up(lines->count, AXES_THREADS * BATCH / (QUAD << depth));
    launch->step =
        lines->reduced[0].stride * ((launch->loading == BY_QUADS ? QUAD : 1) << launch->log2_team);
    return run_kernel(job, kernel, launch, resident);
}

static anyn_status settle_unproven(struct job *job, struct axes_launch *launch)
{
    enum { ELEMENTS_A_THREAD = 64 };
    const struct lines *lines = &launch->lines;
    const struct kernel *found;
    TRY(find_exact_kernel(&found, job->visit));
    uint64_t resident = kernel_grid(found, UINT32_MAX, RESIDENT_BLOCKS);
    uint64_t threads_a_line = divide_up(lines->query.length, ELEMENTS_A_THREAD);
    unsigned line_bytes = exact_words(&lines->query) * sizeof(uint64_t);
    unsigned columns = exact_columns(&lines->query);
    unsigned log2_abreast = LOG2_AXES_THREADS - min_u64(log2_up(threads_a_line), LOG2_AXES_THREADS);
    if (lie_side_by_side(lines))
        log2_abreast = max_u64(log2_abreast, log2_up(lines->kept[0].extent));
    log2_abreast = min_u64(log2_abreast, highest_bit(columns));
    launch->log2_team = LOG2_AXES_THREADS - log2_abreast;
    launch->bundles = divide_up(lines->count, 1U << log2_abreast);
    bool fits_shelf = lines->count <= SHELF_BYTES / line_bytes;
    launch->pieces = pieces_for(launch->bundles, WAVES * resident,
                                fits_shelf ? threads_a_line >> launch->log2_team : 1);
    struct kernel kernel = {.function = found->function,
                            .threads = AXES_THREADS,
                            .shared_bytes = (columns + (1U << log2_abreast)) * line_bytes};
    return run_kernel(job, &kernel, launch, resident);
}

/* Returns when the answers are written. */
static anyn_status answer_lines(struct job *job, const struct lines *lines,
                                const struct placement *placement)
{
    if (placement->device == ANYN_CPU) {
        TRY(visit_wait(job->visit));
        job->troubles |= axes_on_cpu(lines, placement->threads);
        return ANYN_OK;
    }
    struct axes_launch launch = {.lines = *lines,
                                 .pieces = 1,
                                 .loading = loading_for(lines),
                                 .filler = filler_for(&lines->query)};
    TRY(tally_lines(job, &launch));
    return job->troubles & UNPROVEN ? settle_unproven(job, &launch) : ANYN_OK;
}

static anyn_status answer_in_stages(struct job *job, const struct lines *lines,
                                    const struct placement *placement)
{
    uint64_t size = lines->query.out_bytes;
    struct lines part = *lines;
    char *buffer;
    TRY(staging_buffer(&buffer, job->scratch, job->visit, 0));
    part.out = buffer;
    for (; part.first < lines->count; part.first += part.count) {
        part.count = min_u64(STAGE_BYTES / size, lines->count - part.first);
        TRY(answer_lines(job, &part, placement));
        TRY(staging_copy((char *)lines->out + part.first * size, buffer, part.count * size,
                         placement, job->visit));
    }
    return visit_wait(job->visit);
}

static anyn_status run(struct job *job, struct lines lines, const struct placement *placement)
{
    const struct memory *memories = placement->memories;
    bool staged = needs_staging(placement, AXES_OUT);
    if (placement->device != ANYN_CPU) {
        void *span;
        TRY(visit_reach(&span, job->visit, &memories[AXES_IN], "`x`"));
        lines.data = (const char *)span + (lines.data - (const char *)memories[AXES_IN].data);
        if (!staged)
            TRY(visit_reach(&lines.out, job->visit, &memories[AXES_OUT], "`out`"));
    }
    TRY(scratch_borrow(&job->scratch, job->visit));
    return scratch_return(job->scratch, job->visit,
                          (staged ? answer_in_stages : answer_lines)(job, &lines, placement));
}

anyn_status axes_with_gpu(unsigned *troubles, const struct lines *lines,
                          const struct placement *placement)
{
    struct visit visit;
    struct job job = {.visit = &visit};
    TRY(visit_begin_blocking(&visit, placement->gpu, placement->stream));
    anyn_status status = run(&job, *lines, placement);
    *troubles = job.troubles;
    return visit_end(&visit, status);
}

static anyn_status load_everything(const struct visit *visit)
{
    const struct kernel *kernel;
    for (int log2_size = 0; log2_size < SIZES; log2_size++)
        for (enum work work = 0; work < WORKS; work++)
            for (int depth = 0; depth < DEPTHS; depth++)
                if (kernel_names[work][depth])
                    TRY(find_kernel(&kernel, visit, log2_size, work, depth));
    return find_exact_kernel(&kernel, visit);
}

anyn_status axes_warm_up(int device)
{
    struct visit visit;
    TRY(visit_begin(&visit, device, NULL));
    return visit_end(&visit, load_everything(&visit));
}
