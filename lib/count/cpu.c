/* Takes a combinatorial count through its stages on a CPU, and shares each among threads. */
#include "count/cpu.h"

#include "count/backends.h"
#include "count/ordinary.h"
#include "cpu/float_mode.h"
#include "cpu/variants.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

ISA_TABLE(tasks_by_isa, count_task, count_tasks);

enum {
    /* A stage's last tasks leave threads idle, so each has many. */
    TASKS_PER_THREAD = 16,
    /* The ledgers of this many tasks for each thread are joined at once. */
    ROUND_TASKS = 64,
    /* Tens of microseconds of sieving, and what a core's share of the L3 cache holds. */
    FEWEST_WINDOW_WORDS = 4 << 10,
    MOST_WINDOW_WORDS = 512 << 10,
    /* A thread repays waking with a root of x this large to itself. */
    ROOT_WORTH_A_THREAD = 16 << 10,
    HUGE_PAGE_BYTES = 2 << 20
};

struct crew {
    struct tables tables;
    struct stage stage;
    struct stages stages;
    enum task_kind kind;
    uint32_t tasks; /* in the stage, for its progress */
    unsigned threads;
    uint32_t most_window_words; /* that a thread's seat has room for */
    size_t seat_bytes;
    char *seats; /* each thread's own memory */
    _Atomic uint64_t sum;
    _Atomic anyn_status status;
};

static void run_task(void *context, uint64_t task, unsigned worker)
{
    struct crew *crew = context;
    if (worker == 0 && crew->status == ANYN_OK)
        crew->status = report_stage(&crew->stages, (double)task / crew->tasks);
    if (crew->status != ANYN_OK)
        return;
    float_mode callers = use_default_float_mode();
    uint64_t sum = tasks_by_isa[current_isa()](crew->kind, &crew->stage, (uint32_t)task,
                                               crew->seats + worker * crew->seat_bytes);
    restore_float_mode(&callers);
    if (sum != 0)
        crew->sum += sum;
}

static anyn_status run_stage(struct crew *crew, enum task_kind kind, uint32_t tasks, double span)
{
    crew->kind = kind;
    crew->tasks = tasks;
    next_stage(&crew->stages, span);
    parallel_for(tasks, crew->threads, run_task, crew);
    return crew->status;
}

static uint64_t task_size(const struct crew *crew, uint64_t whole, uint64_t least, uint64_t most)
{
    return min_u64(max_u64(whole / (crew->threads * TASKS_PER_THREAD), least), most);
}

/* A task is a run of what lies from `first` to `end`. */
static anyn_status run_in_runs(struct crew *crew, enum task_kind kind, uint32_t first, uint32_t end,
                               uint32_t shortest, double span)
{
    struct stage *stage = &crew->stage;
    stage->first = first;
    stage->end = end;
    stage->run_length = task_size(crew, end - first, shortest, 128 * shortest);
    return run_stage(crew, kind, divide_up(end - first, stage->run_length), span);
}

/* Each window finds every prime's phase anew, which a narrow one would not repay. */
static uint32_t window_words_for(const struct crew *crew, struct stretch stretch)
{
    uint64_t least = max_u64(square_root(stretch.hi) / 2, FEWEST_WINDOW_WORDS);
    return task_size(crew, word_count(stretch), least, MOST_WINDOW_WORDS);
}

static uint32_t cut_windows(struct crew *crew, struct stretch stretch)
{
    crew->stage.stretch = stretch;
    crew->stage.window_words = min_u64(window_words_for(crew, stretch), crew->most_window_words);
    return divide_up(word_count(stretch), crew->stage.window_words);
}

static anyn_status make_primes(struct crew *crew)
{
    struct stage *stage = &crew->stage;
    uint32_t root = crew->tables.plan.root;
    uint32_t windows = cut_windows(crew, primality_stretch(&crew->tables.plan));
    struct sieving_primes *primes = &stage->sieving_primes;
    primes->depth.limit = square_root(stage->stretch.hi);
    TRY(list_sieving_primes(&primes->listed, &primes->listed_count, primes->depth.limit));
    anyn_status status = run_stage(crew, SIEVE_PRIMALITY, windows, 0.005);
    free(primes->listed);
    TRY(status);
    for (uint32_t window = 0, before = 0; window < windows; window++) {
        uint32_t count = stage->window_counts[window];
        stage->window_counts[window] = before;
        before += count;
    }
    /* The words up to z have nearly all the work. */
    uint32_t busy = ranks_to(crew->tables.plan.z) - 1;
    TRY(run_in_runs(crew, ENTER_PRIMES, 0, busy, 1 << 8, 0.001));
    return run_in_runs(crew, ENTER_PRIMES, busy, ranks_to(root), 1 << 14, 0.001);
}

static anyn_status make_factors(struct crew *crew)
{
    uint32_t z = crew->tables.plan.z;
    for (uint64_t known = FIRST_FACTORS; known < z; known *= FACTOR_GROWTH)
        TRY(run_in_runs(crew, ENTER_FACTORS, known, min_u64(known * FACTOR_GROWTH, z), 1 << 15, 0));
    return ANYN_OK;
}

static anyn_status sum_easy(struct crew *crew, bool with_middles, double span)
{
    enum { Y_PER_PART = 1 << 22 };
    struct groups *groups = &crew->stage.groups;
    *groups = easy_groups(&crew->tables.plan, with_middles);
    if (!with_middles)
        groups->parts = max_u64(crew->tables.plan.y / Y_PER_PART + 1,
                                min_u64(crew->threads * TASKS_PER_THREAD / groups->count, 8));
    return run_stage(crew, SUM_EASY, groups->count * groups->parts, span);
}

