/* Shares a stretch out among threads, a window each, and puts their primes in order. */
#include "cpu/float_mode.h"
#include "cpu/threads.h"
#include "cpu/variants.h"
#include "primes/sieve_window.h"
#include "primes/wheel_patterns.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

ISA_TABLE(sieves, window_sieve, sieve_window);
ISA_TABLE(readers, piece_reader, sieve_piece);

enum {
    /* Every window finds each prime's phase anew. That is a small part of the work if it has a word
     * for every 16 numbers up to the root, and is never under 2 MiB, a core's share of L3 cache. */
    ROOT_PER_WINDOW_WORD = 16,
    USUAL_WINDOW_WORDS = 512 << 10,
    MOST_WORDS_IN_ALL = 128 << 20, /* 512 MiB, however many threads there are */
    /* Testing is a hundred times slower than sieving, and a window should not take long. */
    TESTED_WINDOW_WORDS = 16 << 10,
    /* Tens of microseconds of sieving, or of testing, which repay bringing in a thread. */
    SIEVED_WORDS_WORTH_A_THREAD = 4 << 10,
    TESTED_WORDS_WORTH_A_THREAD = 32,
    /* With a smaller share, a thread would do little but find the same phases as the others. */
    ROOT_PER_WORD_WORTH_A_THREAD = 2048,
    /* Threads wait for each other after a round, so one that only counts has many windows each. */
    COUNTED_WINDOWS_PER_THREAD = 256,
    HUGE_PAGE_BYTES = 2 << 20
};

struct seat {
    struct window window;
    uint64_t count; /* of primes: in its latest window, or all of them if they are only counted */
    uint64_t rank;  /* of that window's first prime in the job's array */
};

struct crew {
    struct range_job *job;
    struct stretch stretch;
    struct sieving_primes primes;
    uint32_t *bitmap; /* if not NULL, the stretch's words go here and nothing goes to the job */
    uint64_t count;   /* of the primes, unless the job takes them in order */
    uint64_t reached; /* in the job's range */
    uint64_t window_words, windows, first_of_round;
    unsigned threads;
    _Atomic uint64_t words_done;
    _Atomic anyn_status status;
    void *memory;
    struct seat *seats;
};

uint64_t sieve_one_window(const struct window *window, const struct sieving_primes *primes)
{
    return sieves[current_isa()](window, primes);
}

uint32_t read_piece(uint64_t primes[PIECE_ROOM], const struct bitmap *bitmap, uint64_t from)
{
    return readers[current_isa()](primes, bitmap, from);
}

static anyn_status out_of_memory(void)
{
    return FAIL(ANYN_NO_MEMORY, "out of host memory for the sieve");
}

static bool is_going_on(void *context, float done)
{
    (void)done;
    return ((struct crew *)context)->status == ANYN_OK;
}

/* For the calling thread alone. Finding the sieving primes is no progress through the range. */
static bool report_and_go_on(void *context, float done)
{
    struct crew *crew = context;
    /* The other threads are about as far through their windows. */
    uint64_t under_way = (uint64_t)(done * (float)(crew->threads * crew->window_words));
    uint64_t words = min_u64(crew->words_done + under_way, word_count(crew->stretch) - 1);
    if (!crew->bitmap)
        crew->reached = max_u64(crew->reached, part_of(crew->stretch, words, 1).lo);
    if (crew->status == ANYN_OK)
        crew->status = job_report(crew->job, crew->reached);
    return crew->status == ANYN_OK;
}

static bool keeps_order(const struct crew *crew)
{
    return !crew->bitmap && job_lists(crew->job);
}

/* All windows are alike, and their number is a multiple of the threads'. */
static void plan_windows(struct crew *crew)
{
    struct depth depth = crew->primes.depth;
    uint64_t words = word_count(crew->stretch);
    uint64_t worth = depth.tests ? TESTED_WORDS_WORTH_A_THREAD : SIEVED_WORDS_WORTH_A_THREAD;
    worth = max_u64(worth, depth.tests ? 0 : depth.limit / ROOT_PER_WORD_WORTH_A_THREAD);
    crew->threads = threads_for(divide_up(words, worth), crew->job->options->threads);
    uint64_t largest = max_u64(depth.limit / ROOT_PER_WINDOW_WORD, USUAL_WINDOW_WORDS);
    largest = min_u64(largest, min_u64(MAX_WINDOW_WORDS, MOST_WORDS_IN_ALL / crew->threads));
    largest = depth.tests ? TESTED_WINDOW_WORDS : largest;
    uint64_t rounds = divide_up(words, largest * crew->threads);
    crew->window_words = divide_up(words, rounds * crew->threads);
    crew->windows = divide_up(words, crew->window_words);
}

