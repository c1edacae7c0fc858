/* Launches the comparison kernels, and collects what they send back. */
#include "compare/backends.h"
#include "compare/kernel.h"
#include "views/tiebreak.h"
#include "warm_up.h"

_Static_assert(sizeof(struct compare_totals) <= ZEROED_BYTES &&
                   sizeof(struct leaders) <= LOOSE_BYTES &&
                   sizeof(struct compare_answer) <= MAILBOX_BYTES,
               "the scratch memory is too small");

_Static_assert((int)ERRORS == SCORED_LEADS && (int)COMPARE_LEADS == TRAIL_LEADS &&
                   (int)COMPARE_THREADS == TIEBREAK_THREADS,
               "the tiebreak does not fit");

MODULE_TABLE(modules, compare);
extern const char compare_as_i32_fatbin[], compare_as_i64_fatbin[], compare_as_f32_fatbin[],
    compare_as_f64_fatbin[];
static struct module mixed_modules[DTYPE_END] = {[ANYN_I32] = {compare_as_i32_fatbin, NULL},
                                                 [ANYN_I64] = {compare_as_i64_fatbin, NULL},
                                                 [ANYN_F32] = {compare_as_f32_fatbin, NULL},
                                                 [ANYN_F64] = {compare_as_f64_fatbin, NULL}};

static bool is_bare_count(const struct rule *rule)
{
    return rule->flags & ANYN_COUNT_ONLY;
}

enum task { REPORT, BREAK_TIES, COUNT, TASKS };

/* Where one build's kernel serves several, the others are spared its code. */
static anyn_dtype build_for(const struct rule *rule, enum task task)
{
    anyn_dtype common = common_dtype(rule->a_dtype, rule->b_dtype);
    if (rule->a_dtype != rule->b_dtype)
        return task == BREAK_TIES ? ANYN_F64 : common;
    return task == COUNT && is_signed_integer(common) ? common - ANYN_I8 + ANYN_U8 : common;
}

static anyn_status find_kernel(const struct kernel **kernel, const struct visit *visit,
                               const struct rule *rule, enum task task)
{
    static const char *const names[TASKS] = {"compare", "compare_tiebreak", "count_unequal"};
    static struct kernel_cache caches[2][DTYPE_END][TASKS];
    bool is_mixed = rule->a_dtype != rule->b_dtype;
    anyn_dtype build = build_for(rule, task);
    return kernel_find(kernel, visit, &caches[is_mixed][build][task],
                       is_mixed ? &mixed_modules[build] : &modules[build], names[task],
                       COMPARE_THREADS);
}

static uint64_t share_pairs(const struct rule *rule)
{
    return ARRAY_SHARE_BYTES / size_of(common_dtype(rule->a_dtype, rule->b_dtype));
}

static uint64_t span_pairs(const struct rule *rule)
{
    enum { WARP_THREADS = 32 };
    return WARP_THREADS * share_pairs(rule);
}

static bool are_aligned(const struct rule *rule, struct pairs pairs)
{
    return (uintptr_t)pairs.a % size_of(rule->a_dtype) == 0 &&
           (uintptr_t)pairs.b % size_of(rule->b_dtype) == 0;
}

/* An array that is out of step with the vectors is read as aligned words, which reach a little to
 * either side. Arrays of two types are read as elements. */
static uint64_t margin_for(const struct rule *rule, struct pairs pairs, uint64_t lead)
{
    uintptr_t a = (uintptr_t)pairs.a - lead * size_of(rule->a_dtype);
    uintptr_t b = (uintptr_t)pairs.b - lead * size_of(rule->b_dtype);
    return rule->a_dtype == rule->b_dtype && (a | b) % sizeof(uint32_t) != 0 ? sizeof(uint32_t) : 0;
}

/* A kernel takes a stencil's span for a plain array. These two go there and back. */

static void open_gaps(struct layout *layout, struct stencil stencil, unsigned size)
{
    for (uint64_t i = 0; stencil.pitch != 0 && i <= layout->axes; i++)
        if (layout->periods[i] * size >= stencil.run)
            layout->periods[i] = layout->periods[i] * size / stencil.run * stencil.pitch / size;
}

static void close_gaps(struct comparison *landed, struct stencil stencil, unsigned size)
{
    for (int lead = 0; lead < COMPARE_LEADS; lead++) {
        uint64_t *index = &witness_of(landed, lead)->index;
        *index = *index == ANYN_NO_INDEX ? *index : stencil_count(stencil, size, *index);
    }
    for (uint64_t axis = 0; axis < landed->terms.layout.axes; axis++) {
        struct range *range = &landed->region[axis];
        if (range->low <= range->high)
            *range = (struct range){stencil_count(stencil, size, range->low),
                                    stencil_count(stencil, size, range->high)};
    }
}

