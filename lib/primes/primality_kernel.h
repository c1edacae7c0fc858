/* What the test's kernel (primality_gpu.cu) and its launcher (primality_gpu.c) agree on. */
#ifndef ANYN_PRIMES_PRIMALITY_KERNEL_H
#define ANYN_PRIMES_PRIMALITY_KERNEL_H

#include "primes/primality_numbers.h"

/* Twelve warps for each scheduler, which leaves a thread 40 registers. A card that holds fewer
 * blocks than this runs them in two waves. */
enum { TEST_THREADS = 256, TEST_BLOCKS_PER_MULTIPROCESSOR = 6 };

struct test_launch {
    struct numbers numbers; /* fewer than 2^31 */
    uint64_t *mail;         /* a word for each block's count */
};

#endif
