/* Takes a combinatorial count through its stages on a GPU. The host never sees the tables: it sizes
 * each launch by upper bounds, and the blocks that are not needed end at once. */
#include "count/backends.h"
#include "count/kernel.h"
#include "count/ordinary.h"
#include "cuda/spare.h"
#include "primes/sieve_tables.h"

extern const char count_fatbin[];

enum step { WINDOWS, ENTER_PRIMES, ENTER_FACTORS, ORDINARY, EASY, HARD, JOIN, CLOSE, STEPS };

enum {
    /* Progress is reported after a launch that has about this long to run. */
    SEGMENTS_PER_MULTIPROCESSOR = 128,
    EASY_LEAVES_PER_MULTIPROCESSOR = 1 << 27
};

/* One blocking call. */
struct pass {
    struct visit visit;
    struct stages stages;
    const struct sieve_kit *sieve;
    const struct kernel *kernels[STEPS];
    unsigned multiprocessors;
    struct count_memory memory;
    uint32_t *segment_counts;
    struct hard_launch hard;
};

static anyn_status find_kernels(struct pass *pass)
{
    static struct module module = {count_fatbin, NULL};
    static struct kernel_cache caches[STEPS] = {[WINDOWS] = {.fills_shared = true}};
    static const struct {
        const char *name;
        unsigned threads;
    } kernels[STEPS] = {{"count_windows", SEGMENT_THREADS},     {"count_enter_primes", TILE_WORDS},
                        {"count_enter_factors", COUNT_THREADS}, {"count_ordinary", COUNT_THREADS},
                        {"count_easy", COUNT_THREADS},          {"count_hard", HARD_THREADS},
                        {"count_join", JOIN_THREADS},           {"count_close", COUNT_THREADS}};
    for (int step = 0; step < STEPS; step++)
        TRY(kernel_find(&pass->kernels[step], &pass->visit, &caches[step], &module,
                        kernels[step].name, kernels[step].threads));
    pass->multiprocessors = pass->kernels[WINDOWS]->multiprocessors;
    return find_sieve_kit(&pass->sieve, &pass->visit);
}

static anyn_status launch(const struct pass *pass, enum step step, uint64_t blocks, void *arguments)
{
    return blocks != 0 ? kernel_launch(pass->kernels[step], &pass->visit, blocks, arguments)
                       : ANYN_OK;
}

/* Before a launch that may be long. Those of a small count are not worth waiting for. */
static anyn_status report(struct pass *pass, double done)
{
    const uint64_t first_long = 1000000000000000;
    if (!pass->stages.reporter.options->progress)
        return ANYN_OK;
    if (pass->memory.tables.plan.x >= first_long)
        TRY(visit_wait(&pass->visit));
    return report_stage(&pass->stages, done);
}

static struct windows_launch windows_for(const struct pass *pass, struct stretch stretch)
{
    struct gpu_window window = cut_window(pass->kernels[WINDOWS], stretch);
    return (struct windows_launch){pass->memory,
                                   segments_for(pass->sieve, &window, square_root(stretch.hi))};
}

static anyn_status make_tables(struct pass *pass)
{
    const struct plan *plan = &pass->memory.tables.plan;
    TRY_DRIVER(cuMemcpyAsync((CUdeviceptr)pass->memory.tables.pattern,
                             (CUdeviceptr)ranked_pattern(), RANKED_PATTERN_BYTES,
                             pass->visit.stream),
               "copy a pattern to the GPU");
    struct windows_launch windows = windows_for(pass, primality_stretch(plan));
    windows.sieve.window.segment_counts = pass->segment_counts;
    TRY(launch(pass, WINDOWS, windows.sieve.segments, &windows));
    TRY(launch(pass, ENTER_PRIMES, divide_up(ranks_to(plan->root), TILE_WORDS), &windows));
    for (uint64_t known = FIRST_FACTORS; known < plan->z; known *= FACTOR_GROWTH) {
        enum { NUMBERS_PER_PART = 1 << 21, MOST_PARTS_OF_PRIME = 32 };
        uint32_t most = min_u64(known * FACTOR_GROWTH, plan->z);
        struct run_launch factors = {pass->memory, known, most,
                                     min_u64(most / NUMBERS_PER_PART + 1, MOST_PARTS_OF_PRIME)};
        TRY(launch(pass, ENTER_FACTORS, most_primes_to(square_root(most)) * factors.parts,
                   &factors));
    }
    return ANYN_OK;
}

