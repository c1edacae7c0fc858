/* Shares the work out among threads: by lines if there are enough, and otherwise by positions. */
#include "axes/backends.h"
#include "axes/cpu_bundle.h"
#include "cpu/float_mode.h"
#include "cpu/shares.h"

#include <pthread.h>
#include <stdatomic.h>

struct by_lines {
    const struct lines *lines;
    uint64_t piece;
    unsigned threads_a_line;
    _Atomic unsigned troubles;
};

static void take_lines(void *context, uint64_t task, unsigned worker)
{
    (void)worker;
    struct by_lines *job = context;
    const struct lines *lines = job->lines;
    uint64_t line = task * job->piece;
    uint64_t end = min_u64(line + job->piece, lines->count);
    unsigned troubles = 0;
    struct bundle bundle;
    union tally tallies[TILE_LANES];
    float_mode callers = use_default_float_mode();
    if (suits_single_lines(lines))
        for (; line < end; line++)
            troubles |= answer_single_line(lines, line, job->threads_a_line);
    for (; line < end; line += bundle.count) {
        bundle_start(&bundle, lines, line, end);
        bundle_tally(&bundle, 0, lines->query.length, tallies);
        troubles |= bundle_answer(&bundle, tallies);
    }
    restore_float_mode(&callers);
    if (troubles)
        job->troubles |= troubles;
}

struct by_positions {
    struct bundle bundle;
    uint64_t piece;
    pthread_mutex_t lock; /* of the totals */
    union tally totals[TILE_LANES];
};

static void take_positions(void *context, uint64_t task, unsigned worker)
{
    (void)worker;
    struct by_positions *job = context;
    uint64_t from = task * job->piece;
    union tally tallies[TILE_LANES];
    float_mode callers = use_default_float_mode();
    bundle_tally(&job->bundle, from, min_u64(from + job->piece, job->bundle.lines->query.length),
                 tallies);
    pthread_mutex_lock(&job->lock);
    bundle_merge(&job->bundle, job->totals, tallies);
    pthread_mutex_unlock(&job->lock);
    restore_float_mode(&callers);
}

static unsigned share_positions(const struct lines *lines, struct shares shares)
{
    struct by_positions job = {.lock = PTHREAD_MUTEX_INITIALIZER};
    unsigned troubles = 0;
    for (uint64_t line = 0; line < lines->count; line += job.bundle.count) {
        bundle_start(&job.bundle, lines, line, lines->count);
        memset(job.totals, 0, job.bundle.count * sizeof *job.totals);
        job.piece = shares.piece_bytes / (job.bundle.count * size_of(lines->query.dtype));
        parallel_for(divide_up(lines->query.length, job.piece), shares.threads, take_positions,
                     &job);
        float_mode callers = use_default_float_mode();
        troubles |= bundle_answer(&job.bundle, job.totals);
        restore_float_mode(&callers);
    }
    return troubles;
}

unsigned axes_on_cpu(const struct lines *lines, unsigned threads)
{
    enum { GROUPS_A_THREAD = 4 }; /* with fewer, some threads would idle at the end */
    uint64_t size = size_of(lines->query.dtype);
    uint64_t line_bytes = lines->query.length * size;
    struct shares shares = share_out(lines->count * line_bytes, threads);
    struct by_lines job = {lines, lines->count, 1, 0};
    if (shares.threads == 1) {
        take_lines(&job, 0, 0);
        return job.troubles;
    }

    bool singly = suits_single_lines(lines);
    uint64_t group = singly ? 1 : min_u64(bundle_width(lines), lines->count);
    uint64_t groups = divide_up(lines->count, group);
    struct shares within =
        share_out(singly ? lines->reduced[0].extent * size : group * line_bytes, threads);
    if (within.threads <= groups / (within.threads < shares.threads ? 1 : GROUPS_A_THREAD) ||
        within.threads == 1) {
        job.piece = group * divide_up(shares.piece_bytes, group * line_bytes);
        parallel_for(divide_up(lines->count, job.piece), shares.threads, take_lines, &job);
    } else if (singly) {
        job.threads_a_line = within.threads;
        take_lines(&job, 0, 0);
    } else {
        return share_positions(lines, within);
    }
    return job.troubles;
}
