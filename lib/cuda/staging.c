#include "cuda/staging.h"

#include "core/shared.h"
#include "cpu/threads.h"

/* One core copies at a fifth of the bus's speed, so a stage is shared among up to 32. */
enum { PIECE_BYTES = STAGE_BYTES / 32 };

struct copy {
    char *to;
    const char *from;
    size_t bytes;
};

anyn_status staging_buffer(char **buffer, struct scratch *scratch, const struct visit *visit,
                           uint64_t turn)
{
    if (!scratch->staging)
        TRY(gpu_alloc((void **)&scratch->staging, 2 * (size_t)STAGE_BYTES, MEMORY_PINNED,
                      visit->device));
    *buffer = scratch->staging + turn % 2 * STAGE_BYTES;
    return ANYN_OK;
}

static void copy_piece(void *context, uint64_t piece, unsigned worker)
{
    const struct copy *copy = context;
    size_t offset = piece * PIECE_BYTES;
    (void)worker;
    memcpy(copy->to + offset, copy->from + offset, min_u64(copy->bytes - offset, PIECE_BYTES));
}

static void copy_on_host(void *to, const void *from, size_t bytes, unsigned threads)
{
    struct copy copy = {to, from, bytes};
    parallel_for(divide_up(bytes, PIECE_BYTES), threads, copy_piece, &copy);
}

anyn_status staging_copy(void *to, const void *from, size_t bytes,
                         const struct placement *placement, const struct visit *visit)
{
    if (placement->device == ANYN_CPU)
        return visit_copy(to, from, bytes, visit);
    copy_on_host(to, from, bytes, placement->threads);
    return ANYN_OK;
}

anyn_status staging_upload(void *to, const void *from, size_t bytes, struct scratch *scratch,
                           const struct placement *placement, const struct visit *visit)
{
    for (size_t done = 0; done < bytes; done += STAGE_BYTES) {
        size_t part = min_u64(bytes - done, STAGE_BYTES);
        char *buffer;
        TRY(staging_buffer(&buffer, scratch, visit, done / STAGE_BYTES));
        copy_on_host(buffer, (const char *)from + done, part, placement->threads);
        TRY(visit_wait(visit));
        TRY(visit_copy((char *)to + done, buffer, part, visit));
    }
    return visit_wait(visit);
}

anyn_status staging_download(void *to, const void *from, size_t bytes, struct scratch *scratch,
                             const struct placement *placement, const struct visit *visit)
{
    struct copy arriving = {NULL, NULL, 0};
    for (size_t done = 0; done < bytes || arriving.bytes != 0; done += STAGE_BYTES) {
        size_t part = min_u64(bytes - min_u64(done, bytes), STAGE_BYTES);
        char *buffer;
        TRY(staging_buffer(&buffer, scratch, visit, done / STAGE_BYTES));
        TRY(visit_wait(visit));
        if (part != 0)
            TRY(visit_copy(buffer, (const char *)from + done, part, visit));
        copy_on_host(arriving.to, arriving.from, arriving.bytes, placement->threads);
        arriving = (struct copy){(char *)to + min_u64(done, bytes), buffer, part};
    }
    return ANYN_OK;
}
