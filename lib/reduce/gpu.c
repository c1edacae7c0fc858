/* Launches the reduction kernels, and collects what they send back. */
#include "reduce/backends.h"
#include "reduce/kernel.h"
#include "reduce/leads.h"
#include "views/tiebreak.h"
#include "warm_up.h"

_Static_assert(sizeof(struct tally) <= ZEROED_BYTES && sizeof(struct outbox) <= LOOSE_BYTES &&
                   sizeof(struct outbox) <= MAILBOX_BYTES,
               "the scratch memory is too small");

MODULE_TABLE(modules, reduce);
extern const char reduce_tiebreak_fatbin[];

enum { WARP_THREADS = 32 };

static anyn_status find_kernel(const struct kernel **kernel, const struct visit *visit,
                               anyn_dtype dtype, enum pass pass)
{
    static const char *const names[PASSES] = {"reduce_extreme", "reduce_extremes", "reduce_sum",
                                              "reduce_moments", "reduce_stats"};
    static struct kernel_cache caches[DTYPE_END][PASSES];
    return kernel_find(kernel, visit, &caches[dtype][pass], &modules[dtype], names[pass],
                       pass_threads(pass));
}

static anyn_status find_tiebreak(const struct kernel **kernel, const struct visit *visit)
{
    static struct module module = {reduce_tiebreak_fatbin, NULL};
    static struct kernel_cache cache;
    return kernel_find(kernel, visit, &cache, &module, "reduce_tiebreak", TIEBREAK_THREADS);
}

static enum pass pass_for(uint32_t figures)
{
    enum pass pass =
        needs_side(figures, LOW) && needs_side(figures, HIGH) ? PASS_EXTREMES : PASS_EXTREME;
    while (figures & ~pass_figures(pass))
        pass++;
    return pass;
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
    uint64_t origin = arguments->lattice.words != 0 ? address : 0;
    arguments->tiling = tiling_of(address - origin, bytes, size_of(dtype), pass_tile_bytes(pass));
    arguments->tiling.origin += origin;
    plan->blocks = kernel_grid(plan->kernel, arguments->tiling.tiles,
                               MULTIPROCESSOR_BYTES / pass_tile_bytes(pass));
    return ANYN_OK;
}

/* One blocking call, and its latest launch. */
struct job {
    struct partial *partial;
    uint64_t first;
    struct arrangement arrangement;
    struct footprint *trail;
    struct tiling tiling;
    const struct outbox *outbox;
    unsigned blocks;
    bool is_alone[REDUCE_LEADS]; /* no other element of the launch ties with it */
};

static anyn_status launch(struct feed *feed, struct portion portion)
{
    struct job *job = feed->context;
    struct reduce_launch arguments = {.lattice = job->arrangement.lattices[0],
                                      .stencil = job->arrangement.stencil,
                                      .trail = job->trail,
                                      .question = job->partial->question,
                                      .tally = feed->scratch->workspace.zeroed,
                                      .outbox = feed->scratch->mailbox};
    struct plan plan;
    TRY(plan_launch(&plan, &arguments, &feed->visit, (uintptr_t)portion.arrays[0],
                    portion.count * size_of(arguments.question.dtype)));
    job->tiling = arguments.tiling;
    job->outbox = arguments.outbox;
    job->blocks = plan.blocks;
    size_t mail_bytes = offsetof(struct outbox, blocks) + plan.blocks * sizeof *job->outbox->blocks;
    return scratch_launch(feed->scratch, plan.kernel, &feed->visit, plan.blocks, &arguments,
                          mail_bytes);
}

static anyn_status collect_totals(struct partial *landed, struct feed *feed, uint64_t first)
{
    const struct outbox *outbox = ((struct job *)feed->context)->outbox;
    anyn_dtype dtype = landed->question.dtype;
    int count = pass_totals(dtype, pass_for(landed->question.figures));
    for (int i = 0; i < count; i++) {
        TRY(scratch_await(feed->scratch, &feed->visit, &outbox->total_mail[i]));
        partial_set_total(dtype, landed, i, mail_unwrap(outbox->total_mail[i]),
                          first + landed->count);
    }
    return ANYN_OK;
}