static anyn_status sum_ordinary(struct pass *pass)
{
    enum { THREAD_BITS = 16 };
    const struct plan *plan = &pass->memory.tables.plan;
    struct run_launch run = {pass->memory, first_ordinary_bit(plan, plan->share.number),
                             first_ordinary_bit(plan, plan->share.number + 1), 0};
    run.parts = divide_up(run.end - run.first, COUNT_THREADS * THREAD_BITS);
    return launch(pass, ORDINARY, run.parts, &run);
}

static anyn_status sum_easy(struct pass *pass, bool with_middles, double span)
{
    enum { MOST_PARTS_OF_GROUP = 16 };
    const struct plan *plan = &pass->memory.tables.plan;
    struct easy_launch easy = {pass->memory, easy_groups(plan, with_middles), {0, 1}};
    if (!with_middles) {
        /* A little more than there are, to keep each launch short. */
        uint64_t primes = most_primes_to(plan->cube_root);
        uint64_t leaves = 2 * primes * primes / plan->share.count;
        easy.slice.count = leaves / pass->multiprocessors / EASY_LEAVES_PER_MULTIPROCESSOR + 1;
        easy.groups.parts = MOST_PARTS_OF_GROUP;
    }
    next_stage(&pass->stages, span);
    for (; easy.slice.number < easy.slice.count; easy.slice.number++) {
        TRY(report(pass, (double)easy.slice.number / easy.slice.count));
        TRY(launch(pass, EASY, divide_up(easy.groups.count, easy.slice.count) * easy.groups.parts,
                   &easy));
    }
    return ANYN_OK;
}

static anyn_status sum_pairs(struct pass *pass, struct stretch stretch, double span)
{
    uint64_t words = word_count(stretch);
    uint64_t most = (uint64_t)largest_segment(pass->kernels[WINDOWS]) * pass->multiprocessors *
                    SEGMENTS_PER_MULTIPROCESSOR;
    uint64_t window_words = divide_up(words, divide_up(words, most));
    next_stage(&pass->stages, span);
    for (uint64_t from = 0; from < words; from += window_words) {
        struct windows_launch windows = windows_for(pass, part_of(stretch, from, window_words));
        TRY(report(pass, (double)from / (double)words));
        TRY(launch(pass, WINDOWS, windows.sieve.segments, &windows));
    }
    return ANYN_OK;
}

/* The most in a launch. More waves of them hide the last ones better, but have more ledgers, and a
 * small count should fit the memory that is kept between calls. */
static uint32_t hard_tasks(const struct pass *pass)
{
    enum { FEWEST_WAVES = 2, MOST_WAVES = 8, CUBE_ROOT_PER_WAVE = 100000 };
    uint32_t waves = pass->memory.tables.plan.cube_root / CUBE_ROOT_PER_WAVE;
    return pass->multiprocessors * HARD_BLOCKS_RESIDENT *
           min_u64(max_u64(waves, FEWEST_WAVES), MOST_WAVES);
}

