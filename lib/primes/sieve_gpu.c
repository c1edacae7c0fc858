/* Cuts a stretch into windows, launches the sieve's kernels on each, and collects the primes. */
#include "cuda/mail.h"
#include "cuda/staging.h"
#include "primes/sieve_tables.h"
#include "primes/sieve_window.h"

enum {
    /* A window that is only counted has this many segments for each multiprocessor. That is tens
     * of milliseconds on an H100, and a small card's multiprocessors are not much slower. */
    COUNTED_ROUNDS = 128,
    /* A prime this many times a segment's words misses three segments in four, and finding that out
     * costs as much as marking the window does. */
    LAST_WALKER_PER_WORD = 128,
    /* Every window finds each large prime's phase anew. With a word for every 128 numbers up to the
     * root, that costs less than the marks, even where they then miss the L2 cache. */
    ROOT_PER_WINDOW_WORD = 128,
    /* Testing a number takes as long as finding the phases of the primes in this much of a root.
     * But those are found for a short stretch by only a few blocks, or after an allocation. */
    ROOT_PER_TESTED_NUMBER = 32,
    ROOT_PER_NUMBER_IF_SHORT = 4,
    SHORT_WIDTH = 1 << 22,
    /* A stretch of so few is tested at any height, in one launch, and its bits come by mail. */
    MAILED_WORDS = 1024,
    MAX_SEGMENTS = MAILBOX_BYTES / sizeof(uint64_t),
    STAGE_PRIMES = STAGE_BYTES / sizeof(uint64_t)
};

/* What scratch->sieve holds. */
struct window_memory {
    uint32_t words[MAX_WINDOW_WORDS];
    uint32_t tile_counts[MAX_WINDOW_WORDS / TILE_WORDS];
    uint32_t segment_counts[MAX_SEGMENTS];
};

/* One blocking call. */
struct pass {
    struct range_job *job;
    struct depth depth;
    struct visit visit;
    struct scratch *scratch;
    const struct sieve_kit *kit;
    void *array;                    /* the job's, as kernels see it; NULL if they cannot */
    struct gpu_window large_primes; /* with no words if there are none */
};

static uint32_t last_walker(const struct pass *pass)
{
    return min_u64(largest_segment(pass->kit->segments) * LAST_WALKER_PER_WORD, LAST_TABLE_PRIME);
}

static bool needs_large_primes(const struct pass *pass, struct stretch stretch)
{
    return !pass->depth.tests && square_root(stretch.hi) > last_walker(pass);
}

static uint32_t tiles_in(const struct gpu_window *window)
{
    return divide_up(word_count(window->stretch), TILE_WORDS);
}

/* Each block's count comes by mail, which is valid until the next launch. */
struct flight {
    const uint64_t *mail;
    unsigned blocks;
};

static anyn_status launch_segments(struct flight *flight, const struct pass *pass,
                                   const struct gpu_window *window, uint32_t limit,
                                   const uint32_t *marks)
{
    const struct kernel *kernel = pass->kit->segments;
    struct segments_launch arguments =
        segments_for(pass->kit, window, min_u64(limit, last_walker(pass)));
    arguments.marks = marks;
    arguments.mail = pass->scratch->mailbox;
    *flight = (struct flight){arguments.mail, arguments.segments};
    if (!window->tile_counts)
        flight->blocks = min_u64(arguments.segments, kernel->multiprocessors);
    return scratch_launch(pass->scratch, kernel, &pass->visit, flight->blocks, &arguments,
                          flight->blocks * sizeof *flight->mail);
}

static anyn_status await_count(uint64_t *count, const struct pass *pass, struct flight flight)
{
    *count = 0;
    for (unsigned block = 0; block < flight.blocks; block++) {
        TRY(scratch_await(pass->scratch, &pass->visit, &flight.mail[block]));
        *count += mail_unwrap(flight.mail[block]);
    }
    return ANYN_OK;
}

/* Those that are too large for the segments stay as bits: 143 MB at the most. */
static anyn_status find_large_primes(struct pass *pass)
{
    struct gpu_window *primes = &pass->large_primes;
    struct flight flight;
    uint64_t count;
    *primes =
        cut_window(pass->kit->segments, (struct stretch){last_walker(pass), pass->depth.limit});
    TRY(gpu_alloc((void **)&primes->words, 4 * TILE_WORDS * tiles_in(primes), MEMORY_DEVICE,
                  pass->visit.device));
    TRY(launch_segments(&flight, pass, primes, square_root(pass->depth.limit), NULL));
    return await_count(&count, pass, flight);
}

