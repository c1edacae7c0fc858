/* Data that is not where the work is moves through two pinned buffers in turn: one is copied while
 * the other is worked on. A kernel reads its buffer straight across the bus, as fast as a copy
 * would, so nothing is allocated on the card and the array may be larger than its memory. */
#ifndef ANYN_CUDA_STAGING_H
#define ANYN_CUDA_STAGING_H

#include "core/placement.h"
#include "cuda/scratch.h"

/* Long enough on the bus, at 80 us, to dwarf a launch. */
enum { STAGE_BYTES = 4 << 20 };

/* The buffer for turn 0, 1, 2 and so on. It is that of the turn before last. */
anyn_status staging_buffer(char **buffer, struct scratch *scratch, const struct visit *visit,
                           uint64_t turn);

/* Copies to or from a buffer. For work on a GPU the other side is host memory, and the copy is done
 * on return. For work on the CPU it is device memory, and the copy is queued on the stream. */
anyn_status staging_copy(void *to, const void *from, size_t bytes,
                         const struct placement *placement, const struct visit *visit);

/* A whole copy from ordinary host memory to a GPU's, and the reverse, several times as fast as the
 * driver's own. They return when it is complete. */
anyn_status staging_upload(void *to, const void *from, size_t bytes, struct scratch *scratch,
                           const struct placement *placement, const struct visit *visit);
anyn_status staging_download(void *to, const void *from, size_t bytes, struct scratch *scratch,
                             const struct placement *placement, const struct visit *visit);

#endif
