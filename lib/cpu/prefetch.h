/* Hardware prefetchers stop at each page, and rest while a loop works on what is in the cache. */
#ifndef ANYN_CPU_PREFETCH_H
#define ANYN_CPU_PREFETCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64, PAGE_BYTES = 4096 };

/* AMD's own prefetcher is thrown off by hints that run further ahead than it does. */
static inline bool takes_far_hints(void)
{
#ifdef __x86_64__
    return !__builtin_cpu_is("amd");
#else
    return true;
#endif
}

/* How far ahead of a single stream of reads to ask. A page covers the latency of a server's memory.
 */
static inline size_t prefetch_distance(void)
{
    return takes_far_hints() ? PAGE_BYTES : PAGE_BYTES / 4;
}

/* A hint, which may name any address: that is why this takes no pointer. */
static inline void prefetch(uintptr_t address)
{
    __builtin_prefetch((const void *)address); /* NOLINT(performance-no-int-to-ptr) */
}

/* The hardware follows each page by itself, so a core that asks for four by turns gets half as much
 * again from memory. What is in a cache comes sooner with fewer. `bytes` is one thread's share. */
static inline unsigned pages_at_once(uint64_t bytes)
{
    return bytes < 2 << 20 || !takes_far_hints() ? 1 : bytes < 16 << 20 ? 2 : 4;
}

/* The hints for a stretch of reading that starts and ends within one group of such pages. */
struct hints {
    uintptr_t base;
    size_t offset, step, mask;
};

/* From `address` on, in order. */
static inline struct hints hints_along(uintptr_t address, size_t bytes_per_hint)
{
    return (struct hints){address, 0, bytes_per_hint, SIZE_MAX};
}

/* For a reader who is `done` bytes past `start`: the pages of the next group, by turns. */
static inline struct hints hints_across(uintptr_t start, uint64_t done, unsigned pages,
                                        size_t bytes_per_hint)
{
    size_t mask = pages * (size_t)PAGE_BYTES - 1;
    int shift = __builtin_ctz(pages);
    return (struct hints){start + (done | mask) + 1, (done & mask) >> shift,
                          PAGE_BYTES + ((bytes_per_hint + pages - 1) >> shift), mask};
}

/* The same for one hint a line, or in order if there is just one page. */
static inline struct hints hints_after(const void *start, uint64_t done, unsigned pages)
{
    return pages > 1 ? hints_across((uintptr_t)start, done, pages, CACHE_LINE)
                     : hints_along((uintptr_t)start + done + prefetch_distance(), CACHE_LINE);
}

static inline void give_hint(struct hints hints, size_t number)
{
    prefetch(hints.base + ((hints.offset + number * hints.step) & hints.mask));
}

#endif