struct plan {
    const struct kernel *kernel;
    unsigned blocks;
    struct compare_launch arguments;
};

static anyn_status plan_launch(struct plan *plan, const struct terms *terms, struct pairs pairs,
                               const struct arrangement *arrangement,
                               const anyn_workspace *workspace, const struct visit *visit)
{
    const struct rule *rule = &terms->rule;
    const struct lattice *lattices = arrangement->lattices;
    unsigned size = size_of(rule->a_dtype);
    bool are_plain = lattices[0].words == 0 && lattices[1].words == 0;
    struct tiling tiling = tiling_of(are_plain ? (uintptr_t)pairs.a : 0, pairs.count * size, size,
                                     COMPARE_THREADS * share_pairs(rule) * size);
    plan->arguments =
        (struct compare_launch){.terms = *terms,
                                .a = pairs.a,
                                .b = pairs.b,
                                .a_size = size_of(rule->a_dtype),
                                .b_size = size_of(rule->b_dtype),
                                .a_lattice = lattices[0],
                                .b_lattice = lattices[1],
                                .stencil = arrangement->stencil,
                                .count = pairs.count,
                                .first = pairs.first,
                                .lead = tiling.begin / size,
                                .tiles = tiling.tiles,
                                .margin = margin_for(rule, pairs, tiling.begin / size),
                                .has_plain_ends = are_plain && are_aligned(rule, pairs),
                                .totals = workspace->zeroed,
                                .leaders = workspace->loose,
                                .device = workspace->device};
    open_gaps(&plan->arguments.terms.layout, arrangement->stencil, size);
    TRY(find_kernel(&plan->kernel, visit, rule, is_bare_count(rule) ? COUNT : REPORT));
    plan->blocks = kernel_grid(plan->kernel, tiling.tiles, RESIDENT_BLOCKS);
    return ANYN_OK;
}

/* One blocking call. */
struct job {
    struct comparison *comparison;
    uint64_t first;
    struct arrangement arrangement;
    struct footprint *trail;
    struct plan plan; /* of the latest launch */
};

static struct pairs pairs_in(const struct job *job, struct portion portion)
{
    return (struct pairs){portion.arrays[0], portion.arrays[1], portion.count,
                          job->first + portion.start};
}

static anyn_status launch(struct feed *feed, struct portion portion)
{
    struct job *job = feed->context;
    const struct terms *terms = &job->comparison->terms;
    struct plan *plan = &job->plan;
    TRY(plan_launch(plan, terms, pairs_in(job, portion), &job->arrangement,
                    &feed->scratch->workspace, &feed->visit));
    plan->arguments.trail = job->trail;
    plan->arguments.answer = feed->scratch->mailbox;
    return scratch_launch(feed->scratch, plan->kernel, &feed->visit, plan->blocks, &plan->arguments,
                          is_bare_count(&terms->rule) ? sizeof(uint64_t)
                                                      : sizeof(struct compare_answer));
}

static struct tiebreak trail_of(const struct job *job)
{
    const struct compare_launch *launch = &job->plan.arguments;
    uint32_t span_bits = highest_bit(span_pairs(&launch->terms.rule));
    return (struct tiebreak){.ranking = *job->arrangement.ranking,
                             .trail = job->trail,
                             .footprints = divide_up(launch->lead + launch->count, 1U << span_bits),
                             .gait = {span_bits, span_bits, 0},
                             .early = launch->lead,
                             .start = launch->first,
                             .count = launch->count};
}

/* Moves each witness to the lowest rank that ties with it. */
static anyn_status break_ties(struct comparison *landed, struct feed *feed)
{
    struct job *job = feed->context;
    const struct kernel *kernel;
    struct compare_tiebreak arguments = {.tiebreak = trail_of(job), .pairs = job->plan.arguments};
    struct tiebreak *tiebreak = &arguments.tiebreak;
    for (int lead = 0; lead < COMPARE_LEADS; lead++) {
        struct witness witness = *witness_of(landed, lead);
        if (witness.index != ANYN_NO_INDEX && lead < ERRORS) {
            arguments.scores[lead] = score_of_witness(&landed->terms.rule, lead, witness);
            tiebreak_add_scored(tiebreak, lead, witness.index, (uint64_t)arguments.scores[lead]);
        } else if (witness.index != ANYN_NO_INDEX) {
            tiebreak_add(tiebreak, lead, witness.index);
        }
    }
    TRY(find_kernel(&kernel, &feed->visit, &landed->terms.rule, BREAK_TIES));
    TRY(tiebreak_run(tiebreak, feed, kernel, &arguments));
    for (int lead = 0; lead < COMPARE_LEADS; lead++) {
        struct tie first = tiebreak->answer->firsts[lead];
        if (tiebreak->leads >> lead & 1)
            *witness_of(landed, lead) =
                (struct witness){rank_of(first), first.elements[0], first.elements[1]};
    }
    return ANYN_OK;
}

