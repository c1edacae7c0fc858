/* What the build compiles cpu.c into, once for each element type and instruction set. */
#ifndef ANYN_REDUCE_CPU_KERNEL_H
#define ANYN_REDUCE_CPU_KERNEL_H

#include "reduce/rule.h"

/* Adds `count` elements, of which data[0] has the index `first`, on the calling thread. It needs
 * the default floating-point mode, and carries only at its end, so `count` is below 2^29. */
typedef void reduce_kernel(struct partial *partial, const char *data, uint64_t count,
                           uint64_t first);

#endif
