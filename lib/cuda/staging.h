/* Data that is not where the work is moves through two pinned buffers in turn: one is filled while
 * the other is worked on. A kernel reads its buffer straight across the bus, as fast as a copy
 * would, so nothing is allocated on the card and the array may be larger than its memory. */
#ifndef ANYN_CUDA_STAGING_H
#define ANYN_CUDA_STAGING_H

#include "cuda/scratch.h"

/* Long enough on the bus, at 80 us, to dwarf a launch. */
enum { STAGE_BYTES = 4 << 20 };

/* A part of the array, in a buffer. It stays there until the call after next. */
struct stage {
    const char *data;
    size_t offset, bytes;
};

/* Copies the host array's part at `offset`, with up to `threads` threads. */
anyn_status stage_from_host(struct stage *stage, struct scratch *scratch, const struct visit *visit,
                            const void *data, size_t bytes, size_t offset, unsigned threads);

/* Queues the copy of a device array's part at `offset`; it is there once the stream has run. */
anyn_status stage_from_device(struct stage *stage, struct scratch *scratch, const struct visit *visit,
                              const void *data, size_t bytes, size_t offset);

#endif