/* The host's merge_findings, which takes each as it arrives. */
static anyn_status collect_search(struct partial *landed, struct feed *feed, uint64_t first,
                                  int search)
{
    struct job *job = feed->context;
    struct question question = landed->question;
    enum pass pass = pass_for(question.figures);
    bool nan_best = nan_scores_best(pass, question);
    enum side side = search_side(pass, question, search);
    uint64_t best = 0;
    uint64_t wanted = 0;
    uint64_t index = ANYN_NO_INDEX;
    for (unsigned block = 0; block < job->blocks; block++) {
        const struct finding *finding = &job->outbox->blocks[block].searches[search];
        TRY(scratch_await(feed->scratch, &feed->visit, &finding->score_mail));
        TRY(scratch_await(feed->scratch, &feed->visit, &finding->index_mail));
        uint64_t score = finding_score(*finding);
        if (score < wanted)
            continue;
        wanted = lowest_tie(question.dtype, nan_best, score);
        job->is_alone[side] = wanted > best && !finding_has_ties(*finding);
        index = min_u64(wanted > best ? ANYN_NO_INDEX : index, finding_index(*finding));
        best = max_u64(best, score);
    }
    partial_add_score(question.dtype, landed, side, nan_best, best, first + index);
    return ANYN_OK;
}

/* Its gait is that of tiles.cuh. */
static struct tiebreak trail_of(const struct job *job, struct portion portion)
{
    struct question question = job->partial->question;
    unsigned size = size_of(question.dtype);
    unsigned warps = pass_threads(pass_for(question.figures)) / WARP_THREADS;
    return (struct tiebreak){.ranking = *job->arrangement.ranking,
                             .trail = job->trail,
                             .footprints = job->tiling.tiles * warps,
                             .gait = {highest_bit(WARP_THREADS * VECTOR_BYTES / size),
                                      highest_bit(WARP_THREADS * SHARE_BYTES / size),
                                      highest_bit(warps)},
                             .early = job->tiling.begin / size,
                             .start = portion.start,
                             .count = portion.count};
}

static void ask_for_lead(struct reduce_tiebreak *arguments, struct partial *landed, int lead)
{
    anyn_dtype dtype = landed->question.dtype;
    uint64_t position = *index_of_lead(landed, lead);
    if (lead == FIRST_NAN) {
        tiebreak_add(&arguments->tiebreak, lead, position);
        arguments->ties[lead] = ties_with(dtype, lowest_nan(dtype));
        return;
    }
    bool nan_best = nan_scores_best(pass_for(landed->question.figures), landed->question);
    uint64_t key = landed->extremes[lead].key;
    uint64_t score = (key + score_rotation(dtype, nan_best)) & all_bits(dtype);
    tiebreak_add_scored(&arguments->tiebreak, lead, position, lowest_tie(dtype, nan_best, score));
    arguments->ties[lead] = ties_with(dtype, bits_of_key(dtype, side_key(dtype, lead, key)));
}

/* Turns the positions that a launch found into the lowest ranks that tie with them. */
static anyn_status break_ties(struct partial *landed, struct feed *feed, struct portion portion)
{
    const struct job *job = feed->context;
    const struct kernel *kernel;
    struct reduce_tiebreak arguments = {.tiebreak = trail_of(job, portion),
                                        .data = portion.arrays[0],
                                        .lattice = job->arrangement.lattices[0],
                                        .size = size_of(landed->question.dtype)};
    for (int lead = 0; lead < REDUCE_LEADS; lead++) {
        uint64_t *index = index_of_lead(landed, lead);
        if (!needs_lead(landed->question, lead) || *index == ANYN_NO_INDEX)
            continue;
        if (job->is_alone[lead])
            *index = lowest_rank(job->arrangement.ranking, *index, *index);
        else
            ask_for_lead(&arguments, landed, lead);
    }
    if (arguments.tiebreak.leads == 0)
        return ANYN_OK;
    TRY(find_tiebreak(&kernel, &feed->visit));
    TRY(tiebreak_run(&arguments.tiebreak, feed, kernel, &arguments));
    for (int lead = 0; lead < REDUCE_LEADS; lead++)
        if (arguments.tiebreak.leads >> lead & 1)
            *index_of_lead(landed, lead) = rank_of(arguments.tiebreak.answer->firsts[lead]);
    return ANYN_OK;
}

