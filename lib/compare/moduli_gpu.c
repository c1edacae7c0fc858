/* Launches the kernel for complex numbers. */
#include "compare/moduli.h"
#include "compare/moduli_kernel.h"
#include "cuda/feed.h"
#include "cuda/tiles.h"
#include "warm_up.h"

_Static_assert(MAX_BLOCKS * sizeof(struct moduli_answer) <= MAILBOX_BYTES,
               "the mailbox is too small");

extern const char moduli_fatbin[];

static anyn_status find_kernel(const struct kernel **kernel, const struct visit *visit)
{
    static struct module module = {moduli_fatbin, NULL};
    static struct kernel_cache cache;
    return kernel_find(kernel, visit, &cache, &module, "moduli", MODULI_THREADS);
}

struct job {
    struct misses *misses;
    struct moduli_launch arguments; /* of the latest launch */
    unsigned blocks;
};

static anyn_status launch(struct feed *feed, struct portion portion)
{
    struct job *job = feed->context;
    const struct kernel *kernel;
    TRY(find_kernel(&kernel, &feed->visit));
    job->arguments =
        (struct moduli_launch){job->arguments.rule, portion.arrays[0], portion.arrays[1],
                               portion.count,       portion.start,     feed->scratch->mailbox};
    job->blocks = kernel_grid(kernel, divide_up(portion.count, MODULI_THREADS), MODULI_RESIDENT);
    return scratch_launch(feed->scratch, kernel, &feed->visit, job->blocks, &job->arguments,
                          job->blocks * sizeof(struct moduli_answer));
}

static anyn_status collect(struct feed *feed, struct portion portion)
{
    (void)portion;
    struct job *job = feed->context;
    for (unsigned block = 0; block < job->blocks; block++) {
        TRY(scratch_await(feed->scratch, &feed->visit, &job->arguments.answers[block].mail));
        misses_merge(job->misses, job->arguments.answers[block].misses);
    }
    return ANYN_OK;
}

static anyn_status work_on_cpu(struct feed *feed, struct portion portion)
{
    struct job *job = feed->context;
    moduli_on_cpu(
        job->misses, &job->arguments.rule,
        (struct complex_pairs){portion.arrays[0], portion.arrays[1], portion.count, portion.start});
    return ANYN_OK;
}

anyn_status moduli_with_gpu(struct misses *misses, const struct rule *rule,
                            struct complex_pairs pairs, const struct placement *placement)
{
    struct job job = {misses, {.rule = *rule}, 0};
    return feed_run(&(struct feed){.placement = placement,
                                   .array_count = 2,
                                   .arrays = {{(void *)pairs.a, "`a`", 2 * size_of(rule->a_dtype)},
                                              {(void *)pairs.b, "`b`", 2 * size_of(rule->b_dtype)}},
                                   .count = pairs.count,
                                   .most_per_launch = UINT32_MAX,
                                   .launch = launch,
                                   .collect = collect,
                                   .work_on_cpu = work_on_cpu,
                                   .context = &job});
}

anyn_status moduli_load(const struct visit *visit)
{
    const struct kernel *kernel;
    return find_kernel(&kernel, visit);
}
