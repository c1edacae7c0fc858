/* The kernels and tables that a GPU needs in order to sieve. */
#ifndef ANYN_PRIMES_SIEVE_TABLES_H
#define ANYN_PRIMES_SIEVE_TABLES_H

#include "cuda/kernels.h"
#include "primes/sieve_kernel.h"

/* Segments are sieved by no larger primes than this. */
enum { LAST_TABLE_PRIME = 1 << 23 };

struct sieve_kit {
    const struct kernel *fully, *and_test, *marks, *list;
    struct sieve_tables tables;
};

/* The first call in a context makes the kit, which is then kept. */
anyn_status find_sieve_kit(const struct sieve_kit **kit, const struct visit *visit);

#endif
