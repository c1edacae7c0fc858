/* Hardware prefetchers stop at each page, and rest while a loop works on what is in the cache. */
#ifndef ANYN_CPU_PREFETCH_H
#define ANYN_CPU_PREFETCH_H

#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64 };

/* How far ahead of a single stream of reads to ask. A page covers the latency of a server's memory,
 * but AMD's own prefetcher is thrown off by hints that run further ahead than it does. */
static inline size_t prefetch_distance(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_is("amd"))
        return 1024;
#endif
    return 4096;
}

/* A hint, which may name any address: that is why this takes no pointer. */
static inline void prefetch(uintptr_t address)
{
    __builtin_prefetch((const void *)address); /* NOLINT(performance-no-int-to-ptr) */
}

#endif
