/* One thread's tasks, for one instruction set. */
#include "count/cpu_hard.h"
#include "count/ordinary.h"
#include "count/pairs.h"

static const struct team alone = {0, 1};

static bool always(void *context, float done)
{
    (void)context, (void)done;
    return true;
}

static struct bitmap sieve_task(const struct stage *stage, uint32_t task, void *memory)
{
    struct window window = window_in(memory);
    window.bitmap.stretch =
        part_of(stage->stretch, (uint64_t)task * stage->window_words, stage->window_words);
    window.may_go_on = always;
    sieve_one_window(&window, &stage->sieving_primes);
    return window.bitmap;
}

static void sieve_primality(const struct stage *stage, uint32_t task, void *memory)
{
    struct bitmap bitmap = sieve_task(stage, task, memory);
    struct rank *ranks = stage->tables->primality + first_word(bitmap.stretch);
    size_t words = word_count(bitmap.stretch);
    uint32_t before = 0;
    for (size_t word = 0; word < words; word++) {
        ranks[word] = (struct rank){bitmap.words[word], before};
        before += bits_in(bitmap.words[word]);
    }
    stage->window_counts[task] = before;
}

/* By now each window's count is that of all before it. */
static void enter_primes(const struct stage *stage, uint32_t first, uint32_t end)
{
    for (uint32_t word = first; word < end; word++)
        enter_word(stage->tables, word, stage->window_counts[word / stage->window_words]);
}

static void enter_factors(const struct tables *tables, uint32_t above, uint32_t most)
{
    uint32_t end = primes_to(tables, square_root(most));
    for (uint32_t index = SMALL_PRIMES; index < end; index++)
        enter_multiples(tables, index, above, most, alone);
}

static uint64_t sum_run(const struct tables *tables, uint64_t numerator, size_t first, size_t end)
{
    const struct rank *primality = tables->primality;
    const uint64_t *divisors = tables->divisors;
    uint64_t sum = 0;
#pragma GCC unroll 2
    for (size_t index = first; index < end; index++)
        sum += easy_leaf(primality, numerator, divisors[index]);
    return sum;
}

/* The rows go through the divisors a run at a time, which keeps those in the L1 cache, and much of
 * the table that the run looks at in the L2 cache. */
static uint64_t sum_easy(const struct tables *tables, struct groups groups, uint32_t task)
{
    enum { RUN = 1024 };
    uint32_t part = task % groups.parts;
    struct row rows[GROUP_ROWS];
    uint64_t sum = 0;
    uint64_t first = UINT32_MAX;
    uint64_t end = 0;
    for (uint32_t i = 0; i < GROUP_ROWS; i++) {
        rows[i] = row_in_group(tables, groups, task / groups.parts, i);
        sum += part == 0 ? rows[i].rest : 0;
        if (row_start(&rows[i]) < rows[i].end) {
            first = min_u64(first, row_start(&rows[i]));
            end = max_u64(end, rows[i].end);
        }
    }
    for (first += part * RUN; first < end; first += groups.parts * RUN) {
        for (const struct row *row = rows; row < rows + GROUP_ROWS; row++) {
            uint64_t stop = min_u64(first + RUN, row->end);
            uint64_t twice = max_u64(first, max_u64(row->direct, row->mirrored));
            sum += sum_run(tables, row->numerator, max_u64(first, row_start(row)),
                           min_u64(twice, stop)) +
                   2 * sum_run(tables, row->numerator, twice, stop);
        }
    }
    return groups.per_prime == 0 ? sum : -sum;
}

static uint64_t sum_pairs(const struct stage *stage, uint32_t task, void *memory)
{
    struct bitmap bitmap = sieve_task(stage, task, memory);
    return -pairs_in(stage->tables, bitmap.words, bitmap.stretch);
}

count_task VARIANT;

uint64_t VARIANT(enum task_kind kind, const struct stage *stage, uint32_t task, void *memory)
{
    uint32_t first = stage->first + task * stage->run_length;
    uint32_t end = min_u64((uint64_t)first + stage->run_length, stage->end);
    switch (kind) {
    case SIEVE_PRIMALITY: sieve_primality(stage, task, memory); break;
    case ENTER_PRIMES: enter_primes(stage, first, end); break;
    case ENTER_FACTORS: enter_factors(stage->tables, first, end); break;
    case SUM_ORDINARY: return ordinary_sum(stage->tables, first, end, alone);
    case SUM_EASY: return sum_easy(stage->tables, stage->groups, task);
    case SUM_PAIRS: return sum_pairs(stage, task, memory);
    case SUM_HARD: return sum_hard(stage, task, memory);
    case CLOSE_ACCOUNT:
        return close_account(stage->tables, stage->piece, SMALL_PRIMES + task,
                             stage->accounts[SMALL_PRIMES + task], alone);
    }
    return 0;
}
