/* The calls that count primes. They choose a method, and take their share of its work. */
#include "primes/range.h"

/* A count is made of parts, each of which takes a span of the caller's progress. */
struct tally {
    struct reporter reporter;
    anyn_options for_parts;
    double done, span;
    anyn_primes found;
};

static int pass_on_progress(double done, void *context)
{
    struct tally *tally = context;
    return report_progress(&tally->reporter, tally->done + done * tally->span) != ANYN_OK;
}

/* Sieving costs more the higher it is. So each share of a wide range takes several pieces, dealt
 * forth and back. A narrow one is even, and each piece would find its sieving primes anew. */
static anyn_status sieve_share(struct tally *tally, struct stretch range, uint32_t share,
                               uint32_t shares)
{
    enum { WIDE_ROUNDS = 8 };
    uint64_t rounds = shares > 1 && range.hi - range.lo > range.lo / 8 ? WIDE_ROUNDS : 1;
    uint128 width = (uint128)(range.hi - range.lo) + 1;
    tally->span = 1.0 / (double)rounds;
    for (uint64_t round = 0; round < rounds; round++, tally->done += tally->span) {
        uint64_t piece = round * shares + (round % 2 == 0 ? share : shares - 1 - share);
        uint128 from = width * piece / (rounds * shares);
        uint128 end = width * (piece + 1) / (rounds * shares);
        anyn_primes found;
        if (from == end)
            continue;
        TRY(count_by_sieve((struct stretch){range.lo + from, range.lo + (end - 1)}, &found,
                           &tally->for_parts));
        tally->found = (anyn_primes){.count = tally->found.count + found.count, found.device};
    }
    return ANYN_OK;
}

anyn_status anyn_primes_count_share(uint64_t lo, uint64_t hi, uint32_t share, uint32_t shares,
                                    anyn_primes *found, const anyn_options *options)
{
    struct stretch range = {lo, hi};
    TRY(check_range(range, found, &options));
    if (share >= shares)
        return FAIL(ANYN_INVALID, "there is no share %u of %u: the first is 0", share, shares);
    if (options->count_method > ANYN_COMBINATORIAL)
        return FAIL(ANYN_INVALID, "count_method is %u, not 0, ANYN_SIEVE or ANYN_COMBINATORIAL",
                    options->count_method);
    struct tally tally = {.reporter.options = options, .for_parts = *options};
    tally.for_parts.progress = options->progress ? pass_on_progress : NULL;
    tally.for_parts.progress_context = &tally;
    tally.found.device = options->device == ANYN_AUTO ? ANYN_CPU : options->device;
    TRY(sieve_share(&tally, range, share, shares));
    *found = tally.found;
    return ANYN_OK;
}

anyn_status anyn_primes_count(uint64_t lo, uint64_t hi, anyn_primes *found,
                              const anyn_options *options)
{
    return anyn_primes_count_share(lo, hi, 0, 1, found, options);
}
