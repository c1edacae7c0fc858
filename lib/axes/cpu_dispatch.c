/* Shares the work out among threads: by lines if there are enough and they are short enough, and
 * otherwise by positions. Either way a task is brief, and progress is heard between tasks. */
#include "axes/backends.h"
#include "axes/centre.h"
#include "axes/cpu_bundle.h"
#include "axes/cpu_exact.h"
#include "axes/outcome.h"
#include "axes/partial_line.h"
#include "axes/request.h"
#include "cpu/float_mode.h"
#include "cpu/shares.h"

#include <pthread.h>

struct job {
    struct lines lines;
    struct outcome *outcome;
    uint64_t lines_a_task; /* or 0, if the tasks are positions */
    struct shares shares;
    _Atomic anyn_status status;
};

/* Before each task. */
static bool may_go_on(struct job *job, uint64_t positions, unsigned worker)
{
    if (worker == 0 && job->status == ANYN_OK)
        job->status = report_outcome(job->outcome, 0);
    job->outcome->done += positions;
    return job->status == ANYN_OK;
}

/* ---- Reading some lines from end to end ---------------------------------------------------- */

/* Into tallies for a bundle, or else into partials for the lines at some offsets. Each thread takes
 * pieces of the lines until there are none, and then adds what it has to the total. */
struct pass {
    struct job *job;
    size_t count;
    const struct bundle *bundle;
    struct open_tallies *tallies;
    const int64_t *offsets;
    struct partial *partials;
    uint64_t piece; /* positions, as are those taken */
    _Atomic uint64_t taken;
    _Atomic bool overflowed;
    pthread_mutex_t lock; /* of the total */
};

static bool take_piece(struct pass *pass, unsigned worker, uint64_t *from, uint64_t *to)
{
    const struct lines *lines = &pass->job->lines;
    *from = atomic_fetch_add(&pass->taken, pass->piece);
    *to = min_u64(*from + pass->piece, lines->positions);
    bool is_first_reading = pass->bundle || suits_single_lines(lines);
    return *from < *to &&
           may_go_on(pass->job, is_first_reading ? (*to - *from) * pass->count : 0, worker);
}

static void end_arithmetic(struct pass *pass, const float_mode *callers)
{
    if (has_overflowed())
        pass->overflowed = true;
    restore_float_mode(callers);
}

static void tally_pieces(void *context, uint64_t task, unsigned worker)
{
    (void)task;
    struct pass *pass = context;
    struct open_tallies own;
    struct misses misses = {0};
    own.lanes = 0;
    for (uint64_t from, to; take_piece(pass, worker, &from, &to);) {
        float_mode callers = use_default_float_mode();
        bundle_add(pass->bundle, &own, from, to, &misses);
        end_arithmetic(pass, &callers);
    }
    if (own.lanes == 0)
        return;
    float_mode callers = use_default_float_mode();
    bundle_close(pass->bundle, &own);
    pthread_mutex_lock(&pass->lock);
    bundle_merge(pass->bundle, pass->tallies, &own);
    pthread_mutex_unlock(&pass->lock);
    end_arithmetic(pass, &callers);
}

static void add_pieces(void *context, uint64_t task, unsigned worker)
{
    (void)task;
    struct pass *pass = context;
    const struct lines *lines = &pass->job->lines;
    const size_t count = pass->count;
    struct partial own[EXACT_LINES];
    for (size_t i = 0; i < count; i++)
        start_line(&own[i], &lines->query);
    for (uint64_t from, to; take_piece(pass, worker, &from, &to);)
        add_exactly(own, lines, pass->offsets, count, from, to);
    pthread_mutex_lock(&pass->lock);
    for (size_t i = 0; i < count; i++)
        partial_merge(&pass->partials[i], &own[i]);
    pthread_mutex_unlock(&pass->lock);
}

/* Returns false if it was cancelled. */
static bool share_positions(struct pass *pass)
{
    unsigned threads = pass->job->shares.threads;
    pass->piece =
        pass->job->shares.piece_bytes / size_of(pass->job->lines.query.dtype) / pass->count;
    pthread_mutex_init(&pass->lock, NULL);
    parallel_for(threads, threads, pass->bundle ? tally_pieces : add_pieces, pass);
    pthread_mutex_destroy(&pass->lock);
    return pass->job->status == ANYN_OK;
}

/* ---- Answers. These return the lines' troubles --------------------------------------------- */

/* Another look fills a vector with lines, so a few long ones are sooner done exactly. */
static bool is_worth_another_look(const struct job *job, size_t lines)
{
    enum { POSITIONS_A_LINE = 64 };
    return job->lines_a_task != 0 &&
           (lines >= FLOAT_STEP || job->lines.positions <= POSITIONS_A_LINE * lines);
}

/* A long sum is sooner done exactly. */
static bool is_worth_scaling(const struct lines *lines, bool overflowed)
{
    return lines->query.dtype == ANYN_F64 &&
           (lines->query.work == ADD_SQUARES || (overflowed && lines->positions <= COPIED_ROWS));
}

static void choose_all(struct chosen *chosen, size_t count)
{
    for (chosen->count = 0; chosen->count < count; chosen->count++)
        chosen->lanes[chosen->count] = chosen->count;
}

