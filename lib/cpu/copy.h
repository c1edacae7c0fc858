/* Copies in host memory, on at most `threads` threads (0 for all). One core copies at a fifth of
 * the speed of a GPU's bus, and more slowly still into pages that were never touched. */
#ifndef ANYN_CPU_COPY_H
#define ANYN_CPU_COPY_H

#include <stddef.h>

void parallel_copy(void *to, const void *from, size_t bytes, unsigned threads);

/* For what a GPU's copy engine reads next, which takes twice as long over lines that are still in a
 * core's cache. Where a kernel reads them, this is a fifth slower. `to` is aligned to 16 bytes. */
void parallel_copy_past_caches(void *to, const void *from, size_t bytes, unsigned threads);

#endif