static anyn_status sum_hard(struct pass *pass, struct piece piece, double span)
{
    enum { PARTS_OF_PRIME = 16 }; /* for its leaves past the piece, which only a share has */
    static const struct costs costs = {.segment_words = GPU_SEGMENT_WORDS,
                                       .word = 40,
                                       .visit = 150,
                                       .recount = 600,
                                       .leaf = 3,
                                       .shortest_task = 6e4,
                                       .longest_task = 1e7};
    struct hard_launch *hard = &pass->hard;
    uint32_t mixed = hard->ledger_count - SMALL_PRIMES;
    hard->memory = pass->memory;
    hard->piece = piece;
    hard->parts = hard->memory.tables.plan.share.count == 1 ? 1 : PARTS_OF_PRIME;
    /* Rounding makes more tasks than are asked for. */
    make_schedule(&hard->schedule, &hard->memory.tables.plan, piece, &costs,
                  hard_tasks(pass) * 3 / 4);
    uint32_t tasks = hard->schedule.tasks;
    uint32_t each = divide_up(tasks, divide_up(tasks, hard_tasks(pass)));
    next_stage(&pass->stages, span);
    for (hard->first_task = 0; hard->first_task < tasks; hard->first_task += each) {
        hard->tasks = min_u64(each, tasks - hard->first_task);
        TRY(report(pass, (double)hard->first_task / tasks));
        TRY(launch(pass, HARD, hard->tasks, hard));
        TRY(launch(pass, JOIN, divide_up(mixed, JOINED_PRIMES), hard));
    }
    return launch(pass, CLOSE, mixed * hard->parts, hard);
}

/* The spans are the stages' shares of the time for a large x. */
static anyn_status run_stages(struct pass *pass, uint64_t *sum)
{
    const struct plan *plan = &pass->memory.tables.plan;
    TRY_DRIVER(cuMemsetD8Async((CUdeviceptr)pass->memory.sum, 0, sizeof *sum, pass->visit.stream),
               "clear a sum");
    TRY(make_tables(pass));
    TRY(sum_ordinary(pass));
    TRY(sum_easy(pass, true, 0.02));
    TRY(sum_easy(pass, false, 0.33));
    struct stretch parts[MOST_PARTS];
    for (unsigned count = share_pairs(parts, plan), i = 0; i < count; i++)
        TRY(sum_pairs(pass, parts[i], 0.15 / count));
    struct piece pieces[MOST_PARTS + 1];
    for (unsigned count = share_hard(pieces, plan), i = 0; i < count; i++)
        TRY(sum_hard(pass, pieces[i], 0.5 / count));
    TRY_DRIVER(cuMemcpyAsync((CUdeviceptr)sum, (CUdeviceptr)pass->memory.sum, sizeof *sum,
                             pass->visit.stream),
               "fetch a count from the GPU");
    return visit_wait(&pass->visit);
}

/* Returns the bytes that the pass needs in all. With NULL it only measures. */
static size_t place_pass(struct pass *pass, void *memory)
{
    struct hard_launch *hard = &pass->hard;
    struct arena arena = {memory, 0};
    place_tables(&pass->memory.tables, &arena);
    size_t segments =
        windows_for(pass, primality_stretch(&pass->memory.tables.plan)).sieve.segments;
    hard->ledger_count = most_primes_to(pass->memory.tables.plan.last_mixed);
    pass->memory.sum = arena_take(&arena, sizeof *pass->memory.sum);
    pass->segment_counts = arena_take(&arena, segments * sizeof *pass->segment_counts);
    hard->accounts = arena_take(&arena, hard->ledger_count * sizeof *hard->accounts);
    hard->ledgers =
        arena_take(&arena, (size_t)hard_tasks(pass) * hard->ledger_count * sizeof *hard->ledgers);
    return arena.used;
}

static anyn_status run(struct pass *pass, uint64_t *sum)
{
    struct spare spare;
    TRY(find_kernels(pass));
    TRY(spare_borrow(&spare, place_pass(pass, NULL), pass->visit.device));
    place_pass(pass, (char *)spare.memory.data);
    anyn_status status = run_stages(pass, sum);
    spare_return(spare, status);
    return status;
}

anyn_status count_on_gpu(uint64_t *sum, const struct plan *plan, const anyn_options *options,
                         int device)
{
    struct pass pass = {.stages.reporter.options = options, .memory.tables.plan = *plan};
    TRY(visit_begin_blocking(&pass.visit, device, options->stream));
    return visit_end(&pass.visit, run(&pass, sum));
}

anyn_status count_warm_up(int device)
{
    struct pass pass;
    TRY(visit_begin(&pass.visit, device, NULL));
    return visit_end(&pass.visit, find_kernels(&pass));
}
