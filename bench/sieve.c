/* The sieve beside primesieve. */
#include "prime_table.h"

#include <primesieve.h>

static const struct row rows[] = {
    {"count to 10!", 0, 3628800, 0},      {"count to 1e9", 0, 1e9, 0},
    {"list to 1e9", 0, 1e9, 51000000},    {"count to 1e10", 0, 1e10, 0},
    {"count to 1e12", 0, 1e12, 0},        {"1e9 wide at 1e15", 1e15, 1e9, 0},
    {"1e10 wide at 1e15", 1e15, 1e10, 0}, {"1e10 wide at 1e18", 1e18, 1e10, 0},
    {"1e6 wide at 1e18", 1e18, 1e6, 0},   {0}};

/* It lists on one thread, into memory of its own. */
static uint64_t ask_primesieve(struct row row)
{
    size_t count;
    if (row.capacity == 0)
        return primesieve_count_primes(row.lo, row.lo + row.width);
    primesieve_free(primesieve_generate_primes(row.lo, row.lo + row.width, &count, UINT64_PRIMES));
    return count;
}

int main(void)
{
    return print_table(&(struct table){.title = "The sieve",
                                       .peer = "primesieve",
                                       .peer_version = primesieve_version(),
                                       .set_peer_threads = primesieve_set_num_threads,
                                       .ask_peer = ask_primesieve,
                                       .count_method = ANYN_SIEVE,
                                       .widest_on_cpu = 1e11,
                                       .rows = rows});
}
