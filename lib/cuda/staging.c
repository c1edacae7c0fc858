#include "cuda/staging.h"

#include "core/shared.h"
#include "cpu/threads.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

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

/* The bus takes twice as long over lines that are still in a core's cache, so these go past it. */
static void stream_piece(void *context, uint64_t piece, unsigned worker)
{
#ifdef __SSE2__
    const struct copy *copy = context;
    size_t end = (piece + 1) * PIECE_BYTES;
    if (end <= copy->bytes) {
        for (size_t i = end - PIECE_BYTES; i < end; i += sizeof(__m128i))
            _mm_stream_si128((void *)(copy->to + i),
                             _mm_loadu_si128((const void *)(copy->from + i)));
        _mm_sfence();
        return;
    }
#endif
    copy_piece(context, piece, worker);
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
        struct copy copy = {ring + done % RING_BYTES, (const char *)from + done, part};
        parallel_for(divide_up(part, PIECE_BYTES), placement->threads, stream_piece, &copy);
        TRY(visit_copy((char *)to + done, copy.to, part, visit));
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
