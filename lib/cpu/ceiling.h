/* The yardstick for benchmarks: how fast this machine can read memory at all. */
#ifndef ANYN_CPU_CEILING_H
#define ANYN_CPU_CEILING_H

#include <stddef.h>
#include <stdint.h>

/* Reads every byte, on at most `threads` threads (0 for all), and returns the exclusive or of them
 * all, so that none can be passed over. */
uint64_t cpu_read(const void *data, size_t bytes, unsigned threads);

/* The same on one thread, asking for `pages` at once. The build compiles ceiling_kernel.c into one
 * for each instruction set. */
typedef uint8_t read_kernel(const uint8_t *data, size_t bytes, unsigned pages);

#endif