static anyn_status collect(struct feed *feed, struct portion portion)
{
    struct job *job = feed->context;
    const struct compare_answer *answer = job->plan.arguments.answer;
    const struct rule *rule = &job->comparison->terms.rule;
    struct stencil stencil = job->arrangement.stencil;
    uint64_t count = stencil_count(stencil, size_of(rule->a_dtype), portion.count - 1) + 1;
    TRY(scratch_await(feed->scratch, &feed->visit, &answer->unequal_mail));
    if (is_bare_count(rule)) {
        job->comparison->count += count;
        job->comparison->tallies[UNEQUAL] += mail_unwrap(answer->unequal_mail);
        return ANYN_OK;
    }
    struct comparison landed = answer->comparison;
    landed.count = count;
    if (job->trail)
        TRY(break_ties(&landed, feed));
    close_gaps(&landed, stencil, size_of(rule->a_dtype));
    merge_on_cpu(job->comparison, &landed);
    return ANYN_OK;
}

static anyn_status work_on_cpu(struct feed *feed, struct portion portion)
{
    struct job *job = feed->context;
    compare_on_cpu(job->comparison, pairs_in(job, portion), feed->placement->threads);
    return ANYN_OK;
}

anyn_status compare_with_gpu(struct comparison *comparison, struct pairs pairs,
                             const struct placement *placement,
                             const struct arrangement *arrangement)
{
    const struct rule *rule = &comparison->terms.rule;
    struct job job = {.comparison = comparison, .first = pairs.first};
    if (arrangement)
        job.arrangement = *arrangement;
    struct feed feed = {
        .placement = placement,
        .array_count = 2,
        .arrays = {{(void *)pairs.a, "`a`", size_of(rule->a_dtype)},
                   {(void *)pairs.b, "`b`", size_of(rule->b_dtype)}},
        .count = stencil_span(job.arrangement.stencil, size_of(rule->a_dtype), pairs.count),
        .most_per_launch = MAX_LAUNCH_PAIRS,
        .launch = launch,
        .collect = collect,
        .work_on_cpu = work_on_cpu,
        .context = &job};
    return feed_run_with_trail(&feed, job.arrangement.ranking, span_pairs(rule), &job.trail);
}

static anyn_status enqueue(const struct terms *terms, struct pairs pairs, anyn_report *report,
                           const anyn_workspace *workspace, const struct visit *visit)
{
    const struct rule *rule = &terms->rule;
    struct plan plan;
    void *a = (void *)pairs.a;
    void *b = (void *)pairs.b;
    void *output = report;
    if (pairs.count > MAX_LAUNCH_PAIRS)
        return FAIL(ANYN_INVALID,
                    "an asynchronous call takes at most 2^38 pairs: use anyn_compare");
    TRY(visit_reach_array(&a, visit, pairs.count * size_of(rule->a_dtype), "`a`"));
    TRY(visit_reach_array(&b, visit, pairs.count * size_of(rule->b_dtype), "`b`"));
    TRY(visit_reach_answer(&output, visit, sizeof *report, "the report"));
    TRY(plan_launch(&plan, terms, (struct pairs){a, b, pairs.count, 0}, &(struct arrangement){0},
                    workspace, visit));
    plan.arguments.report = output;
    return kernel_launch(plan.kernel, visit, plan.blocks, &plan.arguments);
}

anyn_status compare_enqueue(const struct terms *terms, struct pairs pairs, anyn_report *report,
                            anyn_workspace *workspace, const anyn_options *options)
{
    struct visit visit;
    TRY(workspace_visit(&visit, workspace, options));
    return visit_end(&visit, enqueue(terms, pairs, report, workspace, &visit));
}

anyn_status compare_load(const struct visit *visit)
{
    const struct kernel *kernel;
    for (enum task task = REPORT; task < TASKS; task++) {
        for (anyn_dtype dtype = ANYN_BOOL; is_dtype(dtype); dtype++) {
            TRY(find_kernel(&kernel, visit, &(struct rule){.a_dtype = dtype, .b_dtype = dtype},
                            task));
            TRY(find_kernel(&kernel, visit, &(struct rule){.a_dtype = ANYN_BOOL, .b_dtype = dtype},
                            task));
        }
    }
    return ANYN_OK;
}
