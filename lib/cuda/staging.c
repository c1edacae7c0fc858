#include "cuda/staging.h"

#include "core/shared.h"
#include "cpu/copy.h"

anyn_status staging_buffer(char **buffer, struct scratch *scratch, const struct visit *visit,
                           uint64_t turn)
{
    if (!scratch->staging)
        TRY(gpu_alloc((void **)&scratch->staging, 2 * (size_t)STAGE_BYTES, MEMORY_PINNED,
                      visit->device));
    *buffer = scratch->staging + turn % 2 * STAGE_BYTES;
    return ANYN_OK;
}

anyn_status staging_copy(void *to, const void *from, size_t bytes,
                         const struct placement *placement, const struct visit *visit)
{
    if (placement->device == ANYN_CPU)
        return visit_copy(to, from, bytes, visit);
    parallel_copy(to, from, bytes, placement->threads);
    return ANYN_OK;
}

/* Threads fill the buffers faster than the bus empties them, and would fall asleep if they waited
 * for a whole one. So the two are a ring of shorter parts, with one brief wait each time round. */
anyn_status staging_upload(void *to, const void *from, size_t bytes, struct scratch *scratch,
                           const struct placement *placement, const struct visit *visit)
{
    enum { PART_BYTES = STAGE_BYTES / 2, RING_BYTES = 2 * STAGE_BYTES };
    char *ring;
    TRY(staging_buffer(&ring, scratch, visit, 0));
    for (size_t done = 0; done < bytes; done += PART_BYTES) {
        size_t part = min_u64(bytes - done, PART_BYTES);
        if (done != 0 && done % RING_BYTES == 0)
            TRY(visit_wait(visit));
        char *buffer = ring + done % RING_BYTES;
        parallel_copy_past_caches(buffer, (const char *)from + done, part, placement->threads);
        TRY(visit_copy((char *)to + done, buffer, part, visit));
    }
    return visit_wait(visit);
}

anyn_status staging_download(void *to, const void *from, size_t bytes, struct scratch *scratch,
                             const struct placement *placement, const struct visit *visit)
{
    struct part {
        char *to;
        const char *buffer;
        size_t bytes;
    } arriving = {NULL, NULL, 0};
    for (size_t done = 0; done < bytes || arriving.bytes != 0; done += STAGE_BYTES) {
        size_t part = min_u64(bytes - min_u64(done, bytes), STAGE_BYTES);
        char *buffer;
        TRY(staging_buffer(&buffer, scratch, visit, done / STAGE_BYTES));
        TRY(visit_wait(visit));
        if (part != 0)
            TRY(visit_copy(buffer, (const char *)from + done, part, visit));
        parallel_copy(arriving.to, arriving.buffer, arriving.bytes, placement->threads);
        arriving = (struct part){(char *)to + min_u64(done, bytes), buffer, part};
    }
    return ANYN_OK;
}