static anyn_status launch_marks(const struct pass *pass, struct stretch stretch, uint32_t *marks)
{
    struct marks_launch arguments = {pass->large_primes, stretch, marks};
    arguments.primes.stretch.hi = square_root(stretch.hi);
    TRY_DRIVER(
        cuMemsetD8Async((CUdeviceptr)marks, 0xff, 4 * word_count(stretch), pass->visit.stream),
        "clear a window of the sieve");
    return kernel_launch(pass->kit->marks, &pass->visit, tiles_in(&arguments.primes), &arguments);
}

/* With no marks, the words come in the scratch's mailbox. */
static anyn_status launch_tests(const struct pass *pass, struct stretch stretch, uint32_t *marks)
{
    enum { BLOCKS_PER_MULTIPROCESSOR = 2 };
    const struct kernel *kernel = pass->kit->tests;
    uint64_t words = word_count(stretch);
    uint64_t share = words / kernel->multiprocessors / BLOCKS_PER_MULTIPROCESSOR;
    struct tests_launch arguments = {
        .stretch = stretch,
        .block_words = min_u64(max_u64(share, FEWEST_TESTED_WORDS), MOST_TESTED_WORDS),
        .mail = pass->scratch->mailbox};
    arguments.marks = marks;
    return scratch_launch(pass->scratch, kernel, &pass->visit,
                          divide_up(words, arguments.block_words), &arguments,
                          marks ? 0 : words * sizeof *arguments.mail);
}

/* Lists `count` primes from the window's `rank`-th, with blocks for only the segments they are in.
 */
static anyn_status launch_list(const struct pass *pass, const struct gpu_window *window,
                               struct flight flight, uint64_t rank, uint64_t count, uint64_t *to)
{
    uint32_t segment_tiles = window->segment_words / TILE_WORDS;
    uint32_t first = 0;
    uint32_t end = 0;
    for (uint64_t passed = 0; passed < rank + count; end++) {
        passed += mail_unwrap(flight.mail[end]);
        first += passed <= rank;
    }
    struct list_launch arguments = {*window, first * segment_tiles, rank, count, NULL};
    arguments.primes = to;
    uint32_t tiles = min_u64(end * segment_tiles, tiles_in(window)) - arguments.first_tile;
    return kernel_launch(pass->kit->list, &pass->visit, tiles, &arguments);
}

/* The GPU fills one pinned buffer while the job takes the other's primes. */
static anyn_status list_in_stages(const struct pass *pass, const struct gpu_window *window,
                                  struct flight flight, uint64_t count)
{
    char *filled = NULL;
    uint64_t filled_count = 0;
    for (uint64_t rank = 0; rank < count; rank += STAGE_PRIMES) {
        char *buffer;
        uint64_t part = min_u64(count - rank, STAGE_PRIMES);
        TRY(staging_buffer(&buffer, pass->scratch, &pass->visit, rank / STAGE_PRIMES));
        TRY(launch_list(pass, window, flight, rank, part, (uint64_t *)buffer));
        TRY(job_take(pass->job, (uint64_t *)filled, filled_count));
        TRY(visit_wait(&pass->visit));
        TRY(job_report(pass->job, *(uint64_t *)buffer));
        filled = buffer;
        filled_count = part;
    }
    return job_take(pass->job, (uint64_t *)filled, filled_count);
}

static anyn_status sieve_window(const struct pass *pass, struct stretch stretch)
{
    struct range_job *job = pass->job;
    struct window_memory *memory = pass->scratch->sieve;
    struct gpu_window window = cut_window(pass->kit->segments, stretch);
    uint32_t *marks = pass->depth.tests || needs_large_primes(pass, stretch) ? memory->words : NULL;
    struct flight flight;
    uint64_t count;
    if (job_lists(job)) {
        window.words = memory->words;
        window.tile_counts = memory->tile_counts;
        window.segment_counts = memory->segment_counts;
    }
    if (marks)
        TRY(pass->depth.tests ? launch_tests(pass, stretch, marks)
                              : launch_marks(pass, stretch, marks));
    TRY(launch_segments(&flight, pass, &window, pass->depth.tests ? 0 : pass->depth.limit, marks));
    TRY(await_count(&count, pass, flight));
    count = min_u64(count, job_room(job));
    if (job_lists(job) && !pass->array)
        return list_in_stages(pass, &window, flight, count);
    if (job_lists(job) && count != 0)
        TRY(launch_list(pass, &window, flight, 0, count, (uint64_t *)pass->array + job->count));
    job->count += count;
    return ANYN_OK;
}

