/* Uses of someone else's memory. An array library's allocator knows when a stream or a graph has
 * finished with a block, which anyn cannot. */
#ifndef ANYN_CUDA_LENT_H
#define ANYN_CUDA_LENT_H

#include "anyn.h"

enum { LENT_BYTES = 64 << 10, LENT_ALIGNMENT = 64 };

/* `memory` is that many bytes of zeros on the device. Release `*workspace` with free, as soon as
 * the work is queued. */
anyn_status workspace_in_lent_memory(anyn_workspace **workspace, void *memory, int device);

/* Queues a copy from ordinary host memory, which may be changed once this returns. */
anyn_status queue_upload(void *to, const void *from, size_t bytes, int device, void *stream);

#endif