static unsigned answer_by_tallies(struct job *job, const struct bundle *bundle,
                                  struct chosen *unproven, struct misses *misses)
{
    struct open_tallies open;
    struct pass pass = {job, bundle->count, .bundle = bundle, .tallies = &open};
    open.lanes = unproven->count = 0;
    if (job->lines_a_task == 0 && !share_positions(&pass))
        return 0;
    float_mode callers = use_default_float_mode();
    if (job->lines_a_task != 0) {
        bundle_add(bundle, &open, 0, job->lines.positions, misses);
        bundle_close(bundle, &open);
    }
    const bool overflowed = pass.overflowed || has_overflowed();
    unsigned troubles = bundle_answer(bundle, &open.tallies, overflowed, unproven);
    if (can_be_centred(&job->lines.query) && !overflowed &&
        is_worth_another_look(job, unproven->count))
        troubles |= bundle_centre(bundle, &open, false, unproven);
    if (is_worth_scaling(&job->lines, overflowed) && is_worth_another_look(job, unproven->count))
        troubles |= bundle_centre(bundle, &open, true, unproven);
    restore_float_mode(&callers);
    return troubles;
}

static unsigned answer_exactly(struct job *job, const struct bundle *bundle, const uint16_t *chosen,
                               size_t count)
{
    const struct lines *lines = &job->lines;
    struct partial partials[EXACT_LINES];
    int64_t offsets[EXACT_LINES];
    for (size_t i = 0; i < count; i++) {
        offsets[i] = bundle_spot(bundle, chosen[i]).offset;
        start_line(&partials[i], &lines->query);
    }
    if (job->lines_a_task != 0)
        add_exactly(partials, lines, offsets, count, 0, lines->positions);
    else if (!share_positions(&(struct pass){job, count, .offsets = offsets, .partials = partials}))
        return 0;
    unsigned troubles = 0;
    for (size_t i = 0; i < count; i++) {
        struct answer answer = partial_answer(&lines->query, &partials[i], lines->repeats);
        if (lines->repeats > 1 && (lines->query.figure & NEEDS_INDEX) && !answer.trouble)
            answer.bits = index_of_position(lines, answer.bits);
        put_answer(lines->out, lines->query.out_bytes, bundle_spot(bundle, chosen[i]).slot,
                   answer.bits);
        troubles |= answer.trouble;
    }
    return troubles;
}

static void answer_lines(struct job *job, uint64_t line, uint64_t end)
{
    const bool singly = suits_single_lines(&job->lines);
    unsigned troubles = 0;
    struct bundle bundle;
    struct chosen rest;
    struct misses misses = {0};
    while (line < end && job->status == ANYN_OK) {
        float_mode callers = use_default_float_mode();
        size_t answered = answer_at_once(&job->lines, line, end, job->lines_a_task != 0, &misses);
        restore_float_mode(&callers);
        line += answered;
        if (answered != 0)
            continue;
        bundle_start(&bundle, &job->lines, line, end);
        line += bundle.count;
        if (singly)
            choose_all(&rest, bundle.count);
        else
            troubles |= answer_by_tallies(job, &bundle, &rest, &misses);
        size_t together = singly ? 1 : EXACT_LINES;
        for (size_t done = 0; done < rest.count && job->status == ANYN_OK; done += together)
            troubles |= answer_exactly(job, &bundle, rest.lanes + done,
                                       min_u64(together, rest.count - done));
    }
    if (troubles)
        job->outcome->troubles |= troubles;
}

static void take_lines(void *context, uint64_t task, unsigned worker)
{
    struct job *job = context;
    uint64_t line = task * job->lines_a_task;
    uint64_t end = min_u64(line + job->lines_a_task, job->lines.count);
    if (may_go_on(job, (end - line) * job->lines.positions, worker))
        answer_lines(job, line, end);
}

/* A group is the fewest lines that are worth reading together. Merging the tallies of a wide one
 * is slow, so those are rather narrowed until every thread has as many. */
static void plan_tasks(struct job *job, unsigned threads)
{
    enum {
        GROUPS_A_THREAD = 4, /* with fewer, and uneven, some threads would idle at the end */
        LARGEST_GROUP_BYTES = 128 << 20
    };
    const struct lines *lines = &job->lines;
    uint64_t line_bytes = lines->positions * size_of(lines->query.dtype);
    uint64_t group = suits_single_lines(lines) ? 1 : min_u64(bundle_width(lines), lines->count);
    struct shares across = share_out(lines->count * line_bytes, threads);
    struct shares within = share_out(group * line_bytes, threads);
    uint64_t groups = divide_up(lines->count, group);
    bool are_enough =
        within.threads == 1 ||
        within.threads <= groups / (within.threads < across.threads ? 1 : GROUPS_A_THREAD);
    if (!are_enough && across.threads > 1 && group == TILE_LANES && 2 * groups >= across.threads) {
        group =
            divide_up(divide_up(lines->count, across.threads), divide_up(groups, across.threads));
        are_enough = true;
    }
    bool by_lines = are_enough && group * line_bytes <= LARGEST_GROUP_BYTES;
    job->shares = by_lines ? across : within;
    job->lines_a_task = by_lines ? group * divide_up(across.piece_bytes, group * line_bytes) : 0;
}

anyn_status axes_on_cpu(struct outcome *outcome, const struct request *request, unsigned threads)
{
    struct job job;
    arrange_lines(&job.lines, request);
    job.outcome = outcome;
    atomic_init(&job.status, ANYN_OK);
    plan_tasks(&job, threads);
    if (job.lines_a_task == 0)
        answer_lines(&job, 0, job.lines.count);
    else
        parallel_for(divide_up(job.lines.count, job.lines_a_task), job.shares.threads, take_lines,
                     &job);
    return job.status;
}