/* A window in memory is a round of segments, which fits the L2 cache of any card, or as many more
 * as its large primes need. */
static uint64_t largest_window(const struct pass *pass, bool in_memory)
{
    uint64_t round =
        (uint64_t)largest_segment(pass->kit->segments) * pass->kit->segments->multiprocessors;
    if (!in_memory)
        return round * COUNTED_ROUNDS;
    uint64_t rounds = max_u64(pass->depth.limit / ROOT_PER_WINDOW_WORD / round, 1);
    return min_u64(rounds * round, MAX_WINDOW_WORDS);
}

static anyn_status sieve_windows(struct pass *pass, struct stretch stretch)
{
    bool has_large_primes = needs_large_primes(pass, stretch);
    bool in_memory = has_large_primes || pass->depth.tests || job_lists(pass->job);
    if (in_memory && !pass->scratch->sieve)
        TRY(gpu_alloc(&pass->scratch->sieve, sizeof(struct window_memory), MEMORY_DEVICE,
                      pass->visit.device));
    if (has_large_primes)
        TRY(find_large_primes(pass));
    uint64_t words = word_count(stretch);
    uint64_t window_words = divide_up(words, divide_up(words, largest_window(pass, in_memory)));
    for (uint64_t from = 0; from < words && job_room(pass->job) != 0; from += window_words) {
        struct stretch window = part_of(stretch, from, window_words);
        TRY(job_report(pass->job, window.lo));
        TRY(sieve_window(pass, window));
    }
    return job_lists(pass->job) ? visit_wait(&pass->visit) : ANYN_OK;
}

static bool is_mailed(const struct range_job *job, struct stretch stretch)
{
    return word_count(stretch) <= MAILED_WORDS && job->memory.kind < MEMORY_MANAGED;
}

static anyn_status test_by_mail(const struct pass *pass, struct stretch stretch)
{
    struct range_job *job = pass->job;
    const uint64_t *mail = pass->scratch->mailbox;
    uint32_t words[MAILED_WORDS + 1];
    uint32_t count = word_count(stretch);
    TRY(job_report(job, stretch.lo));
    TRY(launch_tests(pass, stretch, NULL));
    for (uint32_t i = 0; i < count; i++) {
        TRY(scratch_await(pass->scratch, &pass->visit, &mail[i]));
        words[i] = (uint32_t)mail_unwrap(mail[i]);
        job->count += job_lists(job) ? 0 : __builtin_popcount(words[i]);
    }
    words[count] = 0;
    for (uint32_t from = 0; job_lists(job) && from < count; from += PIECE_WORDS) {
        uint64_t primes[PIECE_ROOM];
        TRY(job_take(job, primes, read_piece(primes, &(struct bitmap){stretch, words}, from)));
    }
    return ANYN_OK;
}

static anyn_status run(struct pass *pass, struct stretch stretch)
{
    if (pass->job->memory.kind != MEMORY_HOST)
        TRY(visit_reach(&pass->array, &pass->visit, &pass->job->memory, "`primes`"));
    TRY(find_sieve_kit(&pass->kit, &pass->visit));
    TRY(scratch_borrow(&pass->scratch, &pass->visit));
    anyn_status status =
        is_mailed(pass->job, stretch) ? test_by_mail(pass, stretch) : sieve_windows(pass, stretch);
    /* A job that was cancelled may have left a kernel at work. */
    if (status != ANYN_OK)
        driver.cuStreamSynchronize(pass->visit.stream);
    if (pass->large_primes.words)
        driver.cuMemFree((CUdeviceptr)pass->large_primes.words);
    return scratch_return(pass->scratch, &pass->visit, status);
}

anyn_status sieve_on_gpu(struct range_job *job, struct stretch stretch, int device)
{
    bool is_short = stretch.hi - stretch.lo < SHORT_WIDTH;
    struct pass pass = {
        .job = job,
        .depth = depth_for(stretch, is_short ? ROOT_PER_NUMBER_IF_SHORT : ROOT_PER_TESTED_NUMBER)};
    TRY(visit_begin_blocking(&pass.visit, device, job->options->stream));
    return visit_end(&pass.visit, run(&pass, stretch));
}