static anyn_status seat_crew(struct crew *crew)
{
    size_t seat_bytes = window_bytes(crew->window_words);
    /* Marks land all over a large window, and would miss the TLB on small pages. */
    bool large = crew->window_words > USUAL_WINDOW_WORDS / 2;
    crew->seats = calloc(crew->threads, sizeof *crew->seats);
    if (!crew->seats || posix_memalign(&crew->memory, large ? HUGE_PAGE_BYTES : LINE_BYTES,
                                       crew->threads * seat_bytes) != 0)
        return out_of_memory();
    if (large)
        madvise(crew->memory, crew->threads * seat_bytes, MADV_HUGEPAGE);
    for (unsigned i = 0; i < crew->threads; i++)
        crew->seats[i].window = window_in((char *)crew->memory + i * seat_bytes);
    return ANYN_OK;
}

/* A window that is to be listed keeps its seat until the round is over. */
static void sieve_window(void *context, uint64_t task, unsigned worker)
{
    struct crew *crew = context;
    struct seat *seat = &crew->seats[keeps_order(crew) ? task : worker];
    struct window *window = &seat->window;
    uint64_t from = (crew->first_of_round + task) * crew->window_words;
    window->bitmap.stretch = part_of(crew->stretch, from, crew->window_words);
    window->may_go_on = worker == 0 ? report_and_go_on : is_going_on;
    window->context = crew;
    if (!window->may_go_on(crew, 0))
        return;
    float_mode callers = use_default_float_mode();
    uint64_t count = sieve_one_window(window, &crew->primes);
    restore_float_mode(&callers);
    uint64_t words = word_count(window->bitmap.stretch);
    if (crew->bitmap)
        memcpy(crew->bitmap + from, window->bitmap.words, 4 * words);
    seat->count = count + (keeps_order(crew) ? 0 : seat->count);
    crew->words_done += words;
}

static void write_window(void *context, uint64_t task, unsigned worker)
{
    (void)worker;
    const struct crew *crew = context;
    const struct bitmap *bitmap = &crew->seats[task].window.bitmap;
    uint64_t rank = crew->seats[task].rank;
    for (uint64_t from = 0; from < word_count(bitmap->stretch) && rank < crew->job->capacity;
         from += PIECE_WORDS) {
        uint64_t primes[PIECE_ROOM];
        uint32_t count = read_piece(primes, bitmap, from);
        memcpy(crew->job->array + rank, primes,
               min_u64(count, crew->job->capacity - rank) * sizeof *primes);
        rank += count;
    }
}

/* The turners' memory is free once a window is sieved, and gathers its primes for the job. */
static anyn_status hand_over_window(struct crew *crew, const struct window *window)
{
    enum { ROOM = sizeof *window->turners / sizeof(uint64_t) };
    uint64_t *primes = (uint64_t *)window->turners;
    uint64_t words = word_count(window->bitmap.stretch);
    for (uint64_t from = 0; from < words && job_room(crew->job) != 0;) {
        uint32_t count = 0;
        for (; from < words && count + PIECE_ROOM <= ROOM; from += PIECE_WORDS)
            count += read_piece(primes + count, &window->bitmap, from);
        TRY(job_take(crew->job, primes, count));
        if (!report_and_go_on(crew, 0))
            return crew->status;
    }
    return ANYN_OK;
}

static anyn_status list_round(struct crew *crew, unsigned windows)
{
    struct range_job *job = crew->job;
    if (job->sink || job->memory.kind == MEMORY_DEVICE) {
        for (unsigned i = 0; i < windows; i++)
            TRY(hand_over_window(crew, &crew->seats[i].window));
        return ANYN_OK;
    }
    for (unsigned i = 0; i < windows; i++) {
        crew->seats[i].rank = job->count;
        job->count += min_u64(crew->seats[i].count, job_room(job));
    }
    parallel_for(windows, crew->threads, write_window, crew);
    return ANYN_OK;
}

