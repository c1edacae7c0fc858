/* Sieves a window on one thread, for one instruction set. */
#include "primes/primality.h"
#include "primes/sieve_turns.h"
#include "primes/sieve_walks.h"

/* Returns false if the job was cancelled. */
static bool sieve_by_unlisted(const struct window *window, struct walkers *walkers,
                              const struct bitmap *beyond, uint32_t limit)
{
    enum { WORDS_BETWEEN_QUESTIONS = 1024 * PIECE_WORDS };
    uint64_t words = word_count((struct stretch){beyond->stretch.lo, limit});
    for (uint64_t from = 0; from < words; from += PIECE_WORDS) {
        if (from % WORDS_BETWEEN_QUESTIONS == 0 &&
            !window->may_go_on(window->context, share_done(2, from, words)))
            return false;
        uint64_t piece[PIECE_ROOM];
        uint32_t count = read_piece(piece, beyond, from);
        for (uint32_t done = 0; done < count; done += BATCH) {
            uint32_t primes[BATCH];
            int lanes = (int)min_u64(count - done, BATCH);
            for (int lane = 0; lane < lanes; lane++)
                primes[lane] = (uint32_t)piece[done + lane];
            sieve_by_walks(walkers, primes, lanes);
        }
    }
    return true;
}

static void mend_ends(const struct bitmap *bitmap)
{
    uint64_t first = first_word(bitmap->stretch);
    uint64_t words = word_count(bitmap->stretch);
    for (uint64_t word = first; word < PATTERN_PRIME_WORDS; word++)
        bitmap->words[word - first] |= wheel_patterns()->own_primes[word];
    bitmap->words[0] &= first_word_mask(bitmap->stretch);
    bitmap->words[words - 1] &= last_word_mask(bitmap->stretch);
    bitmap->words[words] = 0;
}

static void test_survivors(const struct bitmap *bitmap)
{
    uint64_t base = first_word(bitmap->stretch) * WORD_NUMBERS;
    for (uint64_t from = 0; from < word_count(bitmap->stretch); from += PIECE_WORDS) {
        uint64_t survivors[PIECE_ROOM];
        uint8_t flags[PIECE_ROOM];
        uint32_t count = read_piece(survivors, bitmap, from);
        test_on_this_thread(survivors, count, flags);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t bit = bit_of((uint32_t)(survivors[i] - base));
            bitmap->words[bit / 32] &= flags[i] ? UINT32_MAX : mask_without(bit);
        }
    }
}

static uint64_t count_primes(const struct bitmap *bitmap)
{
    uint64_t words = word_count(bitmap->stretch);
    uint64_t count = 0;
#pragma GCC unroll 4
    for (uint64_t word = 0; word < words; word += 2)
        count += __builtin_popcountll(pair_at(bitmap->words + word));
    return count;
}

window_sieve VARIANT;

uint64_t VARIANT(const struct window *window, const struct sieving_primes *primes)
{
    /* A walk would clear its own prime, but none above this is in a window that it sieves. */
    enum { FEWEST_TURNING = 1 << 10, BATCHES_BETWEEN_QUESTIONS = 64 };
    const struct bitmap *bitmap = &window->bitmap;
    uint32_t limit = min_u64(square_root(bitmap->stretch.hi), primes->depth.limit);
    /* Up to a turn is wasted in the margins, so a prime should have several in the window. */
    uint32_t turning =
        min_u64(max_u64(word_count(bitmap->stretch), FEWEST_TURNING), LAST_TURNING_PRIME);
    uint32_t done = sieve_by_turns(window, primes, min_u64(turning, limit));
    struct walkers walkers;
    start_walkers(&walkers, bitmap);
    for (unsigned batch = 1; done < primes->listed_count && primes->listed[done] <= limit;
         batch++) {
        if (batch % BATCHES_BETWEEN_QUESTIONS == 0 &&
            !window->may_go_on(window->context, share_done(1, done, primes->listed_count)))
            return 0;
        int count = (int)min_u64(primes->listed_count - done, BATCH);
        while (primes->listed[done + count - 1] > limit)
            count--;
        sieve_by_walks(&walkers, primes->listed + done, count);
        done += count;
    }
    if (limit > LISTED_LIMIT && !sieve_by_unlisted(window, &walkers, &primes->beyond, limit))
        return 0;
    finish_walkers(&walkers);
    mend_ends(bitmap);
    if (primes->depth.tests)
        test_survivors(bitmap);
    return count_primes(bitmap);
}
