/* Hardware prefetchers stop at each page, and rest while a loop works on what is in the cache. */
#ifndef ANYN_CPU_PREFETCH_H
#define ANYN_CPU_PREFETCH_H

#include <stdint.h>

enum { CACHE_LINE = 64, PREFETCH_DISTANCE = 2048 };

/* A hint, which may name any address: that is why this takes no pointer. */
static inline void prefetch(uintptr_t address)
{
    __builtin_prefetch((const void *)address); /* NOLINT(performance-no-int-to-ptr) */
}

#endif