static anyn_status sieve_rounds(struct crew *crew)
{
    uint64_t round = crew->threads * (keeps_order(crew) ? 1 : COUNTED_WINDOWS_PER_THREAD);
    for (; crew->first_of_round < crew->windows && job_room(crew->job) != 0;
         crew->first_of_round += round) {
        uint64_t windows = min_u64(round, crew->windows - crew->first_of_round);
        parallel_for(windows, crew->threads, sieve_window, crew);
        TRY(crew->status);
        if (keeps_order(crew))
            TRY(list_round(crew, windows));
    }
    for (unsigned i = 0; i < crew->threads && !keeps_order(crew); i++)
        crew->count += crew->seats[i].count;
    return ANYN_OK;
}

static anyn_status run_crew(struct crew *crew);

/* Also gives the number of primes. The caller frees the words, even after a failure. */
static anyn_status make_bitmap(struct bitmap *bitmap, uint64_t *count, struct stretch stretch,
                               const struct crew *parent)
{
    *bitmap = (struct bitmap){stretch, calloc(word_count(stretch) + 1, sizeof *bitmap->words)};
    struct crew crew = {.job = parent->job,
                        .stretch = stretch,
                        .reached = parent->reached,
                        .bitmap = bitmap->words};
    TRY(bitmap->words ? run_crew(&crew) : out_of_memory());
    *count = crew.count;
    return ANYN_OK;
}

static anyn_status list_bitmap(uint32_t **list, const struct bitmap *bitmap, uint64_t count)
{
    uint32_t *next = *list = malloc(max_u64(count, 1) * sizeof **list);
    if (!next)
        return out_of_memory();
    for (uint64_t from = 0; from < word_count(bitmap->stretch); from += PIECE_WORDS) {
        uint64_t primes[PIECE_ROOM];
        uint32_t found = read_piece(primes, bitmap, from);
        for (uint32_t i = 0; i < found; i++)
            *next++ = (uint32_t)primes[i];
    }
    return ANYN_OK;
}

static anyn_status make_list(uint32_t **primes, uint32_t *count, uint32_t limit,
                             const struct crew *parent)
{
    struct bitmap bitmap;
    uint64_t found = 0;
    anyn_status status =
        make_bitmap(&bitmap, &found, (struct stretch){FIRST_WHEEL_PRIME, limit}, parent);
    if (status == ANYN_OK)
        status = list_bitmap(primes, &bitmap, found);
    free(bitmap.words);
    *count = (uint32_t)found;
    return status;
}

/* They come from a smaller sieve, and so on down to one that the patterns alone can do. */
static anyn_status find_sieving_primes(struct crew *crew)
{
    struct sieving_primes *primes = &crew->primes;
    uint32_t limit = primes->depth.limit;
    uint64_t count;
    if (limit > LAST_PATTERN_PRIME)
        TRY(make_list(&primes->listed, &primes->listed_count, min_u64(limit, LISTED_LIMIT), crew));
    if (limit > LISTED_LIMIT)
        TRY(make_bitmap(&primes->beyond, &count, (struct stretch){LISTED_LIMIT, limit}, crew));
    return ANYN_OK;
}

static anyn_status run_crew(struct crew *crew)
{
    crew->primes.depth = cpu_depth_for(crew->stretch, crew->job->options->threads);
    plan_windows(crew);
    anyn_status status = find_sieving_primes(crew);
    if (status == ANYN_OK)
        status = seat_crew(crew);
    if (status == ANYN_OK)
        status = sieve_rounds(crew);
    free(crew->memory);
    free(crew->seats);
    free(crew->primes.listed);
    free(crew->primes.beyond.words);
    return status;
}

anyn_status sieve_on_cpu(struct range_job *job, struct stretch stretch)
{
    struct crew crew = {.job = job, .stretch = stretch, .reached = stretch.lo};
    TRY(run_crew(&crew));
    job->count += crew.count;
    return ANYN_OK;
}

anyn_status list_sieving_primes(uint32_t **primes, uint32_t *count, uint32_t limit)
{
    struct range_job job = {.options = &(anyn_options){.threads = 1}, .capacity = UINT64_MAX};
    return make_list(primes, count, limit, &(struct crew){.job = &job});
}