static anyn_status sum_pairs(struct crew *crew, double span)
{
    const struct tables *tables = &crew->tables;
    struct stretch parts[MOST_PARTS];
    unsigned count = share_pairs(parts, &tables->plan);
    crew->stage.sieving_primes = (struct sieving_primes){
        .depth.limit = tables->plan.y,
        .listed = tables->primes + PRIMES_OFF_WHEEL,
        .listed_count = primes_to(tables, tables->plan.y) - PRIMES_OFF_WHEEL};
    for (unsigned i = 0; i < count; i++)
        TRY(run_stage(crew, SUM_PAIRS, cut_windows(crew, parts[i]), span / count));
    return ANYN_OK;
}

static anyn_status sum_piece(struct crew *crew, struct piece piece, double span)
{
    static const struct costs costs = {.segment_words = CPU_SEGMENT_WORDS,
                                       .word = 30,
                                       .visit = 50,
                                       .recount = 200,
                                       .leaf = 1.2,
                                       .shortest_task = 1e5,
                                       .longest_task = 2e7};
    struct stage *stage = &crew->stage;
    uint32_t mixed = primes_to(&crew->tables, crew->tables.plan.last_mixed);
    stage->piece = piece;
    make_schedule(&stage->schedule, &crew->tables.plan, piece, &costs,
                  crew->threads * TASKS_PER_THREAD);
    memset(stage->accounts, 0, mixed * sizeof *stage->accounts);
    for (stage->first_task = 0; stage->first_task < stage->schedule.tasks;) {
        uint32_t tasks =
            min_u64(stage->schedule.tasks - stage->first_task, crew->threads * ROUND_TASKS);
        TRY(run_stage(crew, SUM_HARD, tasks, span * tasks / stage->schedule.tasks));
        for (size_t task = 0; task < tasks; task++)
            for (uint32_t i = SMALL_PRIMES; i < mixed; i++)
                stage->accounts[i] =
                    add_ledger(stage->accounts[i], stage->ledgers[task * stage->ledger_count + i]);
        stage->first_task += tasks;
    }
    return run_stage(crew, CLOSE_ACCOUNT, mixed - SMALL_PRIMES, 0);
}

/* The spans are the stages' shares of the time for a large x. */
static anyn_status run_stages(struct crew *crew)
{
    const struct plan *plan = &crew->tables.plan;
    memcpy(crew->tables.pattern, ranked_pattern(), RANKED_PATTERN_BYTES);
    TRY(make_primes(crew));
    TRY(make_factors(crew));
    TRY(run_in_runs(crew, SUM_ORDINARY, first_ordinary_bit(plan, plan->share.number),
                    first_ordinary_bit(plan, plan->share.number + 1), 1 << 13, 0.003));
    TRY(sum_easy(crew, true, 0.01));
    TRY(sum_easy(crew, false, 0.33));
    TRY(sum_pairs(crew, 0.2));
    struct piece pieces[MOST_PARTS + 1];
    unsigned count = share_hard(pieces, plan);
    for (unsigned i = 0; i < count; i++)
        TRY(sum_piece(crew, pieces[i], 0.45 / count));
    return ANYN_OK;
}

/* Returns the bytes that the crew needs in all. With NULL it only measures. */
static size_t place_crew(struct crew *crew, void *memory)
{
    struct stage *stage = &crew->stage;
    struct arena arena = {memory, 0};
    place_tables(&crew->tables, &arena);
    size_t windows = ranks_to(crew->tables.plan.root) / FEWEST_WINDOW_WORDS + 1;
    size_t ledgers = (size_t)crew->threads * ROUND_TASKS * stage->ledger_count;
    stage->window_counts = arena_take(&arena, windows * sizeof *stage->window_counts);
    stage->accounts = arena_take(&arena, stage->ledger_count * sizeof *stage->accounts);
    stage->ledgers = arena_take(&arena, ledgers * sizeof *stage->ledgers);
    crew->seats = arena_take(&arena, crew->threads * crew->seat_bytes);
    return arena.used;
}

anyn_status count_on_cpu(uint64_t *sum, const struct plan *plan, const anyn_options *options)
{
    struct crew crew = {.tables.plan = *plan, .stages.reporter.options = options};
    crew.threads = threads_for(divide_up(plan->root, ROOT_WORTH_A_THREAD), options->threads);
    crew.most_window_words = window_words_for(&crew, (struct stretch){0, plan->x / plan->y});
    crew.seat_bytes = max_u64(window_bytes(crew.most_window_words), HARD_BYTES);
    crew.stage.tables = &crew.tables;
    crew.stage.ledger_count = most_primes_to(plan->last_mixed);
    /* Easy leaves look all over a large table, and would miss the TLB on small pages. */
    size_t bytes = place_crew(&crew, NULL);
    bool large = plan->root / WORD_NUMBERS * sizeof(struct rank) > HUGE_PAGE_BYTES / 4;
    void *memory;
    if (posix_memalign(&memory, large ? HUGE_PAGE_BYTES : ARENA_ALIGNMENT, bytes) != 0)
        return FAIL(ANYN_NO_MEMORY, "out of host memory: this count needs %zu MB", bytes >> 20);
    if (large)
        madvise(memory, bytes, MADV_HUGEPAGE);
    place_crew(&crew, memory);
    anyn_status status = run_stages(&crew);
    free(memory);
    *sum = crew.sum;
    return status;
}
