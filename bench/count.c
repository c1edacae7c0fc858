/* The combinatorial count beside primecount. With any argument, the CPUs go on to 1e18. */
#include "prime_table.h"

#include <primecount.h>

static const struct row rows[] = {{"to 1e10", 0, 1e10, 0},
                                  {"to 1e12", 0, 1e12, 0},
                                  {"to 1e14", 0, 1e14, 0},
                                  {"to 1e16", 0, 1e16, 0},
                                  {"to 1e18", 0, 1e18, 0},
                                  {"to 2^64-1", 0, UINT64_MAX, 0},
                                  {0}};

static uint64_t ask_primecount(struct row row)
{
    return primecount_pi((int64_t)row.width);
}

int main(int count, char **arguments)
{
    (void)arguments;
    return print_table(&(struct table){.title = "The combinatorial count",
                                       .peer = "primecount",
                                       .peer_version = primecount_version(),
                                       .set_peer_threads = primecount_set_num_threads,
                                       .ask_peer = ask_primecount,
                                       .count_method = ANYN_COMBINATORIAL,
                                       .widest_on_cpu = count > 1 ? 1e18 : 1e16,
                                       .rows = rows});
}
