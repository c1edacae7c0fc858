#include "count/schedule.h"

#include <math.h>

/* The sum of 1/p over the primes between two bounds. */
static double reciprocals(double lo, double hi)
{
    return hi > lo ? log(log(hi) / log(lo)) : 0;
}

static double roughly_primes_below(double n)
{
    return n / fmax(log(n) - 1, 1);
}

/* Near the number v, a prime p has a leaf for each factor near x / (p v). */
static double word_cost(const struct plan *plan, struct piece piece, const struct costs *costs,
                        double v)
{
    double products = (double)plan->x / v;
    double visitors = fmax(fmin(sqrt(products), plan->fourth_root), LAST_SMALL_PRIME);
    double first = fmax(products / plan->z, LAST_SMALL_PRIME);
    double last = fmin(visitors, sqrt(v));
    double last_mixed = fmin(fmin(cbrt(products), plan->last_mixed), last);
    double factors = reciprocals(first, last_mixed) * SPOKES / TURN +
                     reciprocals(fmax(fmax(first, last_mixed), products / plan->y), last) /
                         log(fmax(products / last, LAST_SMALL_PRIME));
    double leaves = WORD_NUMBERS * products / v * factors / piece.of_primes.count;
    /* Up to here, a prime has a leaf in most segments. */
    double busy = fmin(last, costs->segment_words * WORD_NUMBERS * products / v / log(products));
    double recounts = busy > first ? roughly_primes_below(busy) - roughly_primes_below(first) : 0;
    return costs->word + costs->leaf * leaves +
           (costs->visit * roughly_primes_below(visitors) +
            costs->recount * recounts / piece.of_primes.count) /
               costs->segment_words;
}

/* A task that is wider than a segment is whole segments. Its ledgers count bits in a word. */
static uint32_t task_words_for(double words, const struct costs *costs)
{
    enum { MOST_TASK_WORDS = 1 << 26 };
    uint32_t width = (uint32_t)fmin(fmax(words, 1), MOST_TASK_WORDS);
    return width > costs->segment_words ? width - width % costs->segment_words : width;
}

void make_schedule(struct schedule *schedule, const struct plan *plan, struct piece piece,
                   const struct costs *costs, uint32_t wanted)
{
    /* The first band has no leaves, and each of the others is an eighth higher than the last. */
    uint64_t first_leaf = (uint64_t)pow((double)plan->x / plan->z, 2.0 / 3) / WORD_NUMBERS;
    struct band *bands = schedule->bands;
    double word_costs[MOST_BANDS];
    double total = 0;
    uint32_t count = 0;
    for (uint64_t word = piece.first_word; word < piece.end_word; count++) {
        uint64_t end = max_u64(word + word / 8 + 1, first_leaf);
        end = count == MOST_BANDS - 1 ? piece.end_word : min_u64(end, piece.end_word);
        bands[count].first_word = word;
        word_costs[count] = word_cost(plan, piece, costs, (double)(word + end) * WORD_NUMBERS / 2);
        total += word_costs[count] * (double)(end - word);
        word = end;
    }
    bands[count].first_word = piece.end_word;
    double task_cost = fmin(fmax(total / wanted, costs->shortest_task), costs->longest_task);
    uint32_t tasks = 0;
    for (uint32_t i = 0; i < count; i++) {
        bands[i].first_task = tasks;
        bands[i].task_words = task_words_for(task_cost / word_costs[i], costs);
        tasks += divide_up(bands[i + 1].first_word - bands[i].first_word, bands[i].task_words);
    }
    schedule->tasks = bands[count].first_task = tasks;
}