/* From the span that a kernel read to the view's own elements. */
static void close_gaps(struct partial *landed, struct stencil stencil)
{
    unsigned size = size_of(landed->question.dtype);
    landed->count = stencil_count(stencil, size, landed->count - 1) + 1;
    for (int lead = 0; lead < REDUCE_LEADS; lead++) {
        uint64_t *index = index_of_lead(landed, lead);
        *index = *index == ANYN_NO_INDEX ? *index : stencil_count(stencil, size, *index);
    }
}

static anyn_status collect(struct feed *feed, struct portion portion)
{
    struct job *job = feed->context;
    struct partial landed;
    partial_start_scalars(&landed, job->partial->question);
    landed.count = portion.count;
    for (int search = 0; search < pass_searches(pass_for(landed.question.figures)); search++)
        TRY(collect_search(&landed, feed, job->first + portion.start, search));
    TRY(collect_totals(&landed, feed, job->first + portion.start));
    if (job->trail)
        TRY(break_ties(&landed, feed, portion));
    close_gaps(&landed, job->arrangement.stencil);
    partial_merge(job->partial, &landed);
    return ANYN_OK;
}

static anyn_status work_on_cpu(struct feed *feed, struct portion portion)
{
    struct job *job = feed->context;
    reduce_on_cpu(job->partial, portion.arrays[0], portion.count, job->first + portion.start,
                  feed->placement->threads);
    return ANYN_OK;
}

anyn_status reduce_with_gpu(struct partial *partial, const void *data, uint64_t count,
                            uint64_t first, const struct placement *placement,
                            const struct arrangement *arrangement)
{
    int size = size_of(partial->question.dtype);
    struct job job = {.partial = partial, .first = first};
    if (arrangement)
        job.arrangement = *arrangement;
    struct feed feed = {.placement = placement,
                        .array_count = 1,
                        .arrays = {{(void *)data, "the data", size}},
                        .count = stencil_span(job.arrangement.stencil, size, count),
                        .most_per_launch = MAX_LAUNCH_BYTES / size,
                        .launch = launch,
                        .collect = collect,
                        .work_on_cpu = work_on_cpu,
                        .context = &job};
    return feed_run_with_trail(&feed, job.arrangement.ranking, WARP_THREADS * SHARE_BYTES / size,
                               &job.trail);
}

static anyn_status enqueue(struct reduce_launch *arguments, const struct visit *visit, void *data,
                           size_t bytes, void *result)
{
    struct plan plan;
    if (bytes > MAX_LAUNCH_BYTES)
        return FAIL(ANYN_INVALID, "an asynchronous call takes at most 1 TiB: use anyn_reduce");
    TRY(visit_reach_array(&data, visit, bytes, "the data"));
    TRY(visit_reach_answer(&result, visit, sizeof(anyn_result), "the result"));
    arguments->result = result;
    TRY(plan_launch(&plan, arguments, visit, (uintptr_t)data, bytes));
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
    return visit_end(
        &visit, enqueue(&arguments, &visit, (void *)data, count * size_of(question.dtype), result));
}

anyn_status reduce_load(const struct visit *visit)
{
    const struct kernel *kernel;
    struct scratch *scratch;
    for (anyn_dtype dtype = ANYN_BOOL; is_dtype(dtype); dtype++)
        for (enum pass pass = PASS_EXTREME; pass < PASSES; pass++)
            TRY(find_kernel(&kernel, visit, dtype, pass));
    TRY(find_tiebreak(&kernel, visit));
    TRY(scratch_borrow(&scratch, visit));
    return scratch_return(scratch, visit, ANYN_OK);
}
